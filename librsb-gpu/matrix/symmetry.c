#include "matrix/symmetry.h"

#include "base/error.h"
#include "matrix/rows.h"
#include "matrix/triangles.h"
#include "matrix/typed.h"

#include <math.h>
#include <string.h>

/* Unless they are `raw`, the same for both zeros, and for all NaNs. */
TYPED uint64_t bits_of(double number, bool raw)
{
    uint64_t bits;
    number = raw ? number : number + 0.0;
    memcpy(&bits, &number, sizeof bits);
    return !raw && __builtin_expect(isnan(number), false) ? UINT64_MAX : bits;
}

/* A polynomial that is the same for (row, column) and (column, row). */
TYPED uint64_t place_key(int32_t row, int32_t column)
{
    const uint64_t by_product = 0xbf58476d1ce4e5b9U, by_sum = 0x94d049bb133111ebU;
    return (uint64_t)column * ((uint64_t)row * by_product + by_sum) + ((uint64_t)row + 1) * by_sum;
}

/* The two halves of a full product, folded together. */
TYPED uint64_t mix(uint64_t bits, uint64_t key)
{
    __extension__ unsigned __int128 product = (unsigned __int128)(bits ^ key) * key;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

TYPED uint64_t hash_entry(rsbg_type type, int32_t row, int32_t column, double complex value,
                          bool raw)
{
    uint64_t hash = mix(bits_of(creal(value), raw), place_key(row, column));
    return type_is_complex(type) ? hash + mix(bits_of(cimag(value), raw), ~place_key(row, column))
                                 : hash;
}

/* The hashes of the entries below the diagonal, less those of the images of the entries above. */
TYPED uint64_t imbalance(rsbg_type type, const rsbg_matrix *matrix, enum symmetry symmetry,
                         struct row_range rows, bool raw)
{
    const int32_t *columns = matrix->pattern.columns;
    const void *values = matrix->values;
    const double complex signs = mirror_image(symmetry, complex_of(1, 1));
    uint64_t sum = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        int64_t k = matrix->pattern.row_start[row], end = matrix->pattern.row_start[row + 1];
        for (; k < end && columns[k] < row; k++)
            sum += hash_entry(type, row, columns[k], scalar_get(type, values, k), raw);
        for (k += k < end && columns[k] == row; k < end; k++) {
            double complex value = scalar_get(type, values, k);
            sum -= hash_entry(type, row, columns[k],
                              complex_of(creal(value) * creal(signs), cimag(value) * cimag(signs)),
                              raw);
        }
    }
    return sum;
}

struct claim {
    const rsbg_matrix *matrix;
    enum symmetry symmetry;
};

static uint64_t count_wrong_pivots(const void *context, struct row_range rows)
{
    const struct claim *claim = context;
    uint64_t wrong = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double complex value = matrix_at(claim->matrix, row, row);
        wrong += cimag(value) != 0 || (claim->symmetry == SYMMETRY_SKEW && creal(value) != 0);
    }
    return wrong;
}

bool matrix_diagonal_allows(const rsbg_matrix *matrix, enum symmetry symmetry)
{
    return (symmetry != SYMMETRY_HERMITIAN && symmetry != SYMMETRY_SKEW) ||
           !pattern_sum(&matrix->pattern, matrix->threads, count_wrong_pivots,
                        &(struct claim){matrix, symmetry});
}

static uint64_t imbalance_of_values(const void *context, struct row_range rows)
{
    const struct claim *claim = context;
    return CALL_TYPED(imbalance, claim->matrix->type, claim->matrix, claim->symmetry, rows, false);
}

/* Half the work, and enough for most symmetric matrices. */
static uint64_t imbalance_of_bits(const void *matrix, struct row_range rows)
{
    return CALL_TYPED(imbalance, ((const rsbg_matrix *)matrix)->type, matrix, SYMMETRY_SYMMETRIC,
                      rows, true);
}

bool matrix_has_symmetry(const rsbg_matrix *matrix, enum symmetry symmetry)
{
    const struct pattern *pattern = &matrix->pattern;
    if (symmetry == SYMMETRY_GENERAL)
        return true;
    if (pattern->rows != pattern->cols || !matrix_diagonal_allows(matrix, symmetry))
        return false;
    if (symmetry == SYMMETRY_SYMMETRIC &&
        !pattern_sum(pattern, matrix->threads, imbalance_of_bits, matrix))
        return true;
    return !pattern_sum(pattern, matrix->threads, imbalance_of_values,
                        &(struct claim){matrix, symmetry});
}

static uint64_t imbalance_of_pattern(const void *context, struct row_range rows)
{
    const struct pattern *pattern = context;
    uint64_t sum = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            int32_t column = pattern->columns[k];
            sum += (uint64_t)((column < row) - (column > row)) *
                   hash_entry(RSBG_DOUBLE, row, column, 1, true);
        }
    }
    return sum;
}

bool pattern_is_symmetric(const struct pattern *pattern, int threads)
{
    return pattern->rows == pattern->cols &&
           !pattern_sum(pattern, threads, imbalance_of_pattern, pattern);
}

rsbg_status matrix_settle_symmetry(rsbg_matrix *matrix, rsbg_error *error)
{
    matrix->symmetry = SYMMETRY_GENERAL;
    if (!matrix_has_symmetry(matrix, matrix->declared)) {
        int64_t discord;
        TRY(triangles_compare(&discord, matrix, matrix->declared, AGREE_TO_ROUNDING, error));
        if (discord != NO_DISCORD)
            return RSBG_OK;
        TRY(matrix_own_values(matrix, true, error));
        TRY(triangles_reconcile(matrix, matrix->declared, error));
    }
    matrix->symmetry = matrix->declared;
    return RSBG_OK;
}
