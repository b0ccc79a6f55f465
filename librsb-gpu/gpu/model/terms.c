#include "gpu/model/terms.h"

#include <math.h>
#include <string.h>

/* Each term, with its name, the cause that it counts towards, and its meaning. */
/* clang-format off */
#define TERMS(TERM) \
    TERM(CACHED_CURVE, "cached_curve", BANDWIDTH, "streaming from the cache, by the curve") \
    TERM(MEMORY_CURVE, "memory_curve", BANDWIDTH, "streaming from memory, by the curve") \
    TERM(CACHED_BYTES, "cached_bytes", BANDWIDTH, "streaming from the cache, by the bytes") \
    TERM(MEMORY_BYTES, "memory_bytes", BANDWIDTH, "streaming from memory, by the bytes") \
    TERM(CACHED_SLICES, "cached_slices", SHORT_ROWS, "starting slices, in cache") \
    TERM(MEMORY_SLICES, "memory_slices", SHORT_ROWS, "starting slices, out of cache") \
    TERM(ROUNDS, "rounds", BANDWIDTH, "waiting for loads") \
    TERM(VALUES, "values", ARITHMETIC, "multiplying") \
    TERM(COLUMNS, "columns", ARITHMETIC, "decoding columns") \
    TERM(SHUFFLES, "shuffles", SHORT_ROWS, "adding up lanes") \
    TERM(CACHED_LINES, "cached_lines", GATHERS, "lines of x, in cache") \
    TERM(MEMORY_LINES, "memory_lines", GATHERS, "lines of x, out of cache") \
    TERM(SECTORS, "sectors", GATHERS, "sectors of x from the shared cache") \
    TERM(SCATTERED, "scattered", GATHERS, "sectors from all over x") \
    TERM(FAR, "far", GATHERS, "sectors of x from memory") \
    TERM(START, "start", LAUNCH, "starting the last slice") \
    TERM(HEIGHT, "height", LAUNCH, "its rows") \
    TERM(CHAIN, "chain", IMBALANCE, "its dependent loads") \
    TERM(DEPTH, "depth", IMBALANCE, "its values") \
    TERM(JOIN, "join", IMBALANCE, "joining long rows")
#define NAMED(term, name, limit, meaning) [GPU_TERM_##term] = {name, meaning, .pull = 0.25},
#define CAUSED(term, name, limit, meaning) [GPU_TERM_##term] = LIMIT_##limit,
/* clang-format on */

const enum limit gpu_term_limits[GPU_TERM_COUNT] = {TERMS(CAUSED)};

const struct formula gpu_formula = {
    GPU_TERM_COUNT,          {TERMS(NAMED)},
    .least_weight = 0.2,     .spread_names = {"cache_spread", "memory_spread"},
    .untrained_spread = 0.3, .unseen_spread = 0.045};

/* Units that bring the weights near one. */
static const double cycle = 1 / 1.7e9, microsecond = 1e-6, cache_speedup = 2;

static double value_bytes(const struct gpu_subject *s)
{
    return (double)type_size(s->study->type);
}

/* Of the whole device, for a cycle of one multiprocessor. */
static double turn(const struct gpu_subject *s)
{
    return cycle / s->study->gpu->multiprocessors;
}

/* ---- Streaming ---- */

static double least_bytes(const struct gpu_subject *s)
{
    const struct pattern *pattern = s->study->pattern;
    return s->layout.bytes + ((double)pattern->rows + pattern->cols) * value_bytes(s) * s->vectors;
}

static double streaming_seconds(const struct gpu_subject *s, enum regime regime)
{
    return least_bytes(s) / s->bandwidth / (regime == REGIME_CACHE ? cache_speedup : 1);
}

/* What stands for a curve that was not trained. Vendors' kernels reach less of the bandwidth. */
static double builtin_curve_seconds(const struct gpu_subject *s, enum regime regime)
{
    const struct gpu_family *family = s->variant.family;
    const double slowness = is_triangle(s->variant)           ? 1.5
                            : !is_vendors(s->variant)         ? 1.1
                            : family->format == VENDOR_BLOCKS ? 1.8
                                                              : 1.4;
    return slowness * (s->vectors > 1 ? 2 : 1) * streaming_seconds(s, regime);
}

