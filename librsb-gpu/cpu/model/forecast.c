#include "cpu/model/forecast.h"

#include "base/error.h"
#include "base/scalar.h"
#include "cpu/rsb/coding.h"
#include "features/fill.h"
#include "features/locality.h"

#include <math.h>
#include <string.h>

/* Of entering a product, whatever its size. */
static const double call_seconds = 50e-9;
/* A mixture's time is the least of several estimates for each part, and so comes out too low. */
static const double mixing = 1.02;

/* A variant's leaves, by format, and how they read x. */
struct contents {
    struct format format;
    int count;
    struct share {
        struct format format;
        struct tally tally;
    } shares[REGIONS];
    struct tally total;
    double values, bytes, loose;
    double sorted_rows; /* that leave their places */
    bool lone_diagonal;
    struct locality locality;
};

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
    contents->loose += loose_entries(format, tally);
    contents->values += tally_values(tally, format);
    contents->bytes += coded_bytes(&study->conditions, format, tally);
}

static bool has_whole_rows(struct format format)
{
    return !is_mixed(format) && form_of(format) & WHOLE_ROWS;
}

/* The blocks of the grid are known from the fill, and their strips from those of single rows. */
static rsbg_status tally_on_grid(struct tally *tally, const struct study *study,
                                 struct format format, rsbg_error *error)
{
    const struct view *view = study->view;
    const struct tally rows = *tally;
    struct fill fill;
    if (!view->scattered)
        TRY(fill_of(&fill, view, error));
    double steps = view->scattered ? rows.steps
                                   : fill.ratio[format.r - 1][format.c - 1] * rows.steps /
                                         (format.r * format.c);
    double strips =
        fmin(fmin(steps, rows.strips), fmax(rows.strips, view->pattern.rows) / format.r);
    *tally = (struct tally){strips, steps,
                            fmin(strips, format.r > 1 ? study_changes(study) : rows.uneven), 0};
    return RSBG_OK;
}

rsbg_status forecast_tally(struct tally *tally, struct study *study, struct format format,
                           rsbg_error *error)
{
    const bool by_rows = format.encoding->on_grid || has_whole_rows(format);
    const struct trial *trial;
    TRY(study_trial(&trial, study, by_rows ? (struct format){&groups_encoding, 1, 1} : format,
                    error));
    *tally = trial_total(trial);
    if (has_whole_rows(format)) {
        tally->strips = fmin(tally->strips, study->view->pattern.rows);
        tally->uneven = fmin(tally->uneven, tally->strips);
    }
    return format.encoding->on_grid ? tally_on_grid(tally, study, format, error) : RSBG_OK;
}

static bool has_lone_diagonal(const struct study *study, struct format format)
{
    return codec_has_tables(study->conditions.codec) &&
           wants_lone_diagonal(study->view, &study->view->variety, format);
}

/* Sorting moves a row that is not as long as the one before. A triangle's scattering hides the
 * cost. */
static rsbg_status count_sorted_rows(struct contents *contents, struct study *study,
                                     rsbg_error *error)
{
    for (const struct share *at = contents->shares; at < contents->shares + contents->count; at++)
        if (form_of(at->format) & LISTS_ROWS && !study->view->triangle) {
            struct tally rows;
            TRY(forecast_tally(&rows, study, (struct format){&groups_encoding, 1, 1}, error));
            contents->sorted_rows += at->tally.strips * STRIP * rows.uneven / fmax(1, rows.strips);
        }
    return RSBG_OK;
}

static rsbg_status list_contents(struct contents *contents, struct study *study,
                                 struct format format, rsbg_error *error)
{
    const struct conditions *conditions = &study->conditions;
    const struct machine *machine = &conditions->device->machine;
    const struct limits limits = limits_for(machine, conditions->type, conditions->vectors);
    *contents = (struct contents){.format = format};
    TRY(locality_of(&contents->locality, study->view, machine,
                    (int64_t)type_size(conditions->type) * min64(conditions->vectors, MANY_VECTORS),
                    panel_entries(&study->view->pattern, limits, conditions->threads), error));
    if (!is_mixed(format)) {
        struct tally tally;
        TRY(forecast_tally(&tally, study, format, error));
        add_share(contents, study, format, tally);
    }
    for (int region = 0; is_mixed(format) && region < REGIONS; region++)
        if (study->mixture.choices[region])
            add_share(contents, study, study->mixture.choices[region]->format,
                      study->mixture.choices[region]->regions[region]);
    contents->lone_diagonal = has_lone_diagonal(study, format);
    if (contents->lone_diagonal)
        contents->bytes += study->view->pattern.rows * ((double)type_size(conditions->type) + 1);
    return count_sorted_rows(contents, study, error);
}

