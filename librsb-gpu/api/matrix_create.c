/* The ways to make a matrix. */
#include "api/warnings.h"
#include "base/error.h"
#include "gpu/remote.h"
#include "io/file.h"
#include "io/recipe.h"
#include "machine/machine.h"
#include "matrix/import.h"

#include <inttypes.h>

rsbg_status rsbg_matrix_read(rsbg_matrix **out, const char *path, const rsbg_options *options,
                             rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(path, error);
    options = options_or_defaults(options);
    TRY(matrix_read(out, path, options, machine_threads(options), error));
    warn_of_other_types(*out, options);
    return RSBG_OK;
}

static rsbg_status check_sizes(int64_t rows, int64_t cols, rsbg_error *error)
{
    if (rows < 0 || cols < 0)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a matrix cannot be %" PRId64 " by %" PRId64, rows,
                    cols);
    if (rows > INT32_MAX || cols > INT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "%" PRId64 " by %" PRId64 " is past the limit of %d rows and columns", rows,
                    cols, INT32_MAX);
    return RSBG_OK;
}

static rsbg_status symmetry_of_flags(enum symmetry *symmetry, unsigned flags, rsbg_error *error)
{
    switch (flags & ~(unsigned)(RSBG_ONE_BASED | RSBG_INDEX_64 | RSBG_BORROW)) {
    case 0:
        *symmetry = SYMMETRY_GENERAL;
        return RSBG_OK;
    case RSBG_SYMMETRIC:
        *symmetry = SYMMETRY_SYMMETRIC;
        return RSBG_OK;
    case RSBG_HERMITIAN:
        *symmetry = SYMMETRY_HERMITIAN;
        return RSBG_OK;
    case RSBG_SKEW:
        *symmetry = SYMMETRY_SKEW;
        return RSBG_OK;
    default:
        return FAIL(
            error, RSBG_ERROR_ARGUMENT,
            "a matrix takes the flags RSBG_ONE_BASED, RSBG_INDEX_64, RSBG_BORROW and one of "
            "RSBG_SYMMETRIC, RSBG_HERMITIAN and RSBG_SKEW, which %#x is not",
            flags);
    }
}

static rsbg_status check_arrays(const struct arrays *arrays, rsbg_error *error)
{
    if ((unsigned)arrays->type >= TYPE_COUNT)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "there is no type %d", (int)arrays->type);
    if ((unsigned)arrays->format > RSBG_CSC)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "there is no format %d", (int)arrays->format);
    if (arrays->entries < 0 || arrays->entries > INT64_MAX / 64)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a matrix cannot have %" PRId64 " entries",
                    arrays->entries);
    const char *missing =
        !arrays->row_indices && (arrays->entries || arrays->format == RSBG_CSR)   ? "row indices"
        : !arrays->col_indices && (arrays->entries || arrays->format == RSBG_CSC) ? "column indices"
        : !arrays->values && arrays->entries                                      ? "values"
                                                                                  : NULL;
    return missing ? FAIL(error, RSBG_ERROR_ARGUMENT, "the array of %s is NULL", missing) : RSBG_OK;
}

/* Given their format, type and pointers. */
static rsbg_status complete_arrays(struct arrays *arrays, int64_t rows, int64_t cols,
                                   unsigned flags, rsbg_error *error)
{
    TRY(check_sizes(rows, cols, error));
    arrays->rows = (int32_t)rows;
    arrays->cols = (int32_t)cols;
    arrays->wide = flags & RSBG_INDEX_64;
    arrays->base = flags & RSBG_ONE_BASED ? 1 : 0;
    arrays->lent = flags & RSBG_BORROW;
    TRY(symmetry_of_flags(&arrays->symmetry, flags, error));
    return check_arrays(arrays, error);
}

rsbg_status rsbg_matrix_from_arrays(rsbg_matrix **out, rsbg_format format, rsbg_type type,
                                    int64_t rows, int64_t cols, int64_t entries,
                                    const void *row_indices, const void *col_indices,
                                    const void *values, unsigned flags, const rsbg_options *options,
                                    rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    struct arrays arrays = {format, type, .entries = entries, row_indices, col_indices, values};
    TRY(complete_arrays(&arrays, rows, cols, flags, error));
    options = options_or_defaults(options);
    TRY(matrix_import(out, &arrays, machine_threads(options), error));
    warn_of_other_types(*out, options);
    return RSBG_OK;
}

rsbg_status rsbg_matrix_from_device_csr(rsbg_matrix **out, rsbg_type type, int64_t rows,
                                        int64_t cols, int64_t entries, const void *row_start,
                                        const void *columns, const void *values, unsigned flags,
                                        void *stream, const rsbg_options *options,
                                        rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    struct arrays arrays = {RSBG_CSR, type, .entries = entries, row_start, columns, values};
    TRY(complete_arrays(&arrays, rows, cols, flags, error));
    options = options_or_defaults(options);
    TRY(gpu_import(out, &arrays, stream, options, error));
    warn_of_other_types(*out, options);
    return RSBG_OK;
}

rsbg_status rsbg_matrix_from_csr(rsbg_matrix **out, rsbg_type type, int64_t rows, int64_t cols,
                                 const int32_t *row_start, const int32_t *columns,
                                 const void *values, unsigned flags, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    TRY(check_sizes(rows, cols, error));
    REQUIRE(row_start, error);
    if (flags & RSBG_INDEX_64)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "RSBG_INDEX_64 is for rsbg_matrix_from_arrays");
    int64_t entries = (int64_t)row_start[rows] - (flags & RSBG_ONE_BASED ? 1 : 0);
    return rsbg_matrix_from_arrays(out, RSBG_CSR, type, rows, cols, entries, row_start, columns,
                                   values, flags, NULL, error);
}

rsbg_status rsbg_matrix_generate(rsbg_matrix **out, const char *recipe, const rsbg_options *options,
                                 rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(recipe, error);
    options = options_or_defaults(options);
    struct recipe parsed;
    struct machine machine;
    TRY(recipe_parse(&parsed, recipe, options->types, error));
    TRY(machine_detect(&machine, error));
    if (2 * recipe_bytes(&parsed) > (double)machine.memory)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "a matrix of %.0f MB is past the limit for a recipe, half of the memory",
                    1e-6 * recipe_bytes(&parsed));
    TRY(matrix_generate(out, &parsed, machine_threads(options), error));
    warn_of_other_types(*out, options);
    return RSBG_OK;
}
