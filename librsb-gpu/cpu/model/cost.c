#include "cpu/model/cost.h"

#include "base/scalar.h"
#include "cpu/model/builtin.h"
#include "cpu/rsb/coding.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define TERMS_IN(regime) \
    {regime ".kernels", 2}, {regime ".uneven", 0.12}, {regime ".near_miss", 0.12}, \
    {regime ".far_miss", 0.12}, {regime ".stall", 0.12}, {regime ".revisit", 0.12}, \
    {regime ".spill", 0.12}, {regime ".pack", 0.12}, {regime ".leaf", 0.12}

static const struct formula formula = {
    REGIME_COUNT * TERM_COUNT, {TERMS_IN("cache"), TERMS_IN("memory")},
    .spread_names = {"cache.deviation", "memory.deviation"},
    .untrained_spread = 0.4, .unseen_spread = 0.1};

/* The first is a factor; the others are seconds for each thing that a term counts. */
static const struct weights builtin = {&formula, .of = {
    /* kernels uneven    near     far  stall revisit spill  pack    leaf */
             1,  4e-9, 0.7e-9, 1.5e-9,  2e-9,  1e-9, 3e-9, 3e-9,  80e-9,
             1,  4e-9, 0.4e-9,   2e-9, 80e-9,  4e-9, 1e-9, 2e-9, 100e-9}};
/* clang-format on */

static const char *loss_name(char name[NAME_SIZE], rsbg_type type)
{
    snprintf(name, NAME_SIZE, "%s.memory.loss", type_names[type]);
    return name;
}

struct conditions conditions_of(const struct problem *problem, const struct view *view)
{
    const rsbg_type type = problem->matrix->type;
    char name[NAME_SIZE];
    struct conditions conditions = {
        problem->calibration,
        problem->device,
        type,
        view->triangle   ? SWEEP_BOTH
        : view->backward ? SWEEP_SCATTER
                         : SWEEP_GATHER,
        (int)max64(1, problem->options->vectors),
        problem->device->threads,
        .variety = view->variety,
        .learnt = builtin,
        .loss = fmax(0.5, calibration_constant(problem->calibration, loss_name(name, type), 1))};
    snprintf(conditions.learnt.kind, NAME_SIZE, "%s", type_names[type]);
    weights_recall(&conditions.learnt, problem->calibration);
    return conditions;
}

static struct core core_of(const struct conditions *conditions)
{
    return (struct core){conditions->device->isa, conditions->type, conditions->sweep};
}

static double blend(const struct conditions *conditions, double in_cache, double in_memory)
{
    return in_cache + conditions->memory_share * (in_memory - in_cache);
}

/* Between one thread and all, which were measured, bandwidth grows as a power of their number. Each
 * has a second-level cache of its own, but they share the last. */
static double bandwidth_of(const struct conditions *conditions, double bytes, int threads)
{
    const struct calibration *calibration = conditions->calibration;
    const struct machine *machine = &conditions->device->machine;
    if (!calibration || !calibration->bandwidth_count)
        return builtin_bandwidth(machine, bytes, threads);
    double trained = fmax(1, calibration->identity.threads);
    bool private = bytes <= (double)machine->l2 * threads;
    double alone = calibration_bandwidth(calibration, private ? bytes / threads : bytes).one_thread;
    double all =
        calibration_bandwidth(calibration, private ? bytes / threads * trained : bytes).all_threads;
    if (threads > trained)
        return all * pow(threads / trained, private ? 1 : 0.5);
    return threads == 1 ? alone : alone * pow(all / alone, log(threads) / log(trained));
}

static double near_bandwidth_of(const struct conditions *conditions, int threads)
{
    return threads * bandwidth_of(conditions, (double)conditions->device->machine.l2 / 3, 1);
}

void conditions_settle(struct conditions *conditions, double working_set)
{
    const struct machine *machine = &conditions->device->machine;
    int threads = conditions->threads, all = conditions->device->threads;
    working_set = fmax(working_set, 1);
    conditions->bandwidth = bandwidth_of(conditions, working_set, threads);
    conditions->near_bandwidth = near_bandwidth_of(conditions, threads);
    double cached = fmin(2.0 * all * (double)machine->l2, (double)machine->llc / 2);
    double fast = 1 / bandwidth_of(conditions, cached, all);
    double slow = 1 / bandwidth_of(conditions, 4.0 * (double)machine->llc, all);
    double share =
        (1 / bandwidth_of(conditions, working_set, all) - fast) / fmax(slow - fast, fast / 4);
    conditions->memory_share = working_set > 2.0 * (double)machine->llc ? 1
                               : working_set < cached                   ? 0
                                                                        : fmin(1, fmax(0, share));
    conditions->bandwidth /= blend(conditions, 1, conditions->loss);
    const double *learnt = conditions->learnt.of;
    for (int term = 0; term < TERM_COUNT; term++)
        conditions->weights[term] = blend(conditions, learnt[term], learnt[TERM_COUNT + term]);
}

