#include "model/cpu_forecast.h"

#include "base/error.h"
#include "base/scalar.h"

#include <math.h>
#include <stdio.h>

/* A variant's leaves, by format. */
struct contents {
    int count;
    struct share {
        struct format format;
        struct tally tally;
    } shares[REGIONS];
    struct tally total;
    double values, bytes;
};

rsbg_status forecast_prepare(struct study *study, rsbg_error *error)
{
    const struct conditions *conditions = &study->conditions;
    const struct machine *machine = &conditions->device->machine;
    struct limits limits = limits_for(machine, conditions->type, conditions->vectors);
    if (!study->storage.packed)
        fill_estimate(&study->fill, study->pattern, study->storage.triangle,
                      conditions->device->threads);
    if (study->storage.triangle)
        return RSBG_OK;
    return locality_estimate(
        &study->locality, study->pattern, study->storage.packed ? &study->packing : NULL, machine,
        (int64_t)type_size(conditions->type) * min64(conditions->vectors, MANY_VECTORS),
        panel_entries(study->pattern, limits, conditions->threads), error);
}

static void add_share(struct contents *contents, const struct study *study, struct format format,
                      struct tally tally)
{
    struct share *share = contents->shares;
    while (share < contents->shares + contents->count && !format_equals(share->format, format))
        share++;
    if (share == contents->shares + contents->count)
        contents->shares[contents->count++] = (struct share){.format = format};
    tally_add(&share->tally, tally, 1);
    tally_add(&contents->total, tally, 1);
    contents->values += tally_values(tally, format);
    contents->bytes += tally_values(tally, format) * (double)type_size(study->conditions.type) +
                       tally_index_bytes(tally, format);
}

/* The blocks of the grid are known from the fill, and their strips from those of single rows. */
static struct tally tally_on_grid(const struct study *study, struct format format,
                                  struct tally rows)
{
    double fill =
        study->storage.packed ? format.r * format.c : study->fill.ratio[format.r - 1][format.c - 1];
    double steps = fill * rows.steps / (format.r * format.c);
    double strips =
        fmin(fmin(steps, rows.strips), fmax(rows.strips, study->pattern->rows) / format.r);
    return (struct tally){strips, steps, fmin(strips, rows.uneven), 0};
}

static rsbg_status list_contents(struct contents *contents, struct study *study,
                                 struct variant variant, rsbg_error *error)
{
    struct format format = variant.format;
    *contents = (struct contents){0};
    if (variant.mixed) {
        for (int region = 0; region < REGIONS; region++)
            if (study->choices[region])
                add_share(contents, study, study->choices[region]->format,
                          study->choices[region]->regions[region]);
        return RSBG_OK;
    }
    bool on_grid = format.encoding == ENCODING_BLOCKS && !format.grouped;
    bool by_rows = on_grid || format.encoding == ENCODING_CSR;
    const struct trial *trial;
    TRY(study_trial(&trial, study, by_rows ? FORMAT_GROUPS(1, 1) : format, error));
    struct tally tally = trial_total(trial);
    if (on_grid)
        tally = tally_on_grid(study, format, tally);
    if (format.encoding == ENCODING_CSR) {
        tally.strips = fmin(tally.strips, study->pattern->rows);
        tally.uneven = fmin(tally.uneven, tally.strips);
    }
    add_share(contents, study, format, tally);
    return RSBG_OK;
}

/* The elements of the threads' spill buffers: as far as their leaves reach past their own. */
static double spilled_elements(const struct study *study, int threads)
{
    double cols = study->pattern->cols, reach = (double)study->locality.reach, elements = 0;
    for (int t = 0; t < threads && study->conditions.sweep != SWEEP_GATHER; t++) {
        elements += fmin(reach, cols * t / threads);
        if (study->conditions.sweep == SWEEP_SCATTER)
            elements += fmin(reach, cols * (threads - 1 - t) / threads);
    }
    return elements * study->conditions.vectors;
}

/* The longest thread's work over the mean, where strips are too few to share out. */
static double imbalance(const struct study *study, struct variant variant, int threads)
{
    bool on_grid =
        !variant.mixed && variant.format.encoding == ENCODING_BLOCKS && !variant.format.grouped;
    double strips = fmax(1, ceil((double)study->pattern->rows / variant.format.r));
    return on_grid && variant.format.r > 1 ? ceil(strips / threads) * threads / strips : 1;
}

static bool is_csr(struct variant variant)
{
    return !variant.mixed && variant.format.encoding == ENCODING_CSR;
}

/* Leaves keep x in the second-level cache; plain CSR has no such bound on its misses. */
static double far_misses(const struct study *study, struct variant variant)
{
    const struct locality *locality = &study->locality;
    double x_bytes = (double)study->pattern->cols * (double)type_size(study->conditions.type);
    if (!is_csr(variant))
        return locality->far_misses;
    double reached =
        fmin(x_bytes, 2.0 * (double)locality->reach * (double)type_size(study->conditions.type));
    double outside = fmax(0, 1 - (double)study->conditions.device->machine.l2 / fmax(reached, 1));
    return fmax(locality->far_misses, outside * locality->near_misses);
}

