#include "cpu/model/cost.h"

#include "base/scalar.h"
#include "cpu/model/bandwidth.h"
#include "cpu/rsb/coding.h"

#include <math.h>
#include <stdio.h>

/* clang-format off */
#define TERMS_IN(regime) \
    {regime ".kernels", "streaming the matrix and the vectors", 2}, \
    {regime ".shared", "bytes kept in the shared cache", 0.3}, \
    {regime ".uneven", "strips of unforeseen length", 0.3}, \
    {regime ".sorted", "rows out of their order", 0.3}, \
    {regime ".loose", "entries added to y one by one", 0.3}, \
    {regime ".near_miss", "reads of x past the first-level cache", 0.3}, \
    {regime ".far_miss", "reads of x past the second", 0.3}, \
    {regime ".stall", "waits for memory", 0.3}, \
    {regime ".row_stall", "waits for memory, all over x", 0.3}, \
    {regime ".revisit", "lines of y visited again", 0.3}, \
    {regime ".spill", "elements of y handed to another thread", 0.3}, \
    {regime ".pack", "elements of x packed", 0.3}, \
    {regime ".leaf", "leaves", 0.3}, \
    {regime ".team", "threads waiting for each other", 0.1}

static const struct formula formula = {
    (int)REGIME_COUNT * TERM_COUNT, {TERMS_IN("cache"), TERMS_IN("memory")},
    .spread_names = {"cache.deviation", "memory.deviation"},
    .untrained_spread = 0.4, .unseen_spread = 0.05};

/* The first is a factor; the others are seconds for each thing that a term counts. */
static const struct weights builtin = {&formula, .of = {
    /* kernels   shared uneven sorted   loose    near    far  stall of rows revisit spill  pack    leaf    team */
             1, 3.3e-12, 7e-9, 0.5e-9, 0.3e-9, 0.6e-9,   1e-9,  2e-9,   8e-9, 1e-9, 1.6e-9, 2e-9,  70e-9, 0.3e-6,
             1, 0.5e-12, 7e-9, 1.3e-9, 0.3e-9, 0.7e-9, 1.5e-9, 50e-9, 190e-9, 3e-9,   1e-9, 2e-9, 100e-9, 0.3e-6}};
/* clang-format on */

struct conditions conditions_of(const struct problem *problem, const struct view *view)
{
    const rsbg_type type = problem->matrix->type;
    struct conditions conditions = {problem->calibration,
                                    problem->device,
                                    type,
                                    view->triangle   ? SWEEP_BOTH
                                    : view->backward ? SWEEP_SCATTER
                                                     : SWEEP_GATHER,
                                    (int)max64(1, problem->options->vectors),
                                    problem->device->threads,
                                    .variety = view->variety,
                                    .learnt = builtin};
    conditions.x_bytes = (double)view_cols(view) * conditions.vectors * (double)type_size(type);
    snprintf(conditions.learnt.kind, NAME_SIZE, "%s",
             type_names[calibration_nearest_type(problem->calibration, type)]);
    weights_recall(&conditions.learnt, problem->calibration);
    return conditions;
}

static double blend(double share, double in_cache, double in_memory)
{
    return in_cache + share * (in_memory - in_cache);
}

/* While the matrix streams past, the last cache keeps this much of x. More of a larger one belongs
 * to other dies. */
static double x_in_memory(const struct conditions *conditions)
{
    const struct device *device = conditions->device;
    const double room = fmin(5 << 20, (double)device->machine.llc / 4 / fmax(1, device->ranks));
    return fmax(0, 1 - room / fmax(conditions->x_bytes, 1));
}

void conditions_settle(struct conditions *conditions, double working_set)
{
    const struct bandwidths bandwidths = bandwidths_for(conditions->calibration, conditions->device,
                                                        working_set, conditions->threads);
    conditions->bandwidth = bandwidths.far;
    conditions->near_bandwidth = bandwidths.near;
    conditions->memory_share = bandwidths.memory_share;
    conditions->past_own_caches = fmax(0, 1 - (double)conditions->device->machine.l2 *
                                                  conditions->threads / fmax(1, working_set));
    const double *learnt = conditions->learnt.of;
    for (int term = 0; term < TERM_COUNT; term++) {
        const bool of_x = term >= TERM_FAR_MISS && term <= TERM_REVISIT;
        conditions->shares[term] = bandwidths.memory_share * (of_x ? x_in_memory(conditions) : 1);
        conditions->weights[term] =
            blend(conditions->shares[term], learnt[term], learnt[TERM_COUNT + term]);
    }
}

