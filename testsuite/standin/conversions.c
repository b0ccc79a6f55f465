/* rocSPARSE's conversions from CSR, against its real header. Padding is left as it was. */
#include "standin.h"

#define ROCSPARSE_LEVEL1_H
#include <rocsparse/rocsparse.h>
#include <string.h>

enum { BUFFER_BYTES = 64 };

struct csr {
    int m;
    const int *starts, *columns;
    const char *values; /* or NULL */
    size_t size;
};

static bool on_device(const void *array, int64_t count, size_t size)
{
    return standin_on_device(array, (size_t)count * size);
}

static bool is_there(struct csr a)
{
    return on_device(a.starts, a.m + 1, sizeof(int)) &&
           (!a.columns || on_device(a.columns, a.starts[a.m], sizeof(int))) &&
           (!a.values || on_device(a.values, a.starts[a.m], a.size));
}

rocsparse_status rocsparse_csr2coo(rocsparse_handle handle, const int *csr_row_ptr, int nnz, int m,
                                   int *coo_row_ind, rocsparse_index_base idx_base)
{
    if (!handle || idx_base || !is_there((struct csr){m, .starts = csr_row_ptr}) ||
        !on_device(coo_row_ind, nnz, sizeof(int)))
        return rocsparse_status_invalid_pointer;
    for (int row = 0; row < m; row++)
        for (int k = csr_row_ptr[row]; k < csr_row_ptr[row + 1]; k++)
            coo_row_ind[k] = row;
    return rocsparse_status_success;
}

rocsparse_status rocsparse_csr2ell_width(rocsparse_handle handle, int m,
                                         rocsparse_mat_descr csr_descr, const int *csr_row_ptr,
                                         rocsparse_mat_descr ell_descr, int *ell_width)
{
    if (!handle || !csr_descr || !ell_descr || !is_there((struct csr){m, .starts = csr_row_ptr}))
        return rocsparse_status_invalid_pointer;
    *ell_width = 0;
    for (const int *start = csr_row_ptr; start < csr_row_ptr + m; start++)
        *ell_width = start[1] - start[0] > *ell_width ? start[1] - start[0] : *ell_width;
    return rocsparse_status_success;
}

static rocsparse_status to_ell(struct csr a, int width, void *values, int *columns)
{
    const int64_t stored = (int64_t)a.m * width;
    if (!is_there(a) || !on_device(values, stored, a.size) ||
        !on_device(columns, stored, sizeof(int)))
        return rocsparse_status_invalid_pointer;
    for (int64_t at = 0; at < stored; at++) {
        const int64_t row = at % a.m, k = a.starts[row] + at / a.m;
        columns[at] = k < a.starts[row + 1] ? a.columns[k] : -1;
        if (columns[at] >= 0)
            memcpy((char *)values + (size_t)at * a.size, a.values + (size_t)k * a.size, a.size);
    }
    return rocsparse_status_success;
}

struct blocks {
    int r, c;
    bool by_rows;
    int *starts, *columns; /* with no columns, they are only counted */
    char *values;
};

/* Takes the leftmost block of what is left of the rows; false if there is none. */
static bool take_block(struct csr a, struct blocks b, int first, int *next, int block)
{
    const int height = a.m - first < b.r ? a.m - first : b.r;
    int least = INT32_MAX;
    for (int i = 0; i < height; i++)
        if (next[i] < a.starts[first + i + 1] && a.columns[next[i]] / b.c < least)
            least = a.columns[next[i]] / b.c;
    for (int i = 0; i < height; i++)
        for (; next[i] < a.starts[first + i + 1] && a.columns[next[i]] / b.c == least; next[i]++) {
            const int j = a.columns[next[i]] % b.c,
                      at = block * b.r * b.c + (b.by_rows ? i * b.c + j : j * b.r + i);
            if (!b.columns)
                continue;
            b.columns[block] = least;
            memcpy(b.values + (size_t)at * a.size, a.values + (size_t)next[i] * a.size, a.size);
        }
    return least < INT32_MAX;
}

