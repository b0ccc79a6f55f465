#include "train/bench.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/scalar.h"
#include "matrix/rows.h"

uint64_t recipe_hash(const struct recipe *recipe)
{
    const double fields[] = {recipe->graph, recipe->type,       recipe->symmetry, recipe->rows,
                             recipe->cols,  recipe->degree,     recipe->reach,    recipe->r,
                             recipe->c,     recipe->eliminated, recipe->integers};
    return hash_bytes(fields, sizeof fields, recipe->seed);
}

void bench_clear(struct bench *bench)
{
    workload_destroy(bench->plain);
    workload_destroy(bench->transposed);
    workload_destroy(bench->many);
    matrix_destroy(bench->matrix);
    *bench = (struct bench){0};
}

static struct workload **workload_for(struct bench *bench, enum operation operation)
{
    return operation == OPERATION_TRANSPOSED ? &bench->transposed
           : operation == OPERATION_MANY     ? &bench->many
                                             : &bench->plain;
}

struct rig bench_rig(struct bench *bench, struct engine *engine, enum operation operation)
{
    return (struct rig){engine, *workload_for(bench, operation)};
}

static rsbg_status check(struct bench *bench, struct engine *engine, enum operation operation,
                         rsbg_error *error)
{
    const rsbg_options options = {.op = operation == OPERATION_TRANSPOSED ? RSBG_TRANS
                                                                          : RSBG_NO_TRANS,
                                  .vectors = operation == OPERATION_MANY ? MANY_VECTORS : 1};
    if (!*workload_for(bench, operation))
        TRY(workload_create(workload_for(bench, operation), bench->matrix, &options, error));
    struct rig rig = bench_rig(bench, engine, operation);
    double seconds;
    if (operation == OPERATION_UPDATE)
        TRY(time_updates(&rig, 1, &seconds, error));
    return rig_check(&rig, error);
}

rsbg_status bench_build(struct engine **out, struct bench *bench, const struct exercise *exercise,
                        unsigned operations, const struct trainer *trainer, rsbg_error *error)
{
    if (!bench->matrix)
        TRY(matrix_generate(&bench->matrix, &exercise->recipe, trainer->device->threads, error));
    rsbg_options options = *trainer->options;
    options.op = RSBG_NO_TRANS;
    options.vectors = includes(exercise->lesson.operations, OPERATION_MANY) ? MANY_VECTORS : 1;
    options.updates = includes(exercise->lesson.operations, OPERATION_UPDATE);
    const struct problem problem = {bench->matrix, &options, .device = trainer->device};
    TRY(problem_build(out, &problem, exercise->variant, 1, error));
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        if (includes(operations, operation))
            TRY(check(bench, *out, operation, error));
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

struct measurement bench_raw_rate(const struct bench *bench, const struct engine *engine,
                                  enum operation operation, struct timing timing, double overhead)
{
    const rsbg_matrix *matrix = bench->matrix;
    int64_t entries = pattern_entries(&matrix->pattern);
    int64_t stored = operation == OPERATION_SYMMETRIC
                         ? (int64_t)pattern_sum(&matrix->pattern, matrix->threads,
                                                count_below_diagonal, &matrix->pattern)
                         : entries;
    double fill = engine_core(engine)->fill, bytes = (double)engine_bytes(engine);
    double flops = (double)entries * type_flops(matrix->type) *
                   (operation == OPERATION_MANY ? MANY_VECTORS : 1);
    double seconds = timing.fastest - overhead;
    return (struct measurement){.seconds = timing.fastest,
                                .spread = timing.lead,
                                .trials = timing.trials,
                                .mflops =
                                    seconds > overhead / 10 ? 1e-6 * flops * fill / seconds : 0,
                                .fill = fill,
                                .bytes = bytes,
                                .width = fill * (double)stored / matrix->pattern.rows};
}
