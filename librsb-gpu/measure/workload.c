/* Vector v of X is x times a weight of its own, so one reference product checks them all. */
#include "measure/timing.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/scalar.h"
#include "matrix/remote.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct workload {
    const rsbg_matrix *matrix;
    struct product product;
    bool upload, download;
    bool rounds;             /* values may have been stored as floats */
    int64_t inputs, outputs; /* the lengths of x and y */
    void *x, *y, *reference;
    double *magnitudes; /* |op(A)| times ones; within a factor of four, |op(A)| |x| */
};

static double weight(int64_t vector)
{
    return 1 - (double)(vector % 31) / 64;
}

static double size_of(double complex value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* From 1/2 to 1 in size, so that no entry of the matrix can go missing unnoticed. */
static double draw(uint64_t seed, int64_t index)
{
    double unit = random_unit(seed, (uint64_t)index);
    return unit < 0.5 ? unit - 1 : unit;
}

static void draw_x(const void *context, int64_t begin, int64_t end)
{
    const struct workload *workload = context;
    rsbg_type type = workload->matrix->type;
    int64_t vectors = workload->product.vectors;
    for (int64_t i = begin; i < end; i++) {
        double complex value = complex_of(draw(1, i), type_is_complex(type) ? draw(2, i) : 0);
        for (int64_t v = 0; v < vectors; v++)
            scalar_set(type, workload->x, i * vectors + v, weight(v) * value);
    }
}

TYPED void sum_row(rsbg_type type, const rsbg_matrix *matrix, int64_t row, double *sums)
{
    double sum = 0;
    int64_t begin = matrix->pattern.row_start[row], end = matrix->pattern.row_start[row + 1];
#pragma omp simd reduction(+ : sum)
    for (int64_t k = begin; k < end; k++)
        sum += size_of(scalar_get(type, matrix->values, k));
    sums[row] = sum;
}

TYPED void sum_columns(rsbg_type type, const rsbg_matrix *matrix, double *sums)
{
    memset(sums, 0, (size_t)matrix->pattern.cols * sizeof *sums);
    for (int64_t k = 0, entries = pattern_entries(&matrix->pattern); k < entries; k++)
        sums[matrix->pattern.columns[k]] += size_of(scalar_get(type, matrix->values, k));
}

static void sum_rows(const void *context, struct row_range rows)
{
    const struct workload *workload = context;
    for (int32_t row = rows.begin; row < rows.end; row++)
        CALL_TYPED(sum_row, workload->matrix->type, workload->matrix, row, workload->magnitudes);
}

static void sum_magnitudes(struct workload *workload)
{
    const rsbg_matrix *matrix = workload->matrix;
    if (workload->product.op == RSBG_NO_TRANS)
        pattern_loop(&matrix->pattern, matrix->threads, sum_rows, workload);
    else
        CALL_TYPED(sum_columns, matrix->type, matrix, workload->magnitudes);
}

static rsbg_status prepare(struct workload *workload, const rsbg_options *options,
                           rsbg_error *error)
{
    int64_t vectors = max64(1, options->vectors);
    size_t size = type_size(workload->matrix->type);
    workload->x = allocate(workload->inputs * vectors, size);
    workload->y = allocate(workload->outputs * vectors, size);
    workload->reference = allocate(workload->outputs, size);
    workload->magnitudes = allocate(workload->outputs, sizeof(double));
    if (!workload->x || !workload->y || !workload->reference || !workload->magnitudes)
        return OUT_OF_MEMORY(error, "the vectors of a measurement");

    struct product product = product_of(options->op, workload->x, workload->y);
    product.vectors = vectors;
    product.order = vectors > 1 ? RSBG_ROW_MAJOR : RSBG_COL_MAJOR;
    product.ldx = vectors > 1 ? vectors : workload->inputs;
    product.ldy = vectors > 1 ? vectors : workload->outputs;
    workload->product = product;
    team_loop(team_for(workload->matrix->threads, workload->inputs), workload->inputs, draw_x,
              workload);
    sum_magnitudes(workload);

    product.vectors = product.ldy = 1;
    product.y = workload->reference;
    return matrix_reference_product(workload->matrix, &product, error);
}

rsbg_status workload_create(struct workload **out, const rsbg_matrix *matrix,
                            const rsbg_options *options, rsbg_error *error)
{
    *out = NULL;
    TRY(matrix_fetch(matrix, error));
    struct workload *workload = *out = allocate(1, sizeof *workload);
    if (!workload)
        return OUT_OF_MEMORY(error, "a measurement");
    bool plain = options->op == RSBG_NO_TRANS;
    *workload = (struct workload){.matrix = matrix,
                                  .upload = options->host_vectors || options->time_upload,
                                  .download = options->host_vectors || options->time_download,
                                  .rounds = options->rounds,
                                  .inputs = plain ? matrix->pattern.cols : matrix->pattern.rows,
                                  .outputs = plain ? matrix->pattern.rows : matrix->pattern.cols};
    rsbg_status status = prepare(workload, options, error);
    if (status != RSBG_OK) {
        workload_destroy(workload);
        *out = NULL;
    }
    return status;
}

void workload_destroy(struct workload *workload)
{
    if (!workload)
        return;
    free(workload->x);
    free(workload->y);
    free(workload->reference);
    free(workload->magnitudes);
    free(workload);
}

/* In any order of summation, the rounding errors of n terms add up to about sqrt(n) epsilon times
 * the sum of their sizes. A sum that may overflow, or holds an Inf or a NaN, cannot be judged. */
static bool is_right(const struct workload *workload, int64_t index, double root_of_terms)
{
    rsbg_type type = workload->matrix->type;
    bool single = type_is_single(type);
    double magnitude = workload->magnitudes[index];
    if (!(magnitude < (single ? FLT_MAX : DBL_MAX) / 4))
        return true;
    double tolerance = (16 + 2 * root_of_terms) * (single ? FLT_EPSILON * magnitude + FLT_MIN
                                                          : DBL_EPSILON * magnitude + DBL_MIN) +
                       (workload->rounds ? 4 * FLT_EPSILON * magnitude : 0);
    double complex expected = scalar_get(type, workload->reference, index);
    for (int64_t v = 0, vectors = workload->product.vectors; v < vectors; v++) {
        double complex found = scalar_get(type, workload->y, index * vectors + v);
        if (!(size_of(found - weight(v) * expected) <= tolerance))
            return false;
    }
    return true;
}

static uint64_t count_wrong(const void *context, int64_t begin, int64_t end)
{
    const struct workload *workload = context;
    double root_of_terms = sqrt((double)workload->inputs);
    uint64_t wrong = 0;
    for (int64_t index = begin; index < end; index++)
        wrong += !is_right(workload, index, root_of_terms);
    return wrong;
}

rsbg_status rig_check(const struct rig *rig, rsbg_error *error)
{
    const struct workload *workload = rig->workload;
    int64_t length = workload->outputs;
    size_t bytes = (size_t)(length * workload->product.vectors) * type_size(workload->matrix->type);
    memset(workload->y, 0xff, bytes); /* NaN in every type */
    double seconds;
    TRY(engine_time(rig->engine, &workload->product, 1, workload->upload, workload->download,
                    &seconds, error));
    uint64_t wrong =
        team_sum(team_for(workload->matrix->threads, length), length, count_wrong, workload);
    if (wrong)
        return FAIL(error, RSBG_ERROR_NUMERIC, "its result is wrong in %lld of %lld rows",
                    (long long)wrong, (long long)length);
    return RSBG_OK;
}

rsbg_status time_products(void *context, int64_t calls, double *seconds, rsbg_error *error)
{
    const struct rig *rig = context;
    const struct workload *workload = rig->workload;
    return engine_time(rig->engine, &workload->product, calls, workload->upload, workload->download,
                       seconds, error);
}

rsbg_status time_updates(void *context, int64_t calls, double *seconds, rsbg_error *error)
{
    const struct rig *rig = context;
    const struct view view = view_of(rig->workload->matrix, rig->workload->matrix->threads);
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        TRY(engine_update(rig->engine, &view, error));
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

rsbg_status measure_product(struct timing *timing, struct engine *engine, struct workload *workload,
                            struct protocol protocol, rsbg_error *error)
{
    struct rig rig = {engine, workload};
    TRY(rig_check(&rig, error));
    return measure_work(timing, time_products, &rig, protocol, error);
}
