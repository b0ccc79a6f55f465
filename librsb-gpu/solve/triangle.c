#include "solve/triangle.h"

#include "base/error.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <math.h>
#include <stdlib.h>

struct half {
    const struct pattern *pattern;
    bool upper;
    struct indices source;
};

static int64_t write_dependencies(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct half *half = context;
    const struct pattern *pattern = half->pattern;
    int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
    if (half->upper)
        begin = first_column_from(pattern->columns, begin, end, row + 1);
    else
        end = first_column_from(pattern->columns, begin, end, row);
    for (int64_t k = begin; columns && k < end; k++) {
        columns[at + k - begin] = pattern->columns[k];
        index_set(half->source, at + k - begin, k);
    }
    return at + end - begin;
}

/* Entry k of the graph is entry source[k] of `pattern`. `source` may be NULL, and is the caller's
 * to free. */
static rsbg_status dependencies_of(struct dependencies *graph, struct indices *source,
                                   const struct pattern *pattern, bool upper, int threads,
                                   rsbg_error *error)
{
    *graph = (struct dependencies){.backward = upper};
    if (source && !indices_allocate(source, pattern_entries(pattern), pattern_entries(pattern)))
        return OUT_OF_MEMORY(error, "a triangle");
    struct half half = {pattern, upper, source ? *source : (struct indices){0}};
    return pattern_from_rows(&graph->pattern, pattern->rows, pattern->rows, write_dependencies,
                             &half, threads, error);
}

rsbg_status triangle_dependencies(struct dependencies *graph, const struct pattern *pattern,
                                  bool upper, bool transposed, int threads, rsbg_error *error)
{
    TRY(dependencies_of(graph, NULL, pattern, upper, threads, error));
    if (!transposed)
        return RSBG_OK;
    struct pattern plain = graph->pattern;
    graph->backward = !upper;
    rsbg_status status = pattern_transpose(&graph->pattern, NULL, &plain, threads, error);
    pattern_destroy(&plain);
    return status;
}

static bool is_finite(double complex number)
{
    return isfinite(creal(number)) && isfinite(cimag(number));
}

static bool is_inverted(const rsbg_triangle *triangle, int32_t row)
{
    return is_finite(scalar_get(triangle->type, triangle->reciprocals, row));
}

struct inversion {
    const rsbg_triangle *triangle;
    const rsbg_matrix *matrix;
};

/* Returns how many have no reciprocal. */
static uint64_t invert_range(const void *context, int64_t begin, int64_t end)
{
    const struct inversion *inversion = context;
    const rsbg_triangle *triangle = inversion->triangle;
    uint64_t failed = 0;
    for (int32_t row = (int32_t)begin; row < end; row++) {
        double complex pivot = triangle->unit_diagonal ? 1 : matrix_at(inversion->matrix, row, row);
        scalar_set(triangle->type, triangle->reciprocals, row,
                   cimag(pivot) == 0 ? 1 / creal(pivot) : 1 / pivot);
        failed += !is_inverted(triangle, row);
    }
    return failed;
}

static rsbg_status invert_pivots(rsbg_triangle *triangle, const rsbg_matrix *matrix,
                                 rsbg_error *error)
{
    if (!team_sum(team_for(triangle->threads, triangle->rows), triangle->rows, invert_range,
                  &(struct inversion){triangle, matrix}))
        return RSBG_OK;
    int32_t bad = 0;
    while (is_inverted(triangle, bad))
        bad++;
    double complex pivot = matrix_at(matrix, bad, bad);
    return FAIL(error, RSBG_ERROR_NUMERIC, "%s in row %d, counted from 0 (row %d, counted from 1)",
                pivot == 0         ? "zero pivot"
                : is_finite(pivot) ? "pivot too small to invert"
                                   : "pivot that is not a number",
                bad, bad + 1);
}

static void fill_sweeps(rsbg_triangle *triangle, const rsbg_matrix *matrix)
{
    sweep_set_values(&triangle->plain, matrix, triangle->reciprocals, triangle->threads);
    if (!triangle->plain_only)
        sweep_set_values(&triangle->transposed, matrix, triangle->reciprocals, triangle->threads);
}

static rsbg_status create_transposed(rsbg_triangle *triangle, const struct dependencies *graph,
                                     struct indices source, const rsbg_matrix *matrix,
                                     rsbg_error *error)
{
    struct dependencies transposed = {.backward = !graph->backward};
    struct indices origin = {.wide = source.wide};
    int64_t entries = pattern_entries(&graph->pattern);
    rsbg_status status = pattern_from_coordinates(&transposed.pattern, &origin,
                                                  coordinates_of_transpose(&graph->pattern),
                                                  triangle->threads, error);
    if (status == RSBG_OK) {
        indices_follow(origin, entries, source, triangle->threads);
        status = sweep_create(&triangle->transposed, &transposed, origin, matrix, triangle->threads,
                              error);
    }
    pattern_destroy(&transposed.pattern);
    free(origin.array);
    return status;
}

static rsbg_status build(rsbg_triangle *triangle, const rsbg_matrix *matrix,
                         struct triangle_form form, rsbg_error *error)
{
    triangle->reciprocals = allocate(triangle->rows, type_size(triangle->type));
    if (!triangle->reciprocals)
        return OUT_OF_MEMORY(error, "a triangle's pivots");
    TRY(invert_pivots(triangle, matrix, error));
    struct dependencies graph;
    struct indices source = {0};
    rsbg_status status =
        dependencies_of(&graph, &source, &matrix->pattern, form.upper, triangle->threads, error);
    if (status == RSBG_OK)
        status = sweep_create(&triangle->plain, &graph, source, matrix, triangle->threads, error);
    if (status == RSBG_OK && !form.plain_only)
        status = create_transposed(triangle, &graph, source, matrix, error);
    pattern_destroy(&graph.pattern);
    free(source.array);
    return status;
}

rsbg_status triangle_create(rsbg_triangle **out, const rsbg_matrix *matrix,
                            struct triangle_form form, int threads, rsbg_error *error)
{
    *out = NULL;
    rsbg_triangle *triangle = allocate(1, sizeof *triangle);
    if (!triangle)
        return OUT_OF_MEMORY(error, "a triangle");
    *triangle = (rsbg_triangle){.type = matrix->type,
                                .rows = matrix->pattern.rows,
                                .pattern_hash = matrix_hash(matrix),
                                .unit_diagonal = form.unit_diagonal,
                                .plain_only = form.plain_only,
                                .threads = threads};
    rsbg_status status = build(triangle, matrix, form, error);
    if (status != RSBG_OK) {
        triangle_destroy(triangle);
        return status;
    }
    fill_sweeps(triangle, matrix);
    *out = triangle;
    return RSBG_OK;
}

rsbg_status triangle_update(rsbg_triangle *triangle, const rsbg_matrix *matrix, rsbg_error *error)
{
    TRY(invert_pivots(triangle, matrix, error));
    fill_sweeps(triangle, matrix);
    return RSBG_OK;
}

void triangle_destroy(rsbg_triangle *triangle)
{
    if (!triangle)
        return;
    sweep_destroy(&triangle->plain);
    sweep_destroy(&triangle->transposed);
    free(triangle->reciprocals);
    free(triangle);
}