static void count_terms(double terms[TERM_COUNT], const struct study *study, struct variant variant,
                        const struct contents *contents, int threads)
{
    /* A branch predictor learns a few thousand ends of strips by heart. */
    const double remembered = 8192;
    double strips = contents->total.strips / threads;
    double reads = study->survey.entries * (study->storage.triangle ? 2 : 1);
    terms[TERM_UNEVEN] = contents->total.uneven * strips / (strips + remembered);
    terms[TERM_NEAR_MISS] = reads * study->locality.near_misses;
    terms[TERM_FAR_MISS] = reads * far_misses(study, variant);
    terms[TERM_STALL] = reads * study->locality.stalls;
    terms[TERM_REVISIT] =
        is_csr(variant) ? 0 : fmax(0, study->survey.visits - (double)study->pattern->rows / STRIP);
    terms[TERM_SPILL] = spilled_elements(study, threads);
    terms[TERM_PACK] = (double)study->packing.cols * study->conditions.vectors;
    terms[TERM_LEAF] = study->survey.leaves;
    for (int term = TERM_UNEVEN; term < TERM_COUNT; term++)
        terms[term] /= threads;
    if (threads > 1)
        terms[TERM_PACK] *= threads; /* every thread then fetches it from the others' caches */
}

static enum limit limit_of(const struct forecast *forecast, const struct conditions *conditions,
                           const struct contents *contents, struct kernel_time time, double skew)
{
    const double *terms = forecast->terms, *weights = conditions->weights;
    double seconds = forecast->candidate.seconds, ends = weights[TERM_UNEVEN] * terms[TERM_UNEVEN];
    double gathers = weights[TERM_PACK] * terms[TERM_PACK];
    for (int term = TERM_NEAR_MISS; term <= TERM_REVISIT; term++)
        gathers += weights[term] * terms[term];
    if (forecast->team_seconds > 0.4 * seconds)
        return LIMIT_LAUNCH;
    if (skew > 1.25)
        return LIMIT_IMBALANCE;
    if (gathers > 0.3 * seconds)
        return LIMIT_GATHERS;
    if (time.streaming > 0.8 * (time.in_cache + ends))
        return LIMIT_BANDWIDTH;
    if (ends > 0.3 * seconds || contents->total.steps < 5 * contents->total.strips)
        return LIMIT_SHORT_ROWS;
    return lists_columns(contents->shares[0].format.encoding) ? LIMIT_GATHERS : LIMIT_ARITHMETIC;
}

static struct traffic traffic_of(const struct study *study, struct variant variant,
                                 const struct contents *contents, int threads)
{
    double element = (double)type_size(study->conditions.type) * study->conditions.vectors;
    bool backward = study->conditions.sweep == SWEEP_SCATTER;
    double rows = study->pattern->rows, cols = study->pattern->cols;
    double least = contents->bytes + (rows + cols) * element;
    double copies =
        (spilled_elements(study, threads) / study->conditions.vectors + study->packing.cols) *
        element;
    double missed = study->survey.entries * far_misses(study, variant) * CACHE_LINE;
    double expected = least + 2 * copies + fmax(0, missed - cols * element);
    return (struct traffic){
        .least = least,
        .expected = expected,
        .most =
            fmax(expected, least + 2 * copies + study->survey.entries * fmax(element, CACHE_LINE)),
        .written = (backward ? cols : rows) * element + copies};
}

static void time_on(struct forecast *forecast, const struct study *study, struct variant variant,
                    const struct contents *contents, int threads)
{
    struct candidate *candidate = &forecast->candidate;
    struct conditions conditions = study->conditions;
    conditions.threads = candidate->threads = threads;
    candidate->traffic = traffic_of(study, variant, contents, threads);
    conditions_settle(&conditions, candidate->traffic.least + (candidate->bytes - contents->bytes));
    struct kernel_time sum = {0};
    for (const struct share *share = contents->shares; share < contents->shares + contents->count;
         share++) {
        struct kernel_time time = kernel_time(&conditions, share->format, share->tally);
        sum = (struct kernel_time){sum.seconds + time.seconds, sum.in_cache + time.in_cache,
                                   sum.streaming + time.streaming};
    }
    double skew = imbalance(study, variant, threads);
    double rows = study->pattern->rows, cols = study->pattern->cols;
    forecast->terms[TERM_KERNELS] =
        skew * sum.seconds +
        vector_seconds(&conditions, rows, cols + (variant.storage.triangle ? rows : 0));
    count_terms(forecast->terms, study, variant, contents, threads);
    forecast->team_seconds =
        team_seconds(&conditions, (conditions.sweep != SWEEP_GATHER) + variant.storage.packed);
    forecast->memory_share = conditions.memory_share;
    candidate->seconds = forecast->team_seconds + 50e-9; /* the call itself */
    for (int term = 0; term < TERM_COUNT; term++)
        candidate->seconds += conditions.weights[term] * forecast->terms[term];
    struct interval interval = uncertainty(&conditions);
    candidate->low = candidate->seconds / interval.below;
    candidate->high = candidate->seconds * interval.above;
    candidate->limit = limit_of(forecast, &conditions, contents, sum, skew);
    conditions_settle(&conditions, 2.5 * contents->bytes); /* with the matrix, and the sources */
    candidate->update_seconds =
        update_seconds(&conditions, contents->values, contents->values / fmax(rows, 1));
}

