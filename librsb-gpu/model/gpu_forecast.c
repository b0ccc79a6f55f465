#include "model/gpu_forecast.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const gpu_term_names[GPU_TERM_COUNT] = {"curve",  "stream",  "steps",   "start",
                                                    "bytes",  "lines",   "sectors", "idle",
                                                    "slices", "reorder", "depth",   "join"};

static const enum limit term_limits[GPU_TERM_COUNT] = {
    LIMIT_BANDWIDTH,  LIMIT_BANDWIDTH,  LIMIT_ARITHMETIC, LIMIT_LAUNCH,
    LIMIT_BANDWIDTH,  LIMIT_GATHERS,    LIMIT_GATHERS,    LIMIT_IMBALANCE,
    LIMIT_SHORT_ROWS, LIMIT_SHORT_ROWS, LIMIT_IMBALANCE,  LIMIT_IMBALANCE};

/* The built-in model: a multiprocessor's cycle, and its share of the memory's bandwidth. */
static const double cycle = 1 / 1.7e9, usual_bandwidth = 20e9, cache_speedup = 2;
static const double microsecond = 1e-6;

/* ---- What a profile knows ---- */

rsbg_status gpu_note_properties(struct calibration *calibration, const struct gpu_properties *gpu,
                                rsbg_error *error)
{
    TRY(calibration_set_constant(calibration, "cache_bytes", (double)gpu->cache, error));
    TRY(calibration_set_constant(calibration, "shared_bytes", (double)gpu->shared_memory, error));
    TRY(calibration_set_constant(calibration, "own_kernels", gpu->own_kernels, error));
    return calibration_set_constant(calibration, "multiprocessors", gpu->multiprocessors, error);
}

/* A profile is a file, so its numbers may be anything. */
static double known(const struct calibration *calibration, const char *name, double otherwise)
{
    const double value = calibration_constant(calibration, name, otherwise);
    return value == 0 || is_moderate(value) ? value : otherwise;
}

static double known_within(const struct calibration *calibration, const char *name, double usual)
{
    return fmin(fmax(known(calibration, name, usual), usual / 1e4), usual * 1e4);
}

struct gpu_properties gpu_recall_properties(const struct calibration *calibration)
{
    return (struct gpu_properties){
        .cache = (int64_t)known_within(calibration, "cache_bytes", 32 << 20),
        .shared_memory = (int64_t)known_within(calibration, "shared_bytes", 64 << 10),
        .multiprocessors = (int)ceil(known_within(calibration, "multiprocessors", 100)),
        .own_kernels = known(calibration, "own_kernels", 1) != 0};
}

static int launches(struct gpu_variant variant)
{
    const struct gpu_family *family = variant.family;
    return 1 + (family->triangle || family->hot);
}

double gpu_launch_seconds(const struct calibration *calibration, struct gpu_variant variant)
{
    return launches(variant) * known_within(calibration, "launch_seconds", 2.5 * microsecond);
}

struct curve_key gpu_curve_key(struct gpu_variant v, rsbg_type type, enum regime regime)
{
    const struct gpu_family *family = v.family;
    struct curve_key key = {
        "", v.r, v.c, type, family->triangle ? OPERATION_SYMMETRIC : OPERATION_PLAIN, regime};
    snprintf(key.kernel, NAME_SIZE, "%s",
             family->triangle   ? "triangle"
             : family->off_grid ? "blocks"
                                : family->name);
    return key;
}

static bool multiplies_many(struct gpu_variant variant)
{
    return variant.family->vendor ? variant.family->many : !variant.family->triangle;
}

/* The kernels for many vectors serve all shapes, so a few shapes speak for the rest. */
bool gpu_has_curve_for_many(struct gpu_variant variant)
{
    return multiplies_many(variant) && (variant.c == variant.r || variant.c == 1);
}

static const char *kernel_class(const struct gpu_forecast *forecast)
{
    const struct gpu_family *family = forecast->variant.family;
    if (family->vendor)
        return strchr(family->name, '-') + 1;
    if (forecast->many)
        return "own";
    if (family->triangle || family->hot)
        return family->hot ? "hot" : "triangle";
    return forecast->variant.r * forecast->variant.c == 1 ? "scalar" : "blocks";
}

void gpu_constant_name(char name[NAME_SIZE], const struct gpu_forecast *forecast, rsbg_type type,
                       enum regime regime, const char *what)
{
    snprintf(name, NAME_SIZE, "%s.%s.%s%s.%s", type_names[type], regime_names[regime],
             kernel_class(forecast), forecast->many ? "-many" : "", what);
}

