#include "train/exercise.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/scalar.h"
#include "matrix/rows.h"
#include "measure/bandwidth.h"

#include <math.h>

/* What consecutive exercises share. Each part is made when it is first needed, so that resuming
 * from the journal makes none. */
struct bench {
    uint64_t recipe;
    rsbg_matrix *matrix;
    struct workload *plain, *transposed, *many;
    struct engine *engine; /* these two of the current exercise only */
    char name[NAME_SIZE];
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
    return exercise->lesson.operations & 1U << operation;
}

static rsbg_status build(const struct trainer *trainer, const struct exercise *exercise,
                         struct bench *bench, rsbg_error *error)
{
    if (!bench->matrix)
        TRY(matrix_generate(&bench->matrix, &exercise->recipe, trainer->device->threads, error));
    rsbg_options options = *trainer->options;
    options.op = RSBG_NO_TRANS;
    options.vectors = includes(exercise, OPERATION_MANY) ? MANY_VECTORS : 1;
    options.updates = includes(exercise, OPERATION_UPDATE);
    const struct problem problem = {bench->matrix, &options, .device = trainer->device};
    return problem_build(&bench->engine, &problem, exercise->variant, 1, error);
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
    if (exercise->evictor) {
        struct rig rig = {bench->engine, *workload};
        TRY(rig_check(&rig, error));
        return measure_cold_work(timing, update ? time_updates : time_products, &rig,
                                 exercise->evictor, protocol.trials, error);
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
        gauge_await(&trainer->gauge, exercise->variant.threads);
        TRY(time_operation(&next, bench, operation, exercise, error));
        next.spread =
            fmax(next.spread, gauge_disturbance(&trainer->gauge, exercise->variant.threads));
        if (next.seconds < timing->seconds)
            *timing = next;
        noise->repeated += attempt;
        if (next.spread <= NOISY_SPREAD || noise->repeated > 4 + noise->samples / 4)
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
    double fill = engine_core(bench->engine)->fill, bytes = (double)engine_bytes(bench->engine);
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
                                    .variant = bench->name,
                                    .threads = exercise->variant.threads};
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
        result = raw_rate(bench, operation, timing, exercise->lesson.overhead);
        if (contention_is_high(&trainer->noise.contention))
            cache_forget(&trainer->journal, &entry);
        else
            cache_store(&trainer->journal, &entry, &result);
    }
    trainer->noise.samples++;
    trainer->noise.noisy += result.spread > NOISY_SPREAD;
    trainer->noise.spreads += result.spread;
    struct curve_key key = exercise->lesson.key;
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
    variant_name(bench->name, exercise->variant);
    rsbg_error cause;
    rsbg_status status = RSBG_OK;
    for (enum operation operation = 0; operation < OPERATION_COUNT && !status; operation++)
        if (includes(exercise, operation))
            status = take_sample(trainer, exercise, operation, bench, &cause);
    engine_destroy(bench->engine);
    bench->engine = NULL;
    if (status == RSBG_ERROR_NUMERIC || status == RSBG_ERROR_UNAVAILABLE ||
        status == RSBG_ERROR_LIMIT) {
        progress_warn(trainer->options, "left out a sample of %s: %s", bench->name, cause.message);
        return RSBG_OK;
    }
    return status ? FAIL(error, status, "training %s: %s", bench->name, cause.message) : RSBG_OK;
}

rsbg_status run_exercises(struct trainer *trainer, const char *stage,
                          const struct exercise *exercises, int64_t count, double deadline,
                          rsbg_error *error)
{
    struct bench bench = {0};
    rsbg_status status = RSBG_OK;
    double start = clock_seconds();
    for (int64_t i = 0; i < count && status == RSBG_OK && clock_seconds() < deadline; i++) {
        double done = (double)i / (double)count;
        double end = fmin(deadline, trainer->deadline);
        status = trainer_report(trainer, stage, start + done * (end - start), error);
        if (status != RSBG_OK)
            break;
        contention_watch(&trainer->noise.contention, trainer->device, trainer->options);
        status = run_exercise(trainer, &exercises[i], &bench, error);
    }
    bench_clear(&bench);
    return status;
}