/* The elements of the threads' spill buffers: as far as their leaves reach past their own. */
static double spilled_elements(const struct study *study, const struct contents *contents,
                               int threads)
{
    double cols = study->view->pattern.cols, reach = (double)contents->locality.reach, elements = 0;
    for (int t = 0; t < threads && study->conditions.sweep != SWEEP_GATHER; t++) {
        elements += fmin(reach, cols * t / threads);
        if (study->conditions.sweep == SWEEP_SCATTER)
            elements += fmin(reach, cols * (threads - 1 - t) / threads);
    }
    return elements * study->conditions.vectors;
}

/* What the slowest thread clears, and then collects. The first rows of a triangle get a share of
 * every buffer. */
static double most_spilled(const struct study *study, const struct contents *contents, int threads)
{
    const double others = (double)study->view->pattern.cols * (threads - 1) / threads,
                 sides = study->conditions.sweep == SWEEP_SCATTER && threads > 2 ? 2 : 1;
    return study->conditions.sweep == SWEEP_GATHER
               ? 0
               : fmin(sides * (double)contents->locality.reach, others) * study->conditions.vectors;
}

/* Panels are cut for the threads that will run, and the survey's were for all. */
static double leaves_on(const struct study *study, int threads)
{
    const struct conditions *all = &study->conditions;
    const struct limits limits = limits_for(&all->device->machine, all->type, all->vectors);
    const double surveyed = (double)panel_entries(&study->view->pattern, limits, all->threads),
                 own = (double)panel_entries(&study->view->pattern, limits, threads);
    return fmax(study->survey.leaves * fmax(1, surveyed) / fmax(1, own),
                fmin(study->survey.leaves, study->survey.entries / (double)limits.entries));
}

/* The longest thread's work over the mean, where strips are too few to share out. */
static double imbalance(const struct study *study, struct format format, int threads)
{
    double strips = fmax(1, ceil((double)study->view->pattern.rows / format.r));
    return format.encoding->on_grid && format.r > 1 ? ceil(strips / threads) * threads / strips : 1;
}

/* Leaves keep x in the second-level cache; plain CSR has no such bound on its misses. */
static double far_misses(const struct study *study, const struct contents *contents)
{
    const struct locality *locality = &contents->locality;
    double x_bytes = (double)study->view->pattern.cols * (double)type_size(study->conditions.type);
    if (!has_whole_rows(contents->format))
        return locality->far_misses;
    double reached =
        fmin(x_bytes, 2.0 * (double)locality->reach * (double)type_size(study->conditions.type));
    double outside = fmax(0, 1 - (double)study->conditions.device->machine.l2 / fmax(reached, 1));
    return fmax(locality->far_misses, outside * locality->near_misses);
}

static int barriers_of(const struct study *study)
{
    return (study->conditions.sweep != SWEEP_GATHER) + study->view->scattered;
}

/* A mirrored entry fetches a line of x and one of y, which has to be written back. */
enum { MIRRORED_LINES = 3 };

static void count_terms(double terms[TERM_COUNT], const struct study *study,
                        const struct contents *contents, int threads)
{
    /* A branch predictor learns a few thousand ends of strips by heart. */
    const double remembered = 8192;
    double strips = contents->total.strips / threads;
    const double lines = study->view->triangle ? MIRRORED_LINES : 1;
    double reads = study->survey.entries * lines;
    terms[TERM_UNEVEN] = contents->total.uneven * strips / (strips + remembered);
    terms[TERM_SORTED] = contents->sorted_rows;
    terms[TERM_LOOSE] = contents->loose;
    terms[TERM_NEAR_MISS] = reads * contents->locality.near_misses;
    terms[TERM_FAR_MISS] = reads * far_misses(study, contents);
    terms[has_whole_rows(contents->format) ? TERM_ROW_STALL : TERM_STALL] =
        reads * contents->locality.stalls;
    terms[TERM_REVISIT] =
        has_whole_rows(contents->format)
            ? 0
            : lines * fmax(0, study->survey.visits - (double)study->view->pattern.rows / STRIP);
    terms[TERM_LEAF] = leaves_on(study, threads);
    for (int term = TERM_UNEVEN; term < TERM_COUNT; term++)
        terms[term] /= threads;
    terms[TERM_SPILL] = most_spilled(study, contents, threads);
    /* Every thread fetches what it reads of the packed x from the others' caches. */
    terms[TERM_PACK] = fmin((double)study->view->moved, study->survey.entries / threads) *
                       study->conditions.vectors;
    terms[TERM_TEAM] = threads > 1 ? 1 + barriers_of(study) : 0;
}

