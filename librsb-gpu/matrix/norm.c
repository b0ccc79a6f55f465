#include "matrix/values.h"

#include "base/error.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <math.h>
#include <stdlib.h>

static double magnitude(const rsbg_matrix *matrix, int64_t k)
{
    double complex value = scalar_get(matrix->type, matrix->values, k);
    return type_is_complex(matrix->type) ? cabs(value) : fabs(creal(value));
}

/* Unlike fmax, it keeps a NaN. */
static double larger(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

#pragma omp declare reduction(larger:double : omp_out = larger(omp_out, omp_in))

static double largest_row_sum(const rsbg_matrix *matrix)
{
    const struct pattern *pattern = &matrix->pattern;
    double norm = 0;
#pragma omp parallel for num_threads(team_of(pattern, matrix->threads)) reduction(larger : norm)
    for (int32_t row = 0; row < pattern->rows; row++) {
        double sum = 0;
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++)
            sum += magnitude(matrix, k);
        norm = larger(norm, sum);
    }
    return norm;
}

static rsbg_status largest_column_sum(const rsbg_matrix *matrix, double *norm, rsbg_error *error)
{
    const struct pattern *pattern = &matrix->pattern;
    double *sums = allocate_zeroed(pattern->cols, sizeof *sums);
    if (!sums)
        return OUT_OF_MEMORY(error, "column sums");
    for (int64_t k = 0; k < pattern_entries(pattern); k++)
        sums[pattern->columns[k]] += magnitude(matrix, k);
    *norm = 0;
    for (int32_t column = 0; column < pattern->cols; column++)
        *norm = larger(*norm, sums[column]);
    free(sums);
    return RSBG_OK;
}

/* Squares are taken relative to the largest entry, so they neither overflow nor vanish, and are
 * summed in fixed shares, so the number of threads changes nothing. */
static double frobenius_norm(const rsbg_matrix *matrix)
{
    enum { SHARES = 256 };
    int64_t count = pattern_entries(&matrix->pattern);
    double unit = 0, sums[SHARES] = {0}, total = 0;
#pragma omp parallel for num_threads(team_for(matrix->threads, count)) reduction(larger : unit)
    for (int64_t k = 0; k < count; k++)
        unit = larger(unit, magnitude(matrix, k));
    if (unit == 0 || !isfinite(unit))
        return unit;
#pragma omp parallel for num_threads(team_for(matrix->threads, count))
    for (int share = 0; share < SHARES; share++) {
        int64_t end = share_start(count, share + 1, SHARES);
        double sum = 0;
        for (int64_t k = share_start(count, share, SHARES); k < end; k++) {
            double relative = magnitude(matrix, k) / unit;
            sum += relative * relative;
        }
        sums[share] = sum;
    }
    for (int share = 0; share < SHARES; share++)
        total += sums[share];
    return unit * sqrt(total);
}

rsbg_status matrix_norm(const rsbg_matrix *matrix, rsbg_norm which, double *norm, rsbg_error *error)
{
    if (which == RSBG_NORM_ONE && matrix->symmetry == SYMMETRY_GENERAL)
        return largest_column_sum(matrix, norm, error);
    *norm = which == RSBG_NORM_FROBENIUS ? frobenius_norm(matrix) : largest_row_sum(matrix);
    return RSBG_OK;
}