static struct task task_of(const struct conditions *conditions, struct format format)
{
    const enum operation operation = conditions->sweep == SWEEP_GATHER    ? OPERATION_PLAIN
                                     : conditions->sweep == SWEEP_SCATTER ? OPERATION_TRANSPOSED
                                                                          : OPERATION_SYMMETRIC;
    return (struct task){conditions->calibration, conditions->device->isa, conditions->type,
                         operation, format};
}

static double width_of(struct format format, struct tally tally)
{
    return tally.steps * format.c / tally.strips;
}

/* For one thread, with everything in the second-level cache. One kernel serves many vectors for all
 * widths of block; scattering costs it a store more. */
static double computing_seconds(const struct conditions *conditions, struct format format,
                                struct tally tally, struct reading *reading)
{
    static const double many_of_sweep[SWEEP_COUNT] = {1, 1.3, 1.8};
    const double values = tally.steps * format.r * format.c;
    struct task task = task_of(conditions, format);
    if (values <= 0)
        return 0;
    if (conditions->vectors <= 1)
        return values * core_seconds(&task, width_of(format, tally), reading);
    task.operation = OPERATION_MANY;
    task.format.c = form_of(format) & BLOCKED ? format.r : 1;
    return values * core_seconds(&task, width_of(format, tally), reading) *
           many_of_sweep[conditions->sweep - 1] * ceil((double)conditions->vectors / MANY_VECTORS);
}

/* What a codec is likely to make of a format's leaves. */
struct prospect {
    enum storage storage;
    double share; /* of the leaves; the others stay whole */
};

/* Steps repeat if there is one value, or if rows repeat and keep their order. */
static struct prospect prospect_of(const struct conditions *conditions, struct format format)
{
    const struct variety *variety = &conditions->variety;
    const unsigned form = form_of(format);
    if (!coding_applies(conditions->codec, form, format.r, format.c))
        return (struct prospect){STORAGE_WHOLE, 0};
    if (codec_narrows(conditions->codec))
        return (struct prospect){STORAGE_FLOATS,
                                 conditions->codec == CODEC_FLOAT ? variety->floats : 1};
    if (variety->distinct < 1.5 || variety->repeated > (form & BLOCKED ? 0.4 : 0.93))
        return (struct prospect){STORAGE_STEPS, variety->few};
    return (struct prospect){STORAGE_BYTES, HAS_LANES(form) ? variety->few : 0};
}

/* The tables are taken to add a thirtieth of the whole values. */
double coded_bytes(const struct conditions *conditions, struct format format, struct tally tally)
{
    const struct prospect prospect = prospect_of(conditions, format);
    const int64_t size = (int64_t)type_size(conditions->type),
                  values = (int64_t)format.r * format.c;
    const double saved = (double)(values * size) * (has_table(prospect.storage) ? 0.97 : 1) -
                         (double)stored_step_bytes(prospect.storage, values, size);
    return tally_bytes(tally, format, conditions->type) - prospect.share * tally.steps * saved;
}

/* What a core takes more than with whole values, which the curves were measured on. A byte is
 * looked up in about a cycle, unless the table is in registers; some of that hides behind a gather.
 */
static double decoding_seconds(const struct conditions *conditions, struct format format,
                               struct tally tally, double whole_seconds)
{
    const struct prospect prospect = prospect_of(conditions, format);
    const bool skewed = form_of(format) & SKEWED;
    const bool permutes = conditions->device->isa == ISA_AVX512 && skewed &&
                          type_size(conditions->type) == 8 && conditions->variety.distinct < 14;
    const struct task task = task_of(conditions, format);
    if (conditions->sweep == SWEEP_SCATTER || conditions->vectors > 1)
        return prospect.share * whole_seconds; /* each leaf is expanded first */
    if (prospect.storage == STORAGE_BYTES && !permutes)
        return prospect.share * tally.steps * STRIP * (skewed ? 0.9 : 0.75) * cycle_seconds(&task);
    const bool loads_none = prospect.storage == STORAGE_STEPS && conditions->variety.distinct < 1.5;
    return prospect.share * whole_seconds * (loads_none ? -0.08 : 0.02);
}

/* The strays of a strip's rows take turns, so few wait for the one before. */
static struct tally tally_of_strays(double strays)
{
    const double in_a_run = 5;
    return (struct tally){.strips = strays / in_a_run, .steps = strays};
}

/* What a kernel loses out of cache is partly lost to the memory's latency, so two thirds of it
 * count for streaming from the last cache. */