static double missing_seconds(const double terms[TERM_COUNT], const double *weights)
{
    double seconds = 0;
    for (int term = TERM_NEAR_MISS; term <= TERM_REVISIT; term++)
        seconds += weights[term] * terms[term];
    return seconds;
}

static enum limit limit_of(const struct candidate *candidate, const double terms[TERM_COUNT],
                           const struct conditions *conditions, const struct contents *contents,
                           struct kernel_time time, double skew)
{
    const double *weights = conditions->weights;
    double seconds = candidate->seconds, ends = weights[TERM_UNEVEN] * terms[TERM_UNEVEN];
    double gathers = candidate->moving_seconds + weights[TERM_PACK] * terms[TERM_PACK] +
                     missing_seconds(terms, weights);
    if (candidate->estimate.known - call_seconds + weights[TERM_TEAM] * terms[TERM_TEAM] >
        0.4 * seconds)
        return LIMIT_LAUNCH;
    if (skew > 1.25)
        return LIMIT_IMBALANCE;
    if (gathers > 0.3 * seconds)
        return LIMIT_GATHERS;
    if (time.streaming > 0.8 * time.core)
        return LIMIT_BANDWIDTH;
    if (ends > 0.3 * seconds || contents->total.steps < 5 * contents->total.strips)
        return LIMIT_SHORT_ROWS;
    return contents->count && form_of(contents->shares[0].format) & LISTS_COLUMNS
               ? LIMIT_GATHERS
               : LIMIT_ARITHMETIC;
}

static struct traffic traffic_of(const struct study *study, const struct contents *contents,
                                 int threads)
{
    double element = (double)type_size(study->conditions.type) * study->conditions.vectors;
    bool backward = study->conditions.sweep == SWEEP_SCATTER;
    double rows = study->view->pattern.rows, cols = columns_read(study->view);
    double least = contents->bytes + (rows + cols) * element;
    double copies = (spilled_elements(study, contents, threads) / study->conditions.vectors +
                     (double)study->view->moved) *
                    element;
    double missed = study->survey.entries * far_misses(study, contents) * CACHE_LINE;
    double expected = least + 2 * copies + fmax(0, missed - cols * element);
    return (struct traffic){
        .least = least,
        .expected = expected,
        .most =
            fmax(expected, least + 2 * copies + study->survey.entries * fmax(element, CACHE_LINE)),
        .written = (backward ? cols : rows) * element + copies};
}

/* x and y stream as the matrix does. */
static struct kernel_time time_of_kernels(const struct conditions *conditions,
                                          const struct view *view, const struct contents *contents)
{
    struct kernel_time sum = {0};
    double longest = 0, bytes = 0;
    for (const struct share *share = contents->shares; share < contents->shares + contents->count;
         share++) {
        const struct kernel_time time = kernel_time(conditions, share->format, share->tally);
        sum.core += time.core;
        sum.streaming += time.streaming;
        bytes += coded_bytes(conditions, share->format, share->tally);
        if (time.core > longest)
            memcpy(sum.readings, time.readings, sizeof sum.readings);
        longest = fmax(longest, time.core);
    }
    const double elements =
        columns_read(view) +
        (vector_passes(view->triangle || contents->lone_diagonal) - 1) * view->pattern.rows;
    sum.streaming += elements * conditions->vectors * (double)type_size(conditions->type) *
                     (bytes > 0 ? sum.streaming / bytes : byte_seconds(conditions));
    return sum;
}

/* What scaling y takes more than in the second-level caches. */
static double scaling_seconds(const struct conditions *conditions, const struct view *view)
{
    const double elements = view->backward ? view->pattern.cols : view->pattern.rows;
    return elements * conditions->vectors * (double)type_size(conditions->type) *
           fmax(0, 1 / conditions->bandwidth - 1 / conditions->near_bandwidth);
}

/* Mispredicted ends of strips are the core's work, and hide behind the streaming with the rest of
 * it. Only the streaming that shows is out of cache. */
