#include "solve/triangle.h"

#include "api/devices.h"
#include "api/vectors.h"
#include "api/warnings.h"
#include "base/error.h"
#include "machine/machine.h"
#include "matrix/remote.h"
#include "plan/solve.h"

static rsbg_status check_triangle(const rsbg_matrix *matrix, unsigned flags, rsbg_error *error)
{
    if (flags & ~(unsigned)(RSBG_UPPER | RSBG_UNIT_DIAGONAL | RSBG_PLAIN_ONLY))
        return FAIL(
            error, RSBG_ERROR_ARGUMENT,
            "a triangle takes no flags but RSBG_UPPER, RSBG_UNIT_DIAGONAL and RSBG_PLAIN_ONLY");
    if (matrix->pattern.rows != matrix->pattern.cols)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a solve needs a square matrix, not %d by %d",
                    matrix->pattern.rows, matrix->pattern.cols);
    return matrix_fetch(matrix, error);
}

rsbg_status rsbg_triangle_predict(rsbg_record **out, const rsbg_matrix *matrix, unsigned flags,
                                  const rsbg_profile *profile, const rsbg_options *options,
                                  rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    TRY(check_triangle(matrix, flags, error));
    options = options_or_defaults(options);
    warn_before_predicting(matrix, profile, options);
    struct site site;
    TRY(site_open(&site, "cpu", all_devices(false), profile, options, error));
    return predict_solve(out, matrix, flags & RSBG_UPPER, &site, options, error);
}

rsbg_status rsbg_triangle_create(rsbg_triangle **out, const rsbg_matrix *matrix, unsigned flags,
                                 const rsbg_options *options, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    TRY(check_triangle(matrix, flags, error));
    warn_of_other_types(matrix, options_or_defaults(options));
    struct triangle_form form = {.upper = flags & RSBG_UPPER,
                                 .unit_diagonal = flags & RSBG_UNIT_DIAGONAL,
                                 .plain_only = flags & RSBG_PLAIN_ONLY};
    return triangle_create(out, matrix, form, machine_threads(options_or_defaults(options)), error);
}

rsbg_status rsbg_triangle_update(rsbg_triangle *triangle, const rsbg_matrix *matrix,
                                 rsbg_error *error)
{
    REQUIRE(triangle, error);
    REQUIRE(matrix, error);
    if (matrix->type != triangle->type)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the triangle is %s, but the matrix is %s",
                    type_names[triangle->type], type_names[matrix->type]);
    TRY(matrix_fetch(matrix, error));
    if (matrix->pattern.rows != triangle->rows || matrix_hash(matrix) != triangle->pattern_hash)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix's pattern is not the one that the triangle was made from");
    return triangle_update(triangle, matrix, error);
}

void rsbg_triangle_free(rsbg_triangle *triangle)
{
    triangle_destroy(triangle);
}

rsbg_status rsbg_spsm(rsbg_triangle *triangle, rsbg_transpose op, rsbg_order order, int64_t vectors,
                      const void *b, int64_t ldb, void *x, int64_t ldx, rsbg_error *error)
{
    REQUIRE(triangle, error);
    struct product system = {
        .op = op, .x = b, .y = x, .vectors = vectors, .order = order, .ldx = ldb, .ldy = ldx};
    size_t size = type_size(triangle->type);
    TRY(check_form(&system, error));
    if (triangle->plain_only && op_transposes(op))
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the triangle was made for plain solves only, and has no transpose");
    TRY(check_vectors("b", b, triangle->rows, ldb, &system, size, error));
    TRY(check_vectors("x", x, triangle->rows, ldx, &system, size, error));
    if (!vectors || !triangle->rows)
        return RSBG_OK;
    if (b == x && ldb != ldx && (vectors > 1 || order == RSBG_ROW_MAJOR))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "x is b, so ldx must be ldb");
    triangle_solve(triangle, &system);
    return RSBG_OK;
}

rsbg_status rsbg_spsv(rsbg_triangle *triangle, rsbg_transpose op, const void *b, void *x,
                      rsbg_error *error)
{
    REQUIRE(triangle, error);
    return rsbg_spsm(triangle, op, RSBG_COL_MAJOR, 1, b, triangle->rows, x, triangle->rows, error);
}