/* Near what training finds on an H100. A vendor's product is several launches. */
double gpu_default_weight(const struct gpu_forecast *forecast, enum regime regime,
                          enum gpu_term term)
{
    static const double weights[REGIME_COUNT][GPU_TERM_COUNT] = {
        [REGIME_CACHE] = {0.6, 0.4, 0.1, 0.3, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1},
        [REGIME_MEMORY] = {0.55, 0.25, 0.08, 0.45, 2, 0.15, 0.6, 0.25, 0.5, 0.1, 1, 1}};
    return weights[regime][term] *
           (term == GPU_TERM_START && forecast->variant.family->vendor ? 10 : 1);
}

/* ---- Terms ---- */

/* One variant of one matrix under given conditions. */
struct subject {
    const struct gpu_conditions *conditions;
    const struct gpu_study *study;
    struct gpu_layout layout;
    double size;         /* of a value */
    double vectors;      /* in one pass over the matrix */
    double vector_bytes; /* of x and y in that pass */
    double bandwidth;    /* of the memory */
};

static double memory_bandwidth(const struct calibration *calibration,
                               const struct gpu_properties *gpu)
{
    if (calibration && calibration->bandwidth_count)
        return calibration_bandwidth(calibration, 20 * (double)gpu->cache).all_threads;
    return usual_bandwidth * gpu->multiprocessors;
}

/* That work on one slice. */
static double lane_groups(const struct subject *s, const struct gpu_forecast *forecast)
{
    const struct gpu_variant v = forecast->variant;
    return forecast->many && !v.family->vendor ? many_groups(v.r, (size_t)s->size) : 1;
}

/* A multiprocessor's cycles for one column of a block and one vector, as found on an H100. */
static double many_cycles(const struct subject *s, int r)
{
    const int rows = many_rows(r, (size_t)s->size);
    return many_groups(r, (size_t)s->size) * (0.15 + 0.02 * rows * rows);
}

/* Vendors' kernels reach some of the bandwidth; those for many vectors are bound by their loads. */
static double builtin_seconds(const struct subject *s, const struct gpu_forecast *forecast,
                              enum regime regime)
{
    const struct gpu_variant v = forecast->variant;
    const double speed = s->bandwidth * (regime == REGIME_CACHE ? cache_speedup : 1);
    const double streaming = (s->layout.bytes - s->layout.wide_bytes + s->vector_bytes) / speed;
    const double block_cycles = forecast->many       ? s->vectors * v.c * many_cycles(s, v.r)
                                : v.family->triangle ? 0.4 * v.r * v.c
                                                     : 0;
    const double slowness = !v.family->vendor ? 1 : v.family->format == VENDOR_BLOCKS ? 1.6 : 1.25;
    return slowness *
           (streaming + block_cycles * s->layout.blocks * cycle / s->study->gpu->multiprocessors);
}

static double flops_of(const struct subject *s)
{
    return (double)pattern_entries(s->study->pattern) * s->layout.fill * type_flops(s->study->type);
}

static double curve_seconds(const struct subject *s, const struct gpu_forecast *forecast,
                            enum regime regime)
{
    struct curve_key key = gpu_curve_key(forecast->variant, s->study->type, regime);
    if (forecast->variant.family->diagonals && s->study->diagonal < 0.5)
        strcpy(key.kernel, "blocks");
    if (forecast->many) {
        key.operation = OPERATION_MANY;
        key.c = key.c == key.r ? key.r : 1;
    }
    const struct curve *curve = calibration_curve(s->conditions->calibration, &key);
    if (!curve || s->layout.stored == 0)
        return builtin_seconds(s, forecast, regime);
    const double vectors = forecast->many ? MANY_VECTORS * ceil(s->vectors / MANY_VECTORS) : 1;
    return vectors * flops_of(s) / (1e6 * curve_mflops(curve, s->layout.width));
}

/* Our lanes ask for a few small blocks at once. Where a vendor gives a row to one thread or one
 * group of them, the longest row is the chain. */
static double chain_length(const struct subject *s, const struct gpu_forecast *forecast)
{
    const struct gpu_variant v = forecast->variant;
    if (!v.family->vendor) {
        const double batch = fmin(4, fmax(1, floor(96 / (v.r * v.c * s->size))));
        const int strips = MANY_STRIPS(many_rows(v.r, (size_t)s->size));
        return forecast->many ? ceil(s->layout.depth * v.c / strips)
                              : ceil(s->layout.depth / (v.family->triangle ? 1 : batch));
    }
    if (v.family->format == VENDOR_ELL || v.family->format == VENDOR_SLICED_ELL)
        return s->layout.depth / 4;
    if (v.family->format == VENDOR_BLOCKS)
        return s->layout.depth * v.c / SLICE_LANES;
    return v.family->format == VENDOR_CSR && !v.family->varies && !v.family->algorithm
               ? s->layout.depth / 256
               : 0;
}