static rocsparse_status to_blocks(struct csr a, struct blocks b, const void *buffer)
{
    const int block_rows = (a.m + b.r - 1) / b.r;
    if (!is_there(a) || !on_device(buffer, BUFFER_BYTES, 1) ||
        !on_device(b.starts, block_rows + 1, sizeof(int)) ||
        (b.columns && !(on_device(b.columns, b.starts[block_rows], sizeof(int)) &&
                        on_device(b.values, (int64_t)b.starts[block_rows] * b.r * b.c, a.size))))
        return rocsparse_status_invalid_pointer;
    b.starts[0] = 0;
    for (int n = 0, block = 0; n < block_rows; b.starts[++n] = block) {
        int next[8] = {0};
        for (int i = 0; i < b.r && n * b.r + i < a.m; i++)
            next[i] = a.starts[n * b.r + i];
        while (take_block(a, b, n * b.r, next, block))
            block++;
    }
    return rocsparse_status_success;
}

rocsparse_status rocsparse_csr2gebsr_nnz(rocsparse_handle handle, rocsparse_direction dir, int m,
                                         int n, rocsparse_mat_descr csr_descr,
                                         const int *csr_row_ptr, const int *csr_col_ind,
                                         rocsparse_mat_descr bsr_descr, int *bsr_row_ptr,
                                         int row_block_dim, int col_block_dim, int *bsr_nnz_devhost,
                                         void *p_buffer)
{
    if (!handle || n <= 0 || !csr_descr || !bsr_descr)
        return rocsparse_status_invalid_value;
    const struct blocks b = {row_block_dim, col_block_dim, dir == rocsparse_direction_row,
                             .starts = bsr_row_ptr};
    const rocsparse_status status =
        to_blocks((struct csr){m, csr_row_ptr, .columns = csr_col_ind}, b, p_buffer);
    *bsr_nnz_devhost = status == rocsparse_status_success ? bsr_row_ptr[(m + b.r - 1) / b.r] : 0;
    return status;
}

#define CSR(T) rocsparse_mat_descr from, const T *values, const int *starts, const int *columns
#define GIVEN(T) ((struct csr){m, starts, columns, (const char *)values, sizeof(T)})

/* clang-format off */
#define CONVERSIONS(p, T)                                                                          \
    rocsparse_status rocsparse_##p##csr2ell(rocsparse_handle h, int m, CSR(T),                     \
        rocsparse_mat_descr to, int width, T new_values[], int *new_columns)                       \
    {                                                                                              \
        return h && from && to ? to_ell(GIVEN(T), width, new_values, new_columns)                  \
                               : rocsparse_status_invalid_value;                                   \
    }                                                                                              \
    rocsparse_status rocsparse_##p##csr2gebsr_buffer_size(rocsparse_handle h,                      \
        rocsparse_direction direction, int m, int n, CSR(T), int r, int c, size_t *bytes)          \
    {                                                                                              \
        *bytes = BUFFER_BYTES;                                                                     \
        return h && direction <= rocsparse_direction_column && n > 0 && from && r > 0 && c > 0 &&  \
               is_there(GIVEN(T)) ? rocsparse_status_success : rocsparse_status_invalid_value;     \
    }                                                                                              \
    rocsparse_status rocsparse_##p##csr2gebsr(rocsparse_handle h, rocsparse_direction direction,   \
        int m, int n, CSR(T), rocsparse_mat_descr to, T new_values[], int *new_starts,             \
        int *new_columns, int r, int c, void *buffer)                                              \
    {                                                                                              \
        const struct blocks b = {r, c, direction == rocsparse_direction_row, new_starts,           \
                                 new_columns, (char *)new_values};                                 \
        return h && n > 0 && from && to ? to_blocks(GIVEN(T), b, buffer)                           \
                                        : rocsparse_status_invalid_value;                          \
    }
/* clang-format on */

CONVERSIONS(s, float)
CONVERSIONS(d, double)
CONVERSIONS(c, rocsparse_float_complex)
CONVERSIONS(z, rocsparse_double_complex)
