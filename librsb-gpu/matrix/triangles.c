#include "matrix/triangles.h"

#include "base/error.h"
#include "base/memory.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ENTRIES_AHEAD = 32 };

/* The entries of a column ask for their images in the order of its row, so each row remembers how
 * far they have come. That is only a hint, which threads may spoil for each other. */
struct pairing {
    const rsbg_matrix *matrix;
    enum symmetry symmetry;
    _Atomic int32_t *hints;
    double *tolerances; /* of each row, or NULL */
    bool skips_diagonal;
    _Atomic int64_t *discord;
};

double rounding_allowance(rsbg_type type)
{
    return 64 * (type_is_single(type) ? FLT_EPSILON : DBL_EPSILON);
}

static inline int32_t hint_of(const struct pairing *p, int32_t row)
{
    return atomic_load_explicit(&p->hints[row], memory_order_relaxed);
}

/* Of entry k, in this row; -1 if it has none. */
TYPED int64_t find_image(rsbg_type type, const struct pairing *p, struct pattern a, int32_t row,
                         int64_t k)
{
    const int64_t last = pattern_entries(&a) - 1;
    const int32_t column = a.columns[k], soon = a.columns[min64(k + ENTRIES_AHEAD, last)],
                  later = a.columns[min64(k + 2 * (int64_t)ENTRIES_AHEAD, last)];
    const int64_t wanted_soon = a.row_start[soon] + hint_of(p, soon);
    __builtin_prefetch(a.row_start + later);
    __builtin_prefetch((const void *)(p->hints + later));
    __builtin_prefetch(a.columns + wanted_soon);
    __builtin_prefetch((const char *)p->matrix->values + wanted_soon * (int64_t)type_size(type));
    const int64_t begin = a.row_start[column];
    int64_t image = begin + hint_of(p, column);
    if (image >= a.row_start[column + 1] || a.columns[image] != row)
        image = pattern_find(&a, column, row);
    if (image >= 0)
        atomic_store_explicit(&p->hints[column], (int32_t)(image - begin + 1),
                              memory_order_relaxed);
    return image;
}

static void note_discord(_Atomic int64_t *discord, int64_t k)
{
    for (int64_t first = *discord; k < first && !atomic_compare_exchange_weak(discord, &first, k);)
        continue;
}

TYPED bool agrees_with_image(rsbg_type type, const struct pairing *p, int32_t row, int64_t k,
                             int64_t image)
{
    const struct numbers numbers = numbers_of(type, p->matrix->values);
    const int32_t column = p->matrix->pattern.columns[k];
    const struct number own = number_at(numbers, k),
                        other = image_of_number(p->symmetry, number_at(numbers, image));
    return (own.part[0] == other.part[0] && own.part[1] == other.part[1]) ||
           (p->skips_diagonal && column == row) ||
           numbers_agree(own, other,
                         p->tolerances ? fmin(p->tolerances[row], p->tolerances[column]) : 0);
}

/* Returns how many more entries lie below the diagonal than above it. */
TYPED uint64_t compare_rows(rsbg_type type, struct pairing p, struct row_range rows)
{
    const struct pattern a = p.matrix->pattern;
    int64_t excess = 0;
    for (int32_t row = rows.begin; row < rows.end && a.row_start[row] < *p.discord; row++) {
        int64_t k = a.row_start[row];
        for (const int64_t end = a.row_start[row + 1]; k < end && a.columns[k] <= row; k++) {
            const int64_t image = find_image(type, &p, a, row, k);
            if (image < 0 || !agrees_with_image(type, &p, row, k, image))
                note_discord(p.discord, k);
            excess += image != k;
        }
        excess -= a.row_start[row + 1] - k;
    }
    return (uint64_t)excess;
}

static uint64_t compare_share(const void *context, struct row_range rows)
{
    const struct pairing *p = context;
    return CALL_TYPED(compare_rows, p->matrix->type, *p, rows);
}

/* An Inf or a NaN widens no tolerance. */
TYPED void measure_rows(rsbg_type type, const struct pairing *p, struct row_range rows)
{
    const int64_t *start = p->matrix->pattern.row_start;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double largest = 0;
        for (int64_t k = start[row]; k < start[row + 1]; k++) {
            const double complex value = scalar_get(type, p->matrix->values, k);
            const double size = fabs(creal(value)) + fabs(cimag(value));
            largest = size > largest && size <= DBL_MAX ? size : largest;
        }
        p->tolerances[row] = rounding_allowance(type) * largest;
    }
}

static void measure_share(const void *context, struct row_range rows)
{
    const struct pairing *p = context;
    CALL_TYPED(measure_rows, p->matrix->type, p, rows);
}

static int64_t first_discord(struct pairing pairing)
{
    const rsbg_matrix *matrix = pairing.matrix;
    const int64_t entries = pattern_entries(&matrix->pattern);
    _Atomic int64_t discord = entries;
    pairing.discord = &discord;
    if (pairing.tolerances)
        pattern_loop(&matrix->pattern, matrix->threads, measure_share, &pairing);
    const uint64_t excess = pattern_sum(&matrix->pattern, matrix->threads, compare_share, &pairing);
    return discord < entries || excess ? discord : NO_DISCORD;
}

rsbg_status triangles_compare(int64_t *discord, const rsbg_matrix *matrix, enum symmetry symmetry,
                              enum strictness strictness, rsbg_error *error)
{
    const int32_t rows = matrix->pattern.rows;
    const struct pairing pairing = {matrix, symmetry, allocate_zeroed(rows, sizeof(int32_t)),
                                    strictness ? allocate(rows, sizeof(double)) : NULL,
                                    .skips_diagonal = strictness == AGREE_OFF_THE_DIAGONAL};
    const bool allocated = pairing.hints && (pairing.tolerances || !strictness);
    if (allocated)
        *discord = first_discord(pairing);
    free((void *)pairing.hints);
    free(pairing.tolerances);
    return allocated ? RSBG_OK : OUT_OF_MEMORY(error, "comparing the triangles");
}

TYPED void reconcile_rows(rsbg_type type, struct pairing p, struct row_range rows)
{
    const struct pattern a = p.matrix->pattern;
    void *values = p.matrix->values;
    for (int32_t row = rows.begin; row < rows.end; row++)
        for (int64_t k = a.row_start[row]; k < a.row_start[row + 1] && a.columns[k] <= row; k++) {
            const double complex value = scalar_get(type, values, k);
            if (a.columns[k] < row)
                scalar_set(type, values, find_image(type, &p, a, row, k),
                           mirror_image(p.symmetry, value));
            else if (p.symmetry != SYMMETRY_SYMMETRIC)
                scalar_set(type, values, k, p.symmetry == SYMMETRY_SKEW ? 0 : creal(value));
        }
}

static void reconcile_share(const void *context, struct row_range rows)
{
    const struct pairing *p = context;
    CALL_TYPED(reconcile_rows, p->matrix->type, *p, rows);
}

rsbg_status triangles_reconcile(rsbg_matrix *matrix, enum symmetry symmetry, rsbg_error *error)
{
    const struct pairing pairing = {
        matrix, symmetry, .hints = allocate_zeroed(matrix->pattern.rows, sizeof(int32_t))};
    if (!pairing.hints)
        return OUT_OF_MEMORY(error, "mirroring a triangle");
    pattern_loop(&matrix->pattern, matrix->threads, reconcile_share, &pairing);
    free((void *)pairing.hints);
    return RSBG_OK;
}
