#include "measure/solve.h"

#include "base/clock.h"
#include "base/error.h"
#include "matrix/rows.h"
#include "solve/triangle.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

struct trial {
    rsbg_triangle *triangle;
    struct product system;
};

static double solution_at(int64_t row)
{
    return 1 + (double)(row % 7) / 8;
}

struct posing {
    const rsbg_matrix *matrix;
    void *b;
    int vectors;
};

static void pose_rows(const void *context, struct row_range rows)
{
    const struct posing *posing = context;
    const rsbg_matrix *matrix = posing->matrix;
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double value = 0.5 / (double)(1 + pattern_row_length(pattern, row)), sum = solution_at(row);
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            scalar_set(matrix->type, matrix->values, k, value);
            sum += pattern->columns[k] < row ? value * solution_at(pattern->columns[k]) : 0;
        }
        for (int v = 0; v < posing->vectors; v++)
            scalar_set(matrix->type, posing->b, (int64_t)row * posing->vectors + v, sum);
    }
}

/* Values that the diagonal dominates, and the right-hand sides that they give. */
static void pose(rsbg_matrix *matrix, void *b, int vectors)
{
    pattern_loop(&matrix->pattern, matrix->threads, pose_rows,
                 &(struct posing){matrix, b, vectors});
}

static rsbg_status time_solves(void *context, int64_t calls, double *seconds,
                               __attribute__((unused)) rsbg_error *error)
{
    struct trial *trial = context;
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        triangle_solve(trial->triangle, &trial->system);
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

static rsbg_status check(const struct trial *trial, rsbg_error *error)
{
    rsbg_type type = trial->triangle->type;
    double tolerance = type_is_single(type) ? 1e-4 : 1e-12;
    for (int64_t row = 0, k = 0; row < trial->triangle->rows; row++) {
        for (int64_t v = 0; v < trial->system.vectors; v++, k++) {
            double complex x = scalar_get(type, trial->system.y, k);
            if (!(fabs(creal(x) - solution_at(row)) + fabs(cimag(x)) < tolerance))
                return FAIL(error, RSBG_ERROR_NUMERIC, "a triangular solve gave a wrong result");
        }
    }
    return RSBG_OK;
}

/* A timing that ends on a disturbed core gets a second chance. */
static rsbg_status run(struct solve_timing *result, struct trial *trial, const rsbg_matrix *matrix,
                       struct gauge *gauge, rsbg_error *error)
{
    const struct triangle_form form = {.unit_diagonal = true, .plain_only = true};
    TRY(triangle_create(&trial->triangle, matrix, form, matrix->threads, error));
    result->entries = pattern_entries(&trial->triangle->plain.rows);
    result->span = trial->triangle->plain.schedule.span;
    result->timing.seconds = INFINITY;
    for (int attempt = 0; attempt < 2; attempt++) {
        struct timing next;
        gauge_await(gauge, matrix->threads);
        TRY(measure_work(&next, time_solves, trial, (struct protocol){5, 0.4e-3}, error));
        if (next.seconds < result->timing.seconds)
            result->timing = next;
        if (gauge_disturbance(gauge, matrix->threads) == 0)
            break;
    }
    return check(trial, error);
}

rsbg_status measure_solve(struct solve_timing *result, rsbg_matrix *matrix, int vectors,
                          struct gauge *gauge, rsbg_error *error)
{
    int64_t count = (int64_t)matrix->pattern.rows * vectors,
            size = (int64_t)type_size(matrix->type);
    char *b = allocate(2 * count, (size_t)size);
    if (!b)
        return OUT_OF_MEMORY(error, "vectors");
    pose(matrix, b, vectors);
    struct trial trial = {.system = {.x = b,
                                     .y = b + count * size,
                                     .vectors = vectors,
                                     .order = RSBG_ROW_MAJOR,
                                     .ldx = vectors,
                                     .ldy = vectors}};
    rsbg_status status = run(result, &trial, matrix, gauge, error);
    triangle_destroy(trial.triangle);
    free(b);
    return status;
}