/* Sectors of x that the multiprocessors fetch, and the bytes of them that miss the cache. */
static void count_gathers(struct gpu_forecast *forecast, const struct subject *s, double *far_bytes)
{
    const struct gpu_study *study = s->study;
    const struct gpu_variant v = forecast->variant;
    const double cold = v.family->hot && !forecast->many ? 1 - study->hot : 1;
    const double entries = (double)pattern_entries(study->pattern) / (1 + v.family->triangle);
    const double lines =
        cold * fmin(s->layout.blocks * v.c, entries * study->lines * s->layout.fill);
    const double sector_bytes = cold * entries * study->sectors * fmax(32, s->size * s->vectors);
    const double x_bytes = study->pattern->cols * s->size * s->vectors;
    *far_bytes =
        sector_bytes * study->wide * fmax(0, 1 - (double)study->gpu->cache / 3 / fmax(1, x_bytes));
    forecast->terms[GPU_TERM_LINES] = lines * cycle / study->gpu->multiprocessors;
    forecast->terms[GPU_TERM_SECTORS] = sector_bytes / (cache_speedup * s->bandwidth);
}

static void count_terms(struct gpu_forecast *forecast, const struct subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const struct gpu_study *study = s->study;
    const double least = layout->bytes + s->vector_bytes,
                 turn = cycle / study->gpu->multiprocessors;
    const double written = study->pattern->rows * s->size * s->vectors;
    const double share =
        fmin(1, fmax(0, (least / fmax(1, (double)study->gpu->cache) - 0.45) / 0.75));
    const double groups = lane_groups(s, forecast);
    double far_bytes, *terms = forecast->terms;
    count_gathers(forecast, s, &far_bytes);
    forecast->memory_share = share;
    forecast->candidate.traffic = (struct traffic){
        least, least + far_bytes,
        least + layout->blocks * fmax(32, forecast->variant.c * s->size * s->vectors) + far_bytes,
        written};
    terms[GPU_TERM_CURVE] = (1 - share) * curve_seconds(s, forecast, REGIME_CACHE) +
                            share * curve_seconds(s, forecast, REGIME_MEMORY);
    terms[GPU_TERM_STREAM] = (1 - share) * builtin_seconds(s, forecast, REGIME_CACHE) +
                             share * builtin_seconds(s, forecast, REGIME_MEMORY);
    terms[GPU_TERM_STEPS] = layout->blocks * groups * turn / 2;
    terms[GPU_TERM_START] = microsecond;
    terms[GPU_TERM_BYTES] = (layout->wide_bytes + far_bytes) / s->bandwidth;
    terms[GPU_TERM_IDLE] = layout->idle * s->vectors * turn / 4;
    terms[GPU_TERM_SLICES] = layout->slices * groups * 16 * turn;
    terms[GPU_TERM_REORDER] = layout->reordered * study->pattern->rows * turn;
    terms[GPU_TERM_DEPTH] = chain_length(s, forecast) * microsecond / 2;
    terms[GPU_TERM_JOIN] = layout->pieces > 1 ? microsecond : 0;
}

/* ---- The sum ---- */

/* Between the value that was learnt in cache and the one out of it. */
static double blend(const struct subject *s, const struct gpu_forecast *forecast, const char *what,
                    double in_cache, double in_memory)
{
    double sum = 0;
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++) {
        char name[NAME_SIZE];
        const double share =
            regime == REGIME_MEMORY ? forecast->memory_share : 1 - forecast->memory_share;
        if (share == 0)
            continue;
        gpu_constant_name(name, forecast, s->study->type, regime, what);
        sum += share * known(s->conditions->calibration, name,
                             regime == REGIME_MEMORY ? in_memory : in_cache);
    }
    return sum;
}

