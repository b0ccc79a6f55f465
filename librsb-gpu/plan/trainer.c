#include "plan/trainer.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/scalar.h"
#include "matrix/rows.h"
#include "store/profile.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double quick_seconds = 12, seconds_per_type = 80;

/* A sample is noisy past this spread; a machine is busy past these shares. */
static const double noisy_spread = 0.15, busy_samples = 0.25;

/* What consecutive exercises share. Each part is made when it is first needed, so that resuming
 * from the journal makes none. */
struct bench {
    uint64_t recipe;
    rsbg_matrix *matrix;
    struct workload *plain, *transposed, *many;
    struct engine *engine; /* of the current exercise only */
};

static void bench_clear(struct bench *bench)
{
    workload_destroy(bench->plain);
    workload_destroy(bench->transposed);
    workload_destroy(bench->many);
    matrix_destroy(bench->matrix);
    *bench = (struct bench){0};
}

static uint64_t recipe_hash(const struct recipe *recipe)
{
    const double fields[] = {recipe->graph, recipe->type,       recipe->symmetry, recipe->rows,
                             recipe->cols,  recipe->degree,     recipe->reach,    recipe->r,
                             recipe->c,     recipe->eliminated, recipe->integers};
    return hash_bytes(fields, sizeof fields, recipe->seed);
}

static bool includes(const struct exercise *exercise, enum operation operation)
{
    return exercise->operations & 1U << operation;
}

static rsbg_status build(const struct trainer *trainer, const struct exercise *exercise,
                         struct bench *bench, rsbg_error *error)
{
    if (!bench->matrix)
        TRY(matrix_generate(&bench->matrix, &exercise->recipe, trainer->device->threads, error));
    rsbg_options options = *trainer->options;
    options.op = exercise->operations == 1U << OPERATION_TRANSPOSED ? RSBG_TRANS : RSBG_NO_TRANS;
    options.vectors = includes(exercise, OPERATION_MANY) ? MANY_VECTORS : 1;
    options.updates = includes(exercise, OPERATION_UPDATE);
    struct candidate candidate = {.threads = exercise->threads};
    memcpy(candidate.name, exercise->variant, NAME_SIZE);
    const struct problem problem = {bench->matrix, &options, trainer->device, NULL};
    return trainer->planner->build(&problem, &candidate, &bench->engine, error);
}

static rsbg_status time_operation(struct timing *timing, struct bench *bench,
                                  enum operation operation, const struct exercise *exercise,
                                  rsbg_error *error)
{
    const struct protocol protocol = exercise->protocol;
    bool transposed = operation == OPERATION_TRANSPOSED, many = operation == OPERATION_MANY;
    struct workload **workload = transposed ? &bench->transposed
                                 : many     ? &bench->many
                                            : &bench->plain;
    if (!*workload) {
        const rsbg_options options = {.op = transposed ? RSBG_TRANS : RSBG_NO_TRANS,
                                      .vectors = many ? MANY_VECTORS : 1};
        TRY(workload_create(workload, bench->matrix, &options, error));
    }
    bool update = operation == OPERATION_UPDATE;
    if (exercise->ballast) {
        struct rig rig = {bench->engine, *workload};
        TRY(rig_check(&rig, error));
        return measure_cold_work(timing, update ? time_updates : time_products, &rig,
                                 exercise->ballast, protocol.trials, error);
    }
    if (update)
        return measure_update(timing, bench->engine, *workload, protocol, error);
    return measure_product(timing, bench->engine, *workload, protocol, error);
}

/* Other work only ever slows a timing, so of two the faster stays. Repeats are rationed, lest a
 * machine that is never quiet spend its time on half of the samples. A disturbance counts as
 * spread, so that the fit trusts the sample less. */
static rsbg_status time_calmly(struct timing *timing, struct trainer *trainer,
                               const struct exercise *exercise, enum operation operation,
                               struct bench *bench, rsbg_error *error)
{
    struct noise *noise = &trainer->noise;
    *timing = (struct timing){.seconds = INFINITY};
    for (int attempt = 0; attempt < 2; attempt++) {
        struct timing next;
        gauge_await(&trainer->gauge, exercise->threads);
        TRY(time_operation(&next, bench, operation, exercise, error));
        next.spread = fmax(next.spread, gauge_disturbance(&trainer->gauge, exercise->threads));
        if (next.seconds < timing->seconds)
            *timing = next;
        noise->repeated += attempt;
        if (next.spread <= noisy_spread || noise->repeated > 4 + noise->samples / 4)
            break;
    }
    return RSBG_OK;
}