struct kernel_time kernel_time(const struct conditions *conditions, struct format format,
                               struct tally tally)
{
    const struct task task = task_of(conditions, format);
    struct kernel_time time = {.streaming = coded_bytes(conditions, format, tally) *
                                            byte_seconds(conditions)};
    const double whole = computing_seconds(conditions, format, tally, &time.readings[REGIME_CACHE]);
    time.core = (whole + decoding_seconds(conditions, format, tally, whole) +
                 computing_seconds(conditions, FORMAT_COO, tally_of_strays(tally.strays), NULL)) /
                conditions->threads;
    if (time.streaming > 0 && tally.steps > 0) {
        const double share = conditions->memory_share,
                     loss = loss_out_of_cache(&task, width_of(format, tally),
                                              &time.readings[REGIME_MEMORY]);
        time.core *= blend(share, 1, loss);
        time.streaming *= blend((2 + share) / 3, 1, loss);
    }
    return time;
}

double leaves_seconds(const struct conditions *conditions, struct format format, struct tally tally)
{
    const struct kernel_time time = kernel_time(conditions, format, tally);
    return overlapped(time.core, time.streaming);
}

double leaves_price(const struct conditions *conditions, struct format format, struct tally tally)
{
    const double *weights = conditions->weights;
    return weights[TERM_KERNELS] * leaves_seconds(conditions, format, tally) +
           (weights[TERM_SHARED] * conditions->past_own_caches *
                coded_bytes(conditions, format, tally) +
            weights[TERM_UNEVEN] * tally.uneven +
            weights[TERM_LOOSE] * loose_entries(format, tally)) /
               conditions->threads;
}

/* Each is picked from anywhere in its vector, which costs a core a few cycles while that lies in
 * the last cache. Its place is read, and it is written. */
double moving_seconds(const struct conditions *conditions, double elements)
{
    const double row_bytes = conditions->vectors * (double)type_size(conditions->type);
    const double outside = fmin(1, elements * row_bytes / (double)conditions->device->machine.llc);
    const double each = (0.7e-9 + 1.5e-9 * outside) / conditions->threads +
                        (2 * row_bytes + sizeof(uint32_t)) / conditions->bandwidth;
    return elements > 0 ? 2 * team_seconds(conditions, 0) + elements * each : 0;
}

/* The time is homogeneous in the tally, so its gradient reproduces it exactly at this point. */
struct offer kernel_offer(const struct conditions *conditions, struct format format,
                          struct tally tally)
{
    tally.strips = fmax(tally.strips, 1);
    tally.steps = fmax(tally.steps, tally.strips);
    tally.strays = tally.uneven = 0;
    struct tally longer = tally, stray = tally_of_strays(1);
    longer.steps *= 1.25;
    double seconds = leaves_price(conditions, format, tally);
    double per_step =
        (leaves_price(conditions, format, longer) - seconds) / (longer.steps - tally.steps);
    per_step = fmax(0, fmin(per_step, seconds / tally.steps));
    return (struct offer){format,
                          {.strips = (seconds - per_step * tally.steps) / tally.strips,
                           .steps = per_step,
                           .uneven = conditions->weights[TERM_UNEVEN] / conditions->threads,
                           .strays = leaves_price(conditions, FORMAT_COO, stray)}};
}

/* It was timed on one thread in cache, and on all out of it. Untrained, a value takes two
 * cycles, or the time to read it, its source and its place, and to write it. */
double update_seconds(const struct conditions *conditions, double values, double width)
{
    struct task task = task_of(conditions, FORMAT_OF_UPDATES);
    task.operation = OPERATION_UPDATE;
    const double near = seconds_by_curve(&task, REGIME_CACHE, width) / conditions->threads,
                 far = seconds_by_curve(&task, REGIME_MEMORY, width);
    if (values <= 0 || isnan(near + far))
        return team_seconds(conditions, 0) +
               values *
                   fmax(0.6e-9 / conditions->threads,
                        (3.0 * (double)type_size(conditions->type) + 4) / conditions->bandwidth);
    return team_seconds(conditions, 0) +
           values * blend(conditions->memory_share, near, fmax(near, far));
}

/* Nanoseconds for each thing, as fitted on a Zen 4 core; training scales them to the machine.
 * The threads' first allocations wait for each other. */
double build_seconds(const struct conditions *conditions, struct building building, int threads)
{
    const double nanoseconds = (1.6 + building.nanoseconds) * building.entries +
                               14 * building.runs + 1.1 * building.values;
    return build_factor(conditions->calibration, conditions->type) *
           (building.entries > 0 ? (1 + threads) * 50e-6 + 1e-9 * nanoseconds / threads : 5e-6);
}

double choosing_seconds(double entries)
{
    return 200e-6 + fmin(1.5e-9 * entries, 4e-3);
}

double team_seconds(const struct conditions *conditions, int barriers)
{
    if (conditions->threads == 1)
        return 0;
    double levels = log2(conditions->device->threads);
    return calibration_constant(conditions->calibration, "fork_seconds", 0.8e-6 * levels) +
           barriers *
               calibration_constant(conditions->calibration, "barrier_seconds", 0.3e-6 * levels);
}