static void overlap(double terms[TERM_COUNT], struct kernel_time *time,
                    struct conditions *conditions, double factor, double scaling)
{
    const double core = time->core + conditions->weights[TERM_UNEVEN] * terms[TERM_UNEVEN],
                 whole = overlapped(core, time->streaming),
                 streaming = exposure(time->streaming, whole) * time->streaming + scaling,
                 shown = exposure(core, whole) * time->core + streaming;
    terms[TERM_UNEVEN] *= exposure(core, whole);
    terms[TERM_KERNELS] = factor * shown;
    conditions->shares[TERM_KERNELS] *= shown > 0 ? streaming / shown : 0;
    time->core = core;
}

/* Each term counts in cache and out of it, by the share of its data that is there. */
static struct estimate estimate_of(const double terms[TERM_COUNT],
                                   const struct conditions *conditions, int barriers)
{
    struct estimate estimate = {conditions->learnt,
                                call_seconds + team_seconds(conditions, barriers),
                                .memory_share = conditions->memory_share};
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        for (unsigned term = 0; term < TERM_COUNT; term++)
            estimate.terms[(int)regime * TERM_COUNT + (int)term] =
                regime_share(conditions->shares[term], regime) * terms[term];
    return estimate;
}

static void add_up(struct candidate *candidate, const struct conditions *conditions)
{
    const struct estimate *estimate = &candidate->estimate;
    candidate->seconds =
        estimate_seconds(estimate, estimate->weights.of) + candidate->moving_seconds;
    candidate->interval =
        interval_around(candidate->seconds, estimate_spread(estimate), conditions->calibration);
}

/* Of a solver's own loop nothing is known but its bytes: whole values, and 32-bit indices. */
static double bsr_seconds(const struct candidate *candidate, const struct conditions *conditions,
                          const struct view *view, const struct contents *contents)
{
    const struct variant variant = candidate->variant;
    if (!contents->format.encoding->on_grid || variant.transforms || variant.codec)
        return 0;
    const double rows = view->pattern.rows,
                 values = contents->values + 2 * rows + columns_read(view),
                 indices = contents->total.steps + rows / variant.r;
    return (values * (double)type_size(conditions->type) + indices * sizeof(int32_t)) /
           conditions->bandwidth;
}

/* A triangle reads only what its diagonal has passed, as far back as it reaches; but of y too. */
static double share_of_x_ranged_over(const struct view *view, const struct contents *contents)
{
    return view->triangle
               ? 2 * fmin(1, (double)contents->locality.reach / fmax(1, view->pattern.cols))
               : 1;
}

/* Returns whether the team costs so much that fewer threads may be faster. Elsewhere the model's
 * noise must not leave cores idle. */
static bool time_on(struct candidate *candidate, const struct study *study,
                    const struct contents *contents, int threads)
{
    const struct view *view = study->view;
    struct conditions conditions = study->conditions;
    conditions.threads = candidate->variant.threads = threads;
    conditions.x_bytes *= share_of_x_ranged_over(view, contents);
    candidate->traffic = traffic_of(study, contents, threads);
    const double buffers =
        spilled_elements(study, contents, threads) * (double)type_size(conditions.type);
    const double working_set =
        candidate->traffic.least + (candidate->bytes - contents->bytes) + buffers;
    conditions_settle(&conditions, working_set);
    struct kernel_time time = time_of_kernels(&conditions, view, contents);
    const double skew = imbalance(study, contents->format, threads), rows = view->pattern.rows;
    double terms[TERM_COUNT] = {0};
    count_terms(terms, study, contents, threads);
    terms[TERM_SHARED] = conditions.past_own_caches * working_set / threads;
    overlap(terms, &time, &conditions, (is_mixed(contents->format) ? mixing : 1) * skew,
            scaling_seconds(&conditions, view));
    memcpy(candidate->readings, time.readings, sizeof time.readings);
    candidate->estimate = estimate_of(terms, &conditions, barriers_of(study));
    candidate->moving_seconds = moving_seconds(&conditions, (double)view->permuted);
    candidate->order_seconds =
        missing_seconds(terms, conditions.weights) - moving_seconds(&conditions, 2 * rows);
    add_up(candidate, &conditions);
    candidate->limit = limit_of(candidate, terms, &conditions, contents, time, skew);
    conditions_settle(&conditions, 2.5 * contents->bytes); /* with the matrix, and the sources */
    candidate->update_seconds =
        is_in_place(candidate->variant)
            ? 0
            : update_seconds(&conditions, contents->values, contents->values / fmax(rows, 1));
    const double *weights = study->conditions.weights;
    return candidate->estimate.known - call_seconds + weights[TERM_TEAM] * terms[TERM_TEAM] +
               weights[TERM_SPILL] * terms[TERM_SPILL] + weights[TERM_PACK] * terms[TERM_PACK] >
           0.25 * candidate->seconds;
}