static uint64_t count_below_diagonal(const void *context, struct row_range rows)
{
    const struct pattern *pattern = context;
    int64_t below = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
        below += first_column_from(pattern->columns, begin, end, row) - begin;
    }
    return (uint64_t)below;
}

/* An overhead that was estimated elsewhere is not allowed to swallow the whole time. */
static struct measurement raw_rate(const struct bench *bench, enum operation operation,
                                   struct timing timing, double overhead)
{
    const rsbg_matrix *matrix = bench->matrix;
    int64_t entries = pattern_entries(&matrix->pattern);
    int64_t stored = operation == OPERATION_SYMMETRIC
                         ? (int64_t)pattern_sum(&matrix->pattern, matrix->threads,
                                                count_below_diagonal, &matrix->pattern)
                         : entries;
    double fill = bench->engine->fill, bytes = (double)bench->engine->bytes;
    double flops = (double)entries * type_flops(matrix->type) *
                   (operation == OPERATION_MANY ? MANY_VECTORS : 1);
    double seconds = fmax(timing.seconds - overhead, timing.seconds / 10);
    return (struct measurement){.seconds = timing.seconds,
                                .spread = timing.spread,
                                .trials = timing.trials,
                                .mflops = 1e-6 * flops * fill / seconds,
                                .bandwidth = bytes / timing.seconds,
                                .fill = fill,
                                .bytes = bytes,
                                .width = fill * (double)stored / matrix->pattern.rows};
}

static rsbg_status take_sample(struct trainer *trainer, const struct exercise *exercise,
                               enum operation operation, struct bench *bench, rsbg_error *error)
{
    const struct cache_key entry = {.identity = &trainer->device->identity,
                                    .training = true,
                                    .pattern = bench->recipe,
                                    .type = exercise->recipe.type,
                                    .operation = operation_names[operation],
                                    .variant = exercise->variant,
                                    .threads = exercise->threads};
    struct measurement result;
    enum cache_answer answer = cache_look_up(&trainer->journal, &entry, &result);
    if (answer == CACHE_CRASHED)
        return RSBG_OK;
    if (answer == CACHE_MISS) {
        struct timing timing;
        cache_begin(&trainer->journal, &entry);
        if (!bench->engine)
            TRY(build(trainer, exercise, bench, error));
        TRY(time_calmly(&timing, trainer, exercise, operation, bench, error));
        result = raw_rate(bench, operation, timing, exercise->overhead);
        if (contention_is_high(&trainer->noise.contention))
            cache_forget(&trainer->journal, &entry);
        else
            cache_store(&trainer->journal, &entry, &result);
    }
    trainer->noise.samples++;
    trainer->noise.noisy += result.spread > noisy_spread;
    trainer->noise.spreads += result.spread;
    struct curve_key key = exercise->key;
    key.operation = operation;
    const struct sample sample = {result.width, result.mflops, result.spread};
    return calibration_add_sample(trainer->calibration, &key, sample, error);
}

static rsbg_status run_exercise(struct trainer *trainer, const struct exercise *exercise,
                                struct bench *bench, rsbg_error *error)
{
    uint64_t recipe = recipe_hash(&exercise->recipe);
    if (recipe != bench->recipe)
        bench_clear(bench);
    bench->recipe = recipe;
    rsbg_error cause;
    rsbg_status status = RSBG_OK;
    for (enum operation operation = 0; operation < OPERATION_COUNT && !status; operation++)
        if (includes(exercise, operation))
            status = take_sample(trainer, exercise, operation, bench, &cause);
    engine_destroy(bench->engine);
    bench->engine = NULL;
    if (status == RSBG_ERROR_NUMERIC || status == RSBG_ERROR_UNAVAILABLE ||
        status == RSBG_ERROR_LIMIT) {
        progress_warn(trainer->options, "left out a sample of %s: %s", exercise->variant,
                      cause.message);
        return RSBG_OK;
    }
    return status ? FAIL(error, status, "training %s: %s", exercise->variant, cause.message)
                  : RSBG_OK;
}

/* `reached` is the moment in the time budget up to which the work is done. */
static rsbg_status report(struct trainer *trainer, const char *stage, double reached,
                          rsbg_error *error)
{
    double budget = trainer->deadline - trainer->start;
    double fraction = (fmax(reached, clock_seconds()) - trainer->start) / budget;
    trainer->fraction = fmin(1, fmax(trainer->fraction, fraction));
    return progress_report(trainer->options, stage, trainer->fraction, trainer->start, error);
}

