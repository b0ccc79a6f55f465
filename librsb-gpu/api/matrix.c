/* What can be asked of a matrix, and done to it. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/record.h"
#include "features/disorder.h"
#include "gpu/remote.h"
#include "io/file.h"
#include "matrix/describe.h"
#include "matrix/remote.h"
#include "matrix/values.h"

#include <inttypes.h>

rsbg_type rsbg_matrix_type(const rsbg_matrix *matrix)
{
    return matrix ? matrix->type : RSBG_DOUBLE;
}

int64_t rsbg_matrix_rows(const rsbg_matrix *matrix)
{
    return matrix ? matrix->pattern.rows : 0;
}

int64_t rsbg_matrix_cols(const rsbg_matrix *matrix)
{
    return matrix ? matrix->pattern.cols : 0;
}

int64_t rsbg_matrix_entries(const rsbg_matrix *matrix)
{
    return matrix ? pattern_entries(&matrix->pattern) : 0;
}

rsbg_status rsbg_matrix_describe(rsbg_record **out, const rsbg_matrix *matrix, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    TRY(matrix_fetch(matrix, error));
    rsbg_record *root = record_create();
    matrix_describe(root, matrix);
    return record_finish(out, root, error);
}

rsbg_status rsbg_matrix_write(const rsbg_matrix *matrix, const char *path, rsbg_error *error)
{
    REQUIRE(matrix, error);
    REQUIRE(path, error);
    TRY(matrix_fetch(matrix, error));
    return market_write(matrix, path, error);
}

rsbg_status rsbg_matrix_set_values(rsbg_matrix *matrix, const void *values, rsbg_error *error)
{
    REQUIRE(matrix, error);
    if (rsbg_matrix_entries(matrix) == 0)
        return RSBG_OK;
    REQUIRE(values, error);
    return matrix_set_values(matrix, values, error);
}

rsbg_status rsbg_matrix_set_device_values(rsbg_matrix *matrix, const void *values, void *stream,
                                          rsbg_error *error)
{
    REQUIRE(matrix, error);
    if (!matrix->remote)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "only a matrix from rsbg_matrix_from_device_csr takes values on a GPU");
    if (rsbg_matrix_entries(matrix) == 0)
        return RSBG_OK;
    REQUIRE(values, error);
    return gpu_set_values(matrix, values, stream, error);
}

rsbg_status rsbg_matrix_scale(rsbg_matrix *matrix, const void *left, const void *right,
                              rsbg_error *error)
{
    REQUIRE(matrix, error);
    return matrix_scale(matrix, left, right, error);
}

rsbg_status rsbg_matrix_diagonal(const rsbg_matrix *matrix, void *diagonal, rsbg_error *error)
{
    REQUIRE(matrix, error);
    if (min64(matrix->pattern.rows, matrix->pattern.cols) == 0)
        return RSBG_OK;
    REQUIRE(diagonal, error);
    TRY(matrix_fetch(matrix, error));
    matrix_diagonal(matrix, diagonal);
    return RSBG_OK;
}

rsbg_status rsbg_matrix_norm(const rsbg_matrix *matrix, rsbg_norm which, double *norm,
                             rsbg_error *error)
{
    REQUIRE(matrix, error);
    REQUIRE(norm, error);
    if ((unsigned)which > RSBG_NORM_FROBENIUS)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "there is no norm %d", (int)which);
    TRY(matrix_fetch(matrix, error));
    return matrix_norm(matrix, which, norm, error);
}

static rsbg_status check_index_flags(unsigned flags, const char *what, rsbg_error *error)
{
    return flags & ~(unsigned)(RSBG_ONE_BASED | RSBG_INDEX_64)
               ? FAIL(error, RSBG_ERROR_ARGUMENT,
                      "%s takes no flags but RSBG_ONE_BASED and RSBG_INDEX_64", what)
               : RSBG_OK;
}

rsbg_status rsbg_matrix_export(const rsbg_matrix *matrix, void *row_start, void *columns,
                               void *values, unsigned flags, rsbg_error *error)
{
    REQUIRE(matrix, error);
    TRY(check_index_flags(flags, "an export", error));
    bool wide = flags & RSBG_INDEX_64;
    int base = flags & RSBG_ONE_BASED ? 1 : 0;
    if (row_start && !wide && rsbg_matrix_entries(matrix) + base > INT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "%" PRId64
                    " entries are past the limit of 32-bit row starts; use RSBG_INDEX_64",
                    rsbg_matrix_entries(matrix));
    TRY(matrix_fetch(matrix, error));
    matrix_export(matrix, (struct indices){row_start, wide}, (struct indices){columns, wide},
                  values, base);
    return RSBG_OK;
}

rsbg_status rsbg_matrix_ordering(const rsbg_matrix *matrix, void *order, unsigned flags,
                                 rsbg_error *error)
{
    REQUIRE(matrix, error);
    TRY(check_index_flags(flags, "an ordering", error));
    const struct view view = view_of(matrix, matrix->threads);
    const uint32_t *found;
    if (view.pattern.rows != view.pattern.cols)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "only a square matrix has an ordering, and this one is %d by %d",
                    view.pattern.rows, view.pattern.cols);
    if (view.pattern.rows == 0)
        return RSBG_OK;
    REQUIRE(order, error);
    TRY(ordering_of(&found, &view, error));
    for (int32_t row = 0; row < view.pattern.rows; row++)
        index_set((struct indices){order, flags & RSBG_INDEX_64}, row,
                  (int64_t)found[row] + !!(flags & RSBG_ONE_BASED));
    return RSBG_OK;
}

void rsbg_matrix_free(rsbg_matrix *matrix)
{
    matrix_destroy(matrix);
}