static double transfer_seconds(const struct subject *s)
{
    const struct calibration *calibration = s->conditions->calibration;
    const rsbg_options *options = s->conditions->options;
    const double bytes = s->size * (double)max64(1, options->vectors);
    double seconds = 0;
    if (options->host_vectors || options->time_upload)
        seconds +=
            known_within(calibration, "upload_seconds", 10 * microsecond) +
            s->study->pattern->cols * bytes / known_within(calibration, "upload_bandwidth", 12e9);
    if (options->host_vectors || options->time_download)
        seconds +=
            known_within(calibration, "download_seconds", 10 * microsecond) +
            s->study->pattern->rows * bytes / known_within(calibration, "download_bandwidth", 12e9);
    return seconds;
}

static void add_up(struct gpu_forecast *forecast, const struct subject *s)
{
    struct candidate *candidate = &forecast->candidate;
    const double vectors = (double)max64(1, s->conditions->options->vectors);
    /* One vector of many at a time is read and written with gaps. */
    const double passes = vectors > s->vectors ? 2 * vectors : 1;
    double parts[LIMIT_COUNT] = {[LIMIT_LAUNCH] = passes * forecast->launch_seconds,
                                 [LIMIT_TRANSFERS] = transfer_seconds(s)};
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        parts[term_limits[term]] += passes * forecast->terms[term] *
                                    blend(s, forecast, gpu_term_names[term],
                                          gpu_default_weight(forecast, REGIME_CACHE, term),
                                          gpu_default_weight(forecast, REGIME_MEMORY, term));
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        candidate->seconds += parts[limit];
        candidate->limit = parts[limit] > parts[candidate->limit] ? limit : candidate->limit;
    }
    const double deviation = fmin(2, blend(s, forecast, "spread", 0.4, 0.4) + (passes > 1) * 0.4 +
                                         0.25 * parts[LIMIT_TRANSFERS] / candidate->seconds);
    candidate->low = candidate->seconds / exp(1.645 * deviation);
    candidate->high = candidate->seconds * exp(1.645 * deviation);
}

static double build_seconds(const struct subject *s)
{
    const struct gpu_conditions *conditions = s->conditions;
    const double work = 20e-9 * s->layout.stored + 30e-9 * s->layout.blocks;
    return 2e-3 + conditions->copies * known_within(conditions->calibration, "build", 1) *
                      (work / conditions->device->threads + s->layout.bytes / 12e9);
}

/* The rate of the kernel on rows so long that their ends cost nothing. */
static double dense_mflops(const struct subject *s, const struct gpu_forecast *forecast)
{
    const enum regime regime = forecast->memory_share > 0.5 ? REGIME_MEMORY : REGIME_CACHE;
    const struct curve_key key = gpu_curve_key(forecast->variant, s->study->type, regime);
    const struct curve *curve = calibration_curve(s->conditions->calibration, &key);
    const double value_bytes = s->size + 2.0 / (forecast->variant.r * forecast->variant.c);
    return curve ? curve_mflops(curve, 1000)
                 : 1e-6 * type_flops(s->study->type) * s->bandwidth / value_bytes;
}

struct gpu_forecast gpu_forecast(const struct gpu_conditions *conditions,
                                 const struct gpu_study *study, struct gpu_variant variant)
{
    const struct gpu_family *family = variant.family;
    struct gpu_forecast forecast = {.variant = variant,
                                    .many = conditions->options->vectors > 1 &&
                                            multiplies_many(variant) && study->gpu->own_kernels,
                                    .launch_seconds =
                                        gpu_launch_seconds(conditions->calibration, variant)};
    struct subject s = {conditions,
                        study,
                        gpu_study_layout(study, variant),
                        (double)type_size(study->type),
                        forecast.many ? conditions->options->vectors : 1,
                        .bandwidth = memory_bandwidth(conditions->calibration, study->gpu)};
    s.vector_bytes = ((double)study->pattern->rows + study->pattern->cols) * s.size * s.vectors;

    struct candidate *candidate = &forecast.candidate;
    *candidate = (struct candidate){.r = variant.r,
                                    .c = variant.c,
                                    .triangle = family->triangle,
                                    .padded = gpu_variant_padded(variant),
                                    .repeatable = !family->varies,
                                    .baseline = family->vendor && family->format == VENDOR_CSR &&
                                                !family->algorithm,
                                    .fill = s.layout.fill,
                                    .bytes = conditions->copies * s.layout.bytes,
                                    .build_seconds = build_seconds(&s)};
    gpu_variant_name(candidate->name, variant);
    snprintf(candidate->family, NAME_SIZE, "%s", family->name);
    memcpy(candidate->device, conditions->device->name, NAME_SIZE);
    count_terms(&forecast, &s);
    add_up(&forecast, &s);
    candidate->dense_mflops = dense_mflops(&s, &forecast);
    return forecast;
}
