#include "csr.h"

#include "support.h"

#include <err.h>
#include <stdlib.h>

struct csr csr_create(rsbg_type type, int32_t rows, int32_t cols, int32_t entries)
{
    struct csr a = {.type = type, .rows = rows, .cols = cols};
    a.start = new_array((int64_t)rows + 1 + SLACK, sizeof *a.start);
    a.columns = new_array(entries, sizeof *a.columns);
    a.values = new_array(entries, scalar_size(type));
    for (int i = 0; i <= SLACK; i++)
        a.start[rows + i] = entries;
    return a;
}

void csr_destroy(struct csr *a)
{
    free(a->start);
    free(a->columns);
    free(a->values);
}

double csr_bytes(const struct csr *a)
{
    double index = sizeof(int32_t);
    return csr_entries(a) * ((double)scalar_size(a->type) + index) + (a->rows + 1) * index;
}

struct csr csr_export(const rsbg_matrix *matrix)
{
    int64_t rows = rsbg_matrix_rows(matrix), cols = rsbg_matrix_cols(matrix);
    int64_t entries = rsbg_matrix_entries(matrix), limit = INT32_MAX - 2 * SLACK;
    if (rows > limit || cols > limit || entries > limit)
        errx(EXIT_FAILURE, "the matrix is too large for the peers' 32-bit indices");
    struct csr a =
        csr_create(rsbg_matrix_type(matrix), (int32_t)rows, (int32_t)cols, (int32_t)entries);
    rsbg_error error;
    require(rsbg_matrix_export(matrix, a.start, a.columns, a.values, 0, &error), &error);
    return a;
}

static int32_t kept_length(const struct csr *a, int32_t row, bool lower_triangle_only)
{
    int32_t end = a->start[row + 1];
    while (lower_triangle_only && end > a->start[row] && a->columns[end - 1] > row)
        end--;
    return end - a->start[row];
}

struct csr csr_convert(const struct csr *a, rsbg_type type, bool lower_triangle_only)
{
    int32_t entries = 0;
    for (int32_t i = 0; i < a->rows; i++)
        entries += kept_length(a, i, lower_triangle_only);
    struct csr b = csr_create(type, a->rows, a->cols, entries);
    for (int32_t i = 0; i < a->rows; i++)
        b.start[i + 1] = b.start[i] + kept_length(a, i, lower_triangle_only);
#pragma omp parallel for schedule(static)
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t to = b.start[i], from = a->start[i]; to < b.start[i + 1]; to++, from++) {
            double complex value = scalar_get(a->type, a->values, from);
            b.columns[to] = a->columns[from];
            scalar_set(type, b.values, to,
                       is_complex(a->type) ? value : value + I * creal(value) / 2);
        }
    return b;
}

struct csr csr_transpose(const struct csr *a, bool conjugate)
{
    struct csr t = csr_create(a->type, a->cols, a->rows, csr_entries(a));
    int32_t *next = new_array(t.rows, sizeof *next);
    for (int32_t k = 0; k < csr_entries(a); k++)
        next[a->columns[k]]++;
    for (int32_t j = 0; j < t.rows; j++) {
        t.start[j + 1] = t.start[j] + next[j];
        next[j] = t.start[j];
    }
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t k = a->start[i]; k < a->start[i + 1]; k++) {
            double complex value = scalar_get(a->type, a->values, k);
            int32_t to = next[a->columns[k]]++;
            t.columns[to] = i;
            scalar_set(t.type, t.values, to, conjugate ? conj(value) : value);
        }
    free(next);
    return t;
}