static double dense_mflops(const struct study *study, struct format format)
{
    struct tally dense = tally_of_row(1024);
    double uses =
        tally_values(dense, format) * (study->view->triangle ? 2 : 1) * study->conditions.vectors;
    return 1e-6 * type_flops(study->conditions.type) * uses /
           leaves_seconds(&study->conditions, format, dense);
}

/* Of a mixture, the format with the most values; without any, the first on the menu. */
static struct format chief_format(const struct study *study, const struct contents *contents)
{
    const struct share *most = contents->shares;
    for (const struct share *share = most; share < contents->shares + contents->count; share++)
        if (tally_values(share->tally, share->format) >= tally_values(most->tally, most->format))
            most = share;
    return contents->count ? most->format : study->mixture.menu.offers[0].format;
}

static void describe(struct candidate *candidate, const struct study *study,
                     const struct contents *contents)
{
    const struct format format = chief_format(study, contents);
    const double diagonal = study->view->triangle ? study->view->pattern.rows : 0;
    candidate->r = format.r;
    candidate->c = format.c;
    candidate->padded = is_mixed(contents->format) || format.r * format.c > 1;
    candidate->repeatable = true;
    candidate->baseline = has_whole_rows(format) && !candidate->variant.transforms;
    candidate->fill =
        study->survey.entries > 0 ? fmax(1, contents->values / study->survey.entries) : 1;
    candidate->bytes = contents->bytes + diagonal * (double)type_size(study->conditions.type);
    candidate->bsr_seconds = bsr_seconds(candidate, &study->conditions, study->view, contents);
    candidate->dense_mflops = dense_mflops(study, format);
}

/* Nanoseconds for an entry: to merge the rows of a block, to pass its mirror image by, to try a
 * format on a sample of its leaf, and to code it. A triangle's diagonal is a run in each row. */
static struct building building_of(const struct study *study, struct variant variant,
                                   const struct contents *contents)
{
    const double merging = 1.6, passing = 3, trying = 0.8, coding = 0.5;
    const struct view *view = study->view;
    if (is_in_place(variant))
        return (struct building){0};
    return (struct building){
        study->survey.entries, study->survey.runs + (view->triangle ? view->pattern.rows : 0),
        contents->values,
        view->nanoseconds + (variant.codec ? coding : 0) + (view->triangle ? passing : 0) +
            (form_of(chief_format(study, contents)) & BLOCKED ? merging : 0) +
            (is_mixed(contents->format) ? trying * study->mixture.menu.count : 0)};
}

rsbg_status forecast_variant(struct candidate *candidate, struct study *study, int threads,
                             rsbg_error *error)
{
    struct contents contents;
    TRY(list_contents(&contents, study, format_of(candidate->variant), error));
    describe(candidate, study, &contents);
    const int all = study->conditions.threads;
    const bool try_fewer =
        time_on(candidate, study, &contents, threads ? threads : all) && !threads;
    for (int fewer = 1; try_fewer && fewer < all; fewer *= 2) {
        struct candidate other = *candidate;
        time_on(&other, study, &contents, fewer);
        if (other.seconds < candidate->seconds)
            *candidate = other;
    }
    candidate->build_seconds =
        build_seconds(&study->conditions, building_of(study, candidate->variant, &contents),
                      candidate->variant.threads);
    if (codec_is_choosy(candidate->variant.codec))
        candidate->update_seconds = candidate->build_seconds;
    return RSBG_OK;
}

struct appraisal cpu_appraise(const struct problem *problem)
{
    const struct view view = problem_view(problem);
    const struct format csr = {&csr_encoding, 1, 1};
    const double entries = (double)pattern_entries(&view.pattern), rows = view.pattern.rows;
    const struct tally tally = {rows, .steps = entries};
    struct conditions conditions = conditions_of(problem, &view);
    const double bytes = tally_bytes(tally, csr, conditions.type);
    conditions_settle(&conditions, bytes);
    const struct kernel_time time =
        time_of_kernels(&conditions, &view, &(struct contents){csr, 1, .shares = {{csr, tally}}});
    const struct building least = {entries, rows, entries, .nanoseconds = 0};
    return (struct appraisal){{&csr_encoding.encoding, 1, 1, .transforms = 0},
                              team_seconds(&conditions, 0) + overlapped(time.core, time.streaming) +
                                  scaling_seconds(&conditions, &view),
                              choosing_seconds(entries) +
                                  build_seconds(&conditions, least, conditions.threads)};
}