static const struct curve *curve_of(const struct conditions *conditions, struct format format,
                                    enum operation operation, enum regime regime)
{
    struct curve_key key = {"", format.r, format.c, conditions->type, operation, regime};
    const char *name = format.encoding->curves;
    memcpy(key.kernel, name, strlen(name) + 1);
    return calibration_curve(conditions->calibration, &key);
}

static enum operation operation_of(enum sweep sweep)
{
    return sweep == SWEEP_GATHER    ? OPERATION_PLAIN
           : sweep == SWEEP_SCATTER ? OPERATION_TRANSPOSED
                                    : OPERATION_SYMMETRIC;
}

/* The symmetric curves count both triangles and the diagonal. */
static double seconds_on_curve(const struct curve *curve, double rows, double values)
{
    double uses = curve->key.operation == OPERATION_SYMMETRIC ? 2 * values + rows
                  : curve->key.operation == OPERATION_MANY    ? MANY_VECTORS * values
                                                              : values;
    return 1e-6 * type_flops(curve->key.type) * uses / curve_mflops(curve, values / rows);
}

/* One kernel serves many vectors for all widths of block; scattering costs it a store more. */
static double many_seconds(const struct conditions *conditions, struct format format, double rows,
                           double values)
{
    static const double of_sweep[SWEEP_COUNT] = {1, 1.3, 1.8};
    format.c = form_of(format) & BLOCKED ? format.r : 1;
    const struct curve *curve = curve_of(conditions, format, OPERATION_MANY, REGIME_CACHE);
    double seconds = curve ? seconds_on_curve(curve, rows, values)
                           : builtin_many_seconds(core_of(conditions), format, rows, values);
    return seconds * of_sweep[conditions->sweep - 1] *
           ceil((double)conditions->vectors / MANY_VECTORS);
}