static double curve_seconds(struct reading *reading, const struct gpu_subject *s,
                            enum regime regime)
{
    const struct gpu_study *study = s->study;
    struct curve_key key = gpu_curve_key(s->variant, study->type, regime);
    if (s->variant.family->diagonals && study->diagonal < 0.5)
        strcpy(key.kernel, "blocks");
    if (s->vectors > 1) {
        key.operation = OPERATION_MANY;
        key.c = key.c == key.r ? key.r : 1;
    }
    const struct curve *curve = calibration_curve(s->calibration, &key);
    if (!curve || s->layout.stored == 0)
        return builtin_curve_seconds(s, regime);
    const double vectors = s->vectors > 1 ? MANY_VECTORS * ceil(s->vectors / MANY_VECTORS) : 1;
    const double flops =
        (double)pattern_entries(study->pattern) * s->layout.fill * type_flops(study->type);
    const double kept = least_bytes(s) / (least_bytes(s) + s->layout.saved);
    const double width = s->layout.width;
    *reading = (struct reading){curve, width, width, curve_mflops(curve, width)};
    return kept * vectors * flops / (1e6 * reading->mflops);
}

static void count_streaming(struct gpu_terms *terms, const struct gpu_subject *s)
{
    const double share = terms->memory_share;
    terms->seconds[GPU_TERM_CACHED_CURVE] =
        (1 - share) * curve_seconds(&terms->readings[REGIME_CACHE], s, REGIME_CACHE);
    terms->seconds[GPU_TERM_MEMORY_CURVE] =
        share * curve_seconds(&terms->readings[REGIME_MEMORY], s, REGIME_MEMORY);
    terms->seconds[GPU_TERM_CACHED_BYTES] = (1 - share) * streaming_seconds(s, REGIME_CACHE);
    terms->seconds[GPU_TERM_MEMORY_BYTES] = share * streaming_seconds(s, REGIME_MEMORY);
}

/* ---- Gathers ---- */

static void count_gathers(struct gpu_terms *terms, const struct gpu_subject *s)
{
    const struct gpu_study *study = s->study;
    const struct gpu_variant v = s->variant;
    const double share = terms->memory_share, row_bytes = value_bytes(s) * s->vectors;
    const double entries = (double)pattern_entries(study->pattern) / (1 + is_triangle(v));
    const double cold = v.family->hot && s->vectors == 1 ? 1 - study->hot : 1;
    const double lines =
        cold * fmin(s->layout.blocks * v.c, entries * study->lines * s->layout.fill);
    const double sectors = entries * study->sectors * fmax(1, row_bytes / SECTOR_BYTES);
    /* The cache keeps the hot columns and, beside the matrix, a third of its size of the rest. */
    const double uncached =
        fmax(0, 1 - (double)study->gpu->cache / 3 / fmax(1, study->pattern->cols * row_bytes));
    const double far_bytes = sectors * SECTOR_BYTES * study->wide * (1 - study->hot) * uncached;
    terms->seconds[GPU_TERM_CACHED_LINES] = (1 - share) * lines * turn(s);
    terms->seconds[GPU_TERM_MEMORY_LINES] = share * lines * turn(s);
    terms->seconds[GPU_TERM_SECTORS] = cold * sectors * turn(s);
    terms->seconds[GPU_TERM_SCATTERED] = share * study->wide * cold * sectors * turn(s);
    terms->seconds[GPU_TERM_FAR] = far_bytes / s->bandwidth;
    const double least = least_bytes(s);
    terms->traffic =
        (struct traffic){least, least + far_bytes,
                         least + s->layout.blocks * fmax(SECTOR_BYTES, v.c * row_bytes) + far_bytes,
                         study->pattern->rows * row_bytes};
}

/* ---- Slices ---- */

/* How a kernel goes through its slices. A vendor's is taken to be much like ours. */
struct gait {
    double slices, steps; /* with those of all groups of lanes */
    double height;        /* the rows that a lane sums */
    double rounds;        /* of loads that are under way together */
    double chain;         /* those of the slice that ends last */
    double depth;         /* its values in a lane */
    double crowding;      /* a lane's registers, over the 64 that leave room for 32 slices */
};