rsbg_status trainer_report(struct trainer *trainer, const char *stage, rsbg_error *error)
{
    return report(trainer, stage, trainer->start, error);
}

rsbg_status trainer_run(struct trainer *trainer, const char *stage,
                        const struct exercise *exercises, int64_t count, double deadline,
                        rsbg_error *error)
{
    struct bench bench = {0};
    rsbg_status status = RSBG_OK;
    double start = clock_seconds();
    for (int64_t i = 0; i < count && status == RSBG_OK && clock_seconds() < deadline; i++) {
        double done = (double)i / (double)count;
        double end = fmin(deadline, trainer->deadline);
        status = report(trainer, stage, start + done * (end - start), error);
        if (status != RSBG_OK)
            break;
        contention_watch(&trainer->noise.contention, trainer->device, trainer->options);
        status = run_exercise(trainer, &exercises[i], &bench, error);
    }
    bench_clear(&bench);
    return status;
}

static rsbg_status record_noise(const struct trainer *trainer, rsbg_error *error)
{
    const struct noise *noise = &trainer->noise;
    if (!noise->samples)
        return RSBG_OK;
    double samples = (double)noise->samples, noisy = (double)noise->noisy / samples;
    double contention = noise->contention.sum / (double)noise->contention.probes;
    bool busy = contention > BUSY_SHARE || noisy > busy_samples;
    if (busy)
        progress_warn(trainer->options,
                      "the machine was busy: threads waited %.0f%% of the time for a core, and "
                      "%.0f%% of the samples stayed noisy; train again when it is idle",
                      100 * contention, 100 * noisy);
    struct calibration *calibration = trainer->calibration;
    TRY(calibration_set_constant(calibration, "noise_spread", noise->spreads / samples, error));
    TRY(calibration_set_constant(calibration, "noise_share", noisy, error));
    TRY(calibration_set_constant(calibration, "noise_repeats", (double)noise->repeated, error));
    TRY(calibration_set_constant(calibration, "noise_contention", contention, error));
    return calibration_set_constant(calibration, "machine_busy", busy, error);
}

static rsbg_status conclude(const struct trainer *trainer, rsbg_profile *profile, rsbg_error *error)
{
    const struct calibration *calibration = trainer->calibration;
    if (!calibration->curve_count && !calibration->constant_count && !calibration->bandwidth_count)
        return RSBG_OK;
    TRY(record_noise(trainer, error));
    TRY(calibration_fit(trainer->calibration, error));
    int64_t replaced = 0;
    for (int64_t i = 0; i < calibration->curve_count; i++)
        replaced +=
            calibration->curves[i].fit == FIT_CONSTANT && calibration->curves[i].sample_count > 1;
    if (replaced)
        progress_warn(trainer->options, "%lld of %lld fits were degenerate, and use the mean rate",
                      (long long)replaced, (long long)calibration->curve_count);
    return profile_add(profile, calibration, error);
}

static double time_budget(const rsbg_options *options, unsigned types)
{
    if (options->time_limit > 0)
        return options->time_limit;
    return __builtin_popcount(types) * (options->quick ? quick_seconds : seconds_per_type);
}

rsbg_status train_device(rsbg_profile *profile, const struct device *device,
                         const struct planner *planner, const rsbg_options *options,
                         rsbg_error *error)
{
    TRY(fit_check_available(error));
    struct calibration calibration = {.identity = device->identity};
    struct trainer trainer = {options,
                              device,
                              planner,
                              &calibration,
                              .types = options->types ? options->types : 1U << RSBG_DOUBLE,
                              .start = clock_seconds()};
    trainer.deadline = trainer.start + time_budget(options, trainer.types);
    cache_open(&trainer.journal, options);
    rsbg_status status = planner->train(&trainer, error);
    for (int64_t i = 0; i < calibration.curve_count; i++)
        calibration.curves[i].partial = status == RSBG_ERROR_CANCELLED;
    if (status == RSBG_OK || status == RSBG_ERROR_CANCELLED) {
        rsbg_status concluded = conclude(&trainer, profile, error);
        status = concluded == RSBG_OK ? status : concluded;
    }
    if (status == RSBG_OK)
        cache_forget_training(&trainer.journal, &device->identity, trainer.types);
    cache_close(&trainer.journal);
    calibration_destroy(&calibration);
    return status;
}