/* For one thread, with everything in the second-level cache. */
static double core_seconds(const struct conditions *conditions, struct format format,
                           struct tally tally)
{
    double rows = tally.strips * format.r, values = tally.steps * format.r * format.c;
    if (values <= 0)
        return 0;
    if (conditions->vectors > 1)
        return many_seconds(conditions, format, rows, values);
    const struct curve *curve =
        curve_of(conditions, format, operation_of(conditions->sweep), REGIME_CACHE);
    return curve ? seconds_on_curve(curve, rows, values)
                 : builtin_seconds(core_of(conditions), format, tally);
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

/* How much longer a core takes than with whole values, which the curves were measured on. */
static double decoding(const struct conditions *conditions, struct format format)
{
    const struct prospect prospect = prospect_of(conditions, format);
    const bool permutes = conditions->device->isa == ISA_AVX512 &&
                          type_size(conditions->type) == 8 && form_of(format) & SKEWED &&
                          conditions->variety.distinct < 14;
    const bool expands = conditions->sweep == SWEEP_SCATTER || conditions->vectors > 1;
    const double more = expands ? 1 : prospect.storage != STORAGE_BYTES || permutes ? 0.04 : 0.9;
    return 1 + prospect.share * more;
}

/* Computing and streaming overlap, though not perfectly: a norm, where a roofline has a maximum.
 * The core's time already holds that of streaming from the second-level cache. */
struct kernel_time kernel_time(const struct conditions *conditions, struct format format,
                               struct tally tally)
{
    double bytes = coded_bytes(conditions, format, tally);
    struct tally strays = {.strips = tally.strays, .steps = tally.strays};
    double core = (decoding(conditions, format) * core_seconds(conditions, format, tally) +
                   core_seconds(conditions, FORMAT_COO, strays)) /
                  conditions->threads;
    double far = bytes / conditions->bandwidth, near = bytes / conditions->near_bandwidth;
    double excess = fmax(0, far * far * far - near * near * near);
    return (struct kernel_time){cbrt(core * core * core + excess), core, far};
}

double vector_seconds(const struct conditions *conditions, double rows, double cols)
{
    double bytes = (cols + 2 * rows) * conditions->vectors * (double)type_size(conditions->type);
    return bytes * fmax(0, 1 / conditions->bandwidth - 1 / conditions->near_bandwidth);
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

/* A curve's time out of cache, over what kernel_time makes of its samples. */
static double memory_excess(const struct conditions *conditions, struct format format,
                            const struct curve *curve, double width)
{
    struct conditions trained = *conditions;
    trained.vectors = 1;
    trained.threads = conditions->calibration->identity.threads;
    double bytes = calibration_constant(trained.calibration, "memory_sample_bytes", 1e9);
    trained.bandwidth = bandwidth_of(&trained, bytes, trained.threads) / trained.loss;
    trained.near_bandwidth = near_bandwidth_of(&trained, trained.threads);
    double narrowest = INFINITY, widest = 0;
    for (int64_t k = 0; k < curve->sample_count; k++) {
        narrowest = fmin(narrowest, curve->samples[k].width);
        widest = fmax(widest, curve->samples[k].width);
    }
    width = widest > 0 ? fmax(narrowest, fmin(width, widest)) : width;
    struct tally tally = tally_of_row(format, width / format.c);
    return seconds_on_curve(curve, format.r, width * format.r) /
           (kernel_time(&trained, format, tally).seconds +
            vector_seconds(&trained, format.r, format.r));
}

static double mean_memory_excess(struct conditions conditions)
{
    double logarithms = 0, count = 0;
    for (conditions.sweep = SWEEP_GATHER; conditions.sweep <= SWEEP_BOTH; conditions.sweep++)
        for (int shape = 0; shape < MAX_BLOCK * MAX_BLOCK; shape++) {
            struct format format = {&blocks_encoding, shape / MAX_BLOCK + 1, shape % MAX_BLOCK + 1};
            const struct curve *curve =
                curve_of(&conditions, format, operation_of(conditions.sweep), REGIME_MEMORY);
            if (curve) {
                logarithms += log(memory_excess(&conditions, format, curve, 32));
                count++;
            }
        }
    return count ? exp(logarithms / count) : 1;
}

/* Most kernels are bound by memory there, so a few steps towards no excess are enough. */
rsbg_status note_memory_loss(struct calibration *calibration, const struct device *device,
                             rsbg_type type, rsbg_error *error)
{
    struct conditions conditions = {calibration, device, type, .vectors = 1, .loss = 1};
    for (int step = 0; step < 3; step++)
        conditions.loss *= mean_memory_excess(conditions);
    char name[NAME_SIZE];
    return calibration_set_constant(calibration, loss_name(name, type),
                                    fmin(fmax(conditions.loss, 0.5), 2), error);
}

/* The time is homogeneous in the tally, so its gradient reproduces it exactly at this point. */
struct offer kernel_offer(const struct conditions *conditions, struct format format,
                          struct tally tally)
{
    tally.strips = fmax(tally.strips, 1);
    tally.steps = fmax(tally.steps, tally.strips);
    tally.strays = 0;
    struct tally longer = tally, stray = {.strips = 1, .steps = 1};
    longer.steps *= 1.25;
    double weight = conditions->weights[TERM_KERNELS];
    double seconds = weight * kernel_time(conditions, format, tally).seconds;
    double per_step = (weight * kernel_time(conditions, format, longer).seconds - seconds) /
                      (longer.steps - tally.steps);
    per_step = fmax(0, fmin(per_step, seconds / tally.steps));
    return (struct offer){format,
                          {.strips = (seconds - per_step * tally.steps) / tally.strips,
                           .steps = per_step,
                           .uneven = conditions->weights[TERM_UNEVEN] / conditions->threads,
                           .strays = weight * kernel_time(conditions, FORMAT_COO, stray).seconds}};
}

/* It was timed on one thread in cache, and on all out of it. Untrained, a value takes two
 * cycles, or the time to read it, its source and its place, and to write it. */
double update_seconds(const struct conditions *conditions, double values, double width)
{
    const struct curve *near =
        curve_of(conditions, FORMAT_OF_UPDATES, OPERATION_UPDATE, REGIME_CACHE);
    const struct curve *far =
        curve_of(conditions, FORMAT_OF_UPDATES, OPERATION_UPDATE, REGIME_MEMORY);
    if (!near || !far || values <= 0)
        return team_seconds(conditions, 0) +
               values *
                   fmax(0.6e-9 / conditions->threads,
                        (3.0 * (double)type_size(conditions->type) + 4) / conditions->bandwidth);
    double in_cache = seconds_on_curve(near, values / width, values) / conditions->threads;
    double in_memory = fmax(in_cache, seconds_on_curve(far, values / width, values));
    return team_seconds(conditions, 0) + blend(conditions, in_cache, in_memory);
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