/* Nanoseconds for each thing that building handles, which training scales to the machine. */
static double build_seconds(const struct study *study, const struct contents *contents, bool mixed,
                            int threads)
{
    const struct conditions *conditions = &study->conditions;
    double entries = study->survey.entries;
    double copies = 8.0 * study->storage.transposed + 10.0 * study->storage.packed;
    double nanoseconds = 1.5 * contents->values + (1 + copies) * entries + 12 * study->survey.runs;
    if (mixed) /* a second survey, and a sample of each leaf in each format on the menu */
        nanoseconds +=
            3 * (12 * fmin(entries, 32768) + 1536 * study->survey.leaves * study->menu.count);
    char name[NAME_SIZE];
    constant_name(name, conditions->type, REGIME_MEMORY, "build");
    return calibration_constant(conditions->calibration, name, 1) *
           (5e-6 + 1e-9 * nanoseconds / threads);
}

static double dense_mflops(const struct study *study, struct format format)
{
    struct tally dense = {.strips = format.encoding == ENCODING_COO ? 1024 : 1, .steps = 1024};
    double uses =
        tally_values(dense, format) * (study->storage.triangle ? 2 : 1) * study->conditions.vectors;
    return 1e-6 * type_flops(study->conditions.type) * uses /
           kernel_time(&study->conditions, format, dense).seconds;
}

static struct candidate describe(const struct study *study, struct variant variant,
                                 const struct contents *contents)
{
    struct format format = variant.format;
    for (int k = 0, most = 0; variant.mixed && k < contents->count; k++)
        if (tally_values(contents->shares[k].tally, contents->shares[k].format) >=
            tally_values(contents->shares[most].tally, contents->shares[most].format))
            format = contents->shares[most = k].format;
    double diagonal = variant.storage.triangle ? study->pattern->rows : 0;
    struct storage storage = variant.storage;
    struct candidate candidate = {
        .device = "cpu",
        .r = format.r,
        .c = format.c,
        .triangle = storage.triangle,
        .padded = variant.mixed || format.r * format.c > 1,
        .repeatable = true,
        .baseline = format.encoding == ENCODING_CSR && !storage.triangle && !storage.transposed &&
                    !storage.packed,
        .fill = study->survey.entries > 0 ? fmax(1, contents->values / study->survey.entries) : 1,
        .bytes = contents->bytes + diagonal * (double)type_size(study->conditions.type),
        .dense_mflops = dense_mflops(study, format)};
    variant_name(candidate.name, variant);
    snprintf(candidate.family, sizeof candidate.family, "%s",
             variant.mixed ? "mixed" : format_name(format));
    return candidate;
}

/* Only this can make fewer threads faster; elsewhere the model's noise must not leave cores idle.
 */
static bool pays_for_its_team(const struct forecast *forecast, const struct conditions *conditions)
{
    double spill = conditions->weights[TERM_SPILL] * forecast->terms[TERM_SPILL];
    double pack = conditions->weights[TERM_PACK] * forecast->terms[TERM_PACK];
    return forecast->team_seconds + spill + pack > 0.25 * forecast->candidate.seconds;
}

rsbg_status forecast_variant(struct forecast *forecast, struct study *study, struct variant variant,
                             int threads, rsbg_error *error)
{
    struct contents contents;
    TRY(list_contents(&contents, study, variant, error));
    forecast->candidate = describe(study, variant, &contents);
    int all = study->conditions.device->threads;
    time_on(forecast, study, variant, &contents, threads ? threads : all);
    bool try_fewer = !threads && pays_for_its_team(forecast, &study->conditions);
    for (int fewer = 1; try_fewer && fewer < all; fewer *= 2) {
        struct forecast other = *forecast;
        time_on(&other, study, variant, &contents, fewer);
        if (other.candidate.seconds < forecast->candidate.seconds)
            *forecast = other;
    }
    forecast->candidate.build_seconds =
        build_seconds(study, &contents, variant.mixed, forecast->candidate.threads);
    return RSBG_OK;
}
