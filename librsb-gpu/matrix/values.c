#include "matrix/values.h"

#include "base/error.h"
#include "matrix/remote.h"
#include "matrix/rows.h"
#include "matrix/symmetry.h"
#include "matrix/typed.h"

#include <string.h>

enum { LOOK_AHEAD = 256 }; /* entries */

/* Between a matrix and an array of the caller's. */
struct transfer {
    const rsbg_matrix *matrix;
    void *to;
    const void *from;
};

static void for_entries(range_work *work, struct transfer transfer)
{
    int64_t count = pattern_entries(&transfer.matrix->pattern);
    team_loop(team_for(transfer.matrix->threads, count), count, work, &transfer);
}

static void copy_range(const void *context, int64_t begin, int64_t end)
{
    const struct transfer *transfer = context;
    int64_t size = (int64_t)type_size(transfer->matrix->type);
    memcpy((char *)transfer->to + begin * size, (const char *)transfer->from + begin * size,
           (size_t)((end - begin) * size));
}

/* Signs, rather than a branch, make the mirror images. */
TYPED void gather(rsbg_type type, const rsbg_matrix *matrix, struct assembly assembly,
                  const void *given, int64_t begin, int64_t end)
{
    const double complex signs = mirror_image(matrix->declared, complex_of(1, 1));
    const double real_sign[] = {1, creal(signs)}, imaginary_sign[] = {1, cimag(signs)};
    void *values = matrix->values;
    for (int64_t k = begin; k < end; k++) {
        if (k + LOOK_AHEAD < end && !assembly.first.array) {
            int64_t later = index_get(assembly.twin, k + LOOK_AHEAD);
            later = index_get(assembly.source, later ^ -(int64_t)(later < 0));
            __builtin_prefetch((const char *)given + later * (int64_t)type_size(type));
        }
        int64_t twin = index_get(assembly.twin, k), image = twin < 0;
        twin ^= -image;
        int64_t q = index_get(assembly.first, twin), stop = index_get(assembly.first, twin + 1);
        double complex sum = scalar_get(type, given, index_get(assembly.source, q));
        while (++q < stop)
            sum += scalar_get(type, given, index_get(assembly.source, q));
        scalar_set(type, values, k,
                   complex_of(creal(sum) * real_sign[image], cimag(sum) * imaginary_sign[image]));
    }
}

/* A single narrow map is the usual case, and gets a loop of its own. */
static void gather_range(const void *context, int64_t begin, int64_t end)
{
    const struct transfer *transfer = context;
    const rsbg_matrix *matrix = transfer->matrix;
    const void *given = transfer->from;
    struct assembly all = matrix->assembly;
    struct indices map = all.twin.array ? all.twin : all.source;
    if (all.first.array || (all.twin.array && all.source.array) || map.wide || !map.array)
        CALL_TYPED(gather, matrix->type, matrix, all, given, begin, end);
    else
        CALL_TYPED(gather, matrix->type, matrix, (struct assembly){.twin = {map.array, false}},
                   given, begin, end);
}

static void note_host_values(rsbg_matrix *matrix)
{
    if (!matrix->remote)
        return;
    matrix->remote->overtaken = true;
    matrix->remote->lacks_values = false;
}

rsbg_status matrix_set_values(rsbg_matrix *matrix, const void *values, rsbg_error *error)
{
    const struct assembly *assembly = &matrix->assembly;
    bool mapped = assembly->twin.array || assembly->first.array || assembly->source.array;
    TRY(matrix_fetch_pattern(matrix, error));
    if (matrix->borrows && !mapped)
        matrix_borrow_values(matrix, values);
    else {
        TRY(matrix_own_values(matrix, false, error));
        for_entries(mapped ? gather_range : copy_range,
                    (struct transfer){matrix, matrix->values, values});
    }
    note_host_values(matrix);
    if (!assembly->one_triangle || !matrix_diagonal_allows(matrix, matrix->declared))
        return matrix_settle_symmetry(matrix, error);
    matrix->symmetry = matrix->declared;
    return RSBG_OK;
}

/* left(i) right(j), with the factor of the larger index first: an entry and its image then round
 * alike, even where multiplications and additions fuse. */
TYPED double complex factor(rsbg_type type, const void *left, const void *right, int32_t row,
                            int32_t column)
{
    double complex pair[] = {left ? scalar_get(type, left, row) : 1,
                             right ? scalar_get(type, right, column) : 1};
    double complex product = times(type, pair[column > row], pair[column <= row]);
    return type_is_complex(type) && pair[0] == conj(pair[1]) ? creal(product) : product;
}

TYPED void scale_rows(rsbg_type type, const rsbg_matrix *matrix, const void *left,
                      const void *right, struct row_range rows)
{
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = rows.begin; row < rows.end; row++)
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++)
            scalar_set(type, matrix->values, k,
                       times(type, scalar_get(type, matrix->values, k),
                             factor(type, left, right, row, pattern->columns[k])));
}

struct scaling {
    const rsbg_matrix *matrix;
    const void *left, *right;
};

static void scale_share(const void *context, struct row_range rows)
{
    const struct scaling *s = context;
    CALL_TYPED(scale_rows, s->matrix->type, s->matrix, s->left, s->right, rows);
}

rsbg_status matrix_scale(rsbg_matrix *matrix, const void *left, const void *right,
                         rsbg_error *error)
{
    TRY(matrix_fetch(matrix, error));
    TRY(matrix_own_values(matrix, true, error));
    note_host_values(matrix);
    pattern_loop(&matrix->pattern, matrix->threads, scale_share,
                 &(struct scaling){matrix, left, right});
    return matrix_settle_symmetry(matrix, error);
}

static void copy_diagonal(const void *context, int64_t begin, int64_t end)
{
    const struct transfer *t = context;
    for (int32_t row = (int32_t)begin; row < end; row++)
        scalar_set(t->matrix->type, t->to, row, matrix_at(t->matrix, row, row));
}

void matrix_diagonal(const rsbg_matrix *matrix, void *diagonal)
{
    const struct pattern *pattern = &matrix->pattern;
    team_loop(team_of(pattern, matrix->threads), min64(pattern->rows, pattern->cols), copy_diagonal,
              &(struct transfer){matrix, .to = diagonal});
}

struct column_export {
    const int32_t *from;
    struct indices to;
    int base;
};

static void export_columns(const void *context, int64_t begin, int64_t end)
{
    const struct column_export columns = *(const struct column_export *)context;
    for (int64_t k = begin; k < end; k++)
        index_set(columns.to, k, columns.from[k] + columns.base);
}

void matrix_export(const rsbg_matrix *matrix, struct indices row_start, struct indices columns,
                   void *values, int base)
{
    const struct pattern *pattern = &matrix->pattern;
    int64_t entries = pattern_entries(pattern);
    for (int64_t row = 0; row_start.array && row <= pattern->rows; row++)
        index_set(row_start, row, pattern->row_start[row] + base);
    if (columns.array)
        team_loop(team_for(matrix->threads, entries), entries, export_columns,
                  &(struct column_export){pattern->columns, columns, base});
    if (values)
        for_entries(copy_range, (struct transfer){matrix, values, matrix->values});
}
