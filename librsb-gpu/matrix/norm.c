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

/* Norms are taken in fixed shares, so the number of threads changes nothing. */
enum { SHARES = 256 };

struct norming;
typedef double share_norm(const struct norming *norming, int share);

struct norming {
    const rsbg_matrix *matrix;
    share_norm *of_share;
    double *results;
    double unit;
};

static void take_shares(const void *context, int64_t begin, int64_t end)
{
    const struct norming *norming = context;
    for (int64_t share = begin; share < end; share++)
        norming->results[share] = norming->of_share(norming, (int)share);
}

static void take_all(struct norming norming)
{
    team_loop(team_of(&norming.matrix->pattern, norming.matrix->threads), SHARES, take_shares,
              &norming);
}

static double largest_of_shares(const rsbg_matrix *matrix, share_norm *of_share)
{
    double results[SHARES] = {0}, largest = 0;
    take_all((struct norming){matrix, of_share, .results = results});
    for (int share = 0; share < SHARES; share++)
        largest = larger(largest, results[share]);
    return largest;
}

static double largest_row_sum(const struct norming *norming, int share)
{
    const struct pattern *pattern = &norming->matrix->pattern;
    const struct row_range rows = pattern_share(pattern, share, SHARES);
    double norm = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double sum = 0;
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++)
            sum += magnitude(norming->matrix, k);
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

static int64_t first_entry(const struct norming *norming, int share)
{
    return share_start(pattern_entries(&norming->matrix->pattern), share, SHARES);
}

static double largest_entry(const struct norming *norming, int share)
{
    double largest = 0;
    for (int64_t k = first_entry(norming, share), end = first_entry(norming, share + 1); k < end;
         k++)
        largest = larger(largest, magnitude(norming->matrix, k));
    return largest;
}

static double sum_of_squares(const struct norming *norming, int share)
{
    double sum = 0;
    for (int64_t k = first_entry(norming, share), end = first_entry(norming, share + 1); k < end;
         k++) {
        double relative = magnitude(norming->matrix, k) / norming->unit;
        sum += relative * relative;
    }
    return sum;
}

/* Squares are taken relative to the largest entry, so they neither overflow nor vanish. */
static double frobenius_norm(const rsbg_matrix *matrix)
{
    double unit = largest_of_shares(matrix, largest_entry), sums[SHARES] = {0}, total = 0;
    if (unit == 0 || !isfinite(unit))
        return unit;
    take_all((struct norming){matrix, sum_of_squares, sums, unit});
    for (int share = 0; share < SHARES; share++)
        total += sums[share];
    return unit * sqrt(total);
}

rsbg_status matrix_norm(const rsbg_matrix *matrix, rsbg_norm which, double *norm, rsbg_error *error)
{
    if (which == RSBG_NORM_ONE && matrix->symmetry == SYMMETRY_GENERAL)
        return largest_column_sum(matrix, norm, error);
    *norm = which == RSBG_NORM_FROBENIUS ? frobenius_norm(matrix)
                                         : largest_of_shares(matrix, largest_row_sum);
    return RSBG_OK;
}