static struct gait gait_for_one(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const int r = s->variant.r, c = s->variant.c;
    const double registers = 24 + 0.3 * value_bytes(s) * layout->batch * (r * c + c + 1);
    return (struct gait){layout->slices,
                         layout->steps,
                         r,
                         layout->batches,
                         ceil(layout->depth / layout->batch),
                         layout->depth * r * c,
                         fmin(fmax(registers, 40), 255) / 64};
}

static struct gait gait_for_many(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const int r = s->variant.r, c = s->variant.c;
    const int height = many_rows(r, type_size(s->study->type)), strips = MANY_STRIPS(height);
    const double groups = many_groups(r, type_size(s->study->type));
    return (struct gait){layout->slices * groups,
                         layout->steps * groups,
                         height,
                         layout->steps * groups * c / strips,
                         ceil(layout->depth * c / strips),
                         layout->depth * r * c,
                         (100 + 12.0 * height) / 64};
}

/* ELL gives a row to one lane; the block formats, and CSR with no analysis, to one group of them.
 */
static struct gait gait_of_vendor(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const struct gpu_variant v = s->variant;
    const enum vendor_format format = v.family->format;
    struct gait gait = {layout->block_rows / SLICE_LANES, layout->blocks / SLICE_LANES, v.r,
                        .crowding = 1};
    if (format == VENDOR_ELL || format == VENDOR_SLICED_ELL)
        gait.chain = layout->longest / 4;
    if (format == VENDOR_CSR && (s->vectors > 1 || (!v.family->varies && !v.family->algorithm)))
        gait.chain = layout->longest / 256;
    if (format == VENDOR_BLOCKS) {
        gait.slices = layout->block_rows;
        gait.chain = layout->longest * v.c / SLICE_LANES;
        gait.depth = gait.chain * v.r / 8;
    }
    return gait;
}

static void count_slices(struct gpu_terms *terms, const struct gpu_subject *s)
{
    const struct gpu_variant v = s->variant;
    const struct gait gait = is_vendors(v)    ? gait_of_vendor(s)
                             : s->vectors > 1 ? gait_for_many(s)
                                              : gait_for_one(s);
    const double doubles = value_bytes(s) / sizeof(double);
    const double together = is_vendors(v) ? s->vectors : s->vectors > 1 ? VECTOR_GROUP : 1;
    const double columns = gait.steps * v.c * together;
    const double slices = 16 * gait.slices * gait.crowding * turn(s);
    double *seconds = terms->seconds;
    seconds[GPU_TERM_CACHED_SLICES] = (1 - terms->memory_share) * slices;
    seconds[GPU_TERM_MEMORY_SLICES] = terms->memory_share * slices;
    seconds[GPU_TERM_ROUNDS] = 16 * gait.rounds * gait.crowding * turn(s);
    seconds[GPU_TERM_VALUES] = 2 * columns * gait.height * doubles * turn(s);
    seconds[GPU_TERM_COLUMNS] = 2 * columns * turn(s);
    seconds[GPU_TERM_SHUFFLES] = s->layout.shuffles * v.r * s->vectors * turn(s);
    seconds[GPU_TERM_START] = microsecond;
    seconds[GPU_TERM_HEIGHT] = gait.height * s->vectors * microsecond / 8;
    seconds[GPU_TERM_CHAIN] = gait.chain * microsecond / 2;
    seconds[GPU_TERM_DEPTH] = gait.depth * doubles * microsecond / 64;
    seconds[GPU_TERM_JOIN] = s->layout.joins ? microsecond : 0;
}

/* Products begin to miss a cache before they fill half of it, as each half of the device keeps its
 * own copies. */
struct gpu_terms gpu_count_terms(const struct gpu_subject *subject)
{
    const double filled = least_bytes(subject) / fmax(1, (double)subject->study->gpu->cache);
    struct gpu_terms terms = {.memory_share = fmin(1, fmax(0, (filled - 0.4) / 0.5))};
    count_streaming(&terms, subject);
    count_gathers(&terms, subject);
    count_slices(&terms, subject);
    return terms;
}
