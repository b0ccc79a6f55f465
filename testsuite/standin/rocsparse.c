/* rocSPARSE, against its real header: strict about arguments, and with the real one's faults. */
#include "call.h"

#include <complex.h>

struct handle {
    void *stream;
};

/* What an analysis was made for. */
struct analysis {
    const void *descriptor, *starts, *columns;
};

rocsparse_status standin_create(void *out, size_t bytes)
{
    void *object = standin_allocate(bytes, true);
    *(void **)out = object;
    return object ? rocsparse_status_success : rocsparse_status_memory_error;
}

rocsparse_status standin_destroy(const void *object)
{
    standin_free((void *)object);
    return rocsparse_status_success;
}

/* clang-format off */
rocsparse_status rocsparse_create_handle(rocsparse_handle *handle) { return standin_create(handle, sizeof(struct handle)); }
rocsparse_status rocsparse_create_mat_descr(rocsparse_mat_descr *descr) { return standin_create(descr, 1); }
rocsparse_status rocsparse_create_mat_info(rocsparse_mat_info *info) { return standin_create(info, sizeof(struct analysis)); }
rocsparse_status rocsparse_destroy_handle(rocsparse_handle handle) { return standin_destroy(handle); }
rocsparse_status rocsparse_destroy_mat_descr(rocsparse_mat_descr descr) { return standin_destroy(descr); }
rocsparse_status rocsparse_destroy_mat_info(rocsparse_mat_info info) { return standin_destroy(info); }
/* clang-format on */

rocsparse_status rocsparse_set_stream(rocsparse_handle handle, hipStream_t stream)
{
    ((struct handle *)handle)->stream = stream;
    return rocsparse_status_success;
}

rocsparse_status rocsparse_get_version(rocsparse_handle handle, int *version)
{
    *version = 0;
    return handle ? rocsparse_status_success : rocsparse_status_invalid_handle;
}

static size_t length_of(const struct call *a, bool of_y)
{
    return of_y == (a->op == rocsparse_operation_none) ? (size_t)a->m * (size_t)a->r
                                                       : (size_t)a->n * (size_t)a->c;
}

/* Block formats read and write whole blocks of the vectors. */
static bool all_on_device(const struct call *a)
{
    const size_t size = type_size(a->type), blocks = (size_t)a->blocks,
                 last = (size_t)a->vectors - 1;
    const size_t rows = a->layout == ROW_STARTS   ? (size_t)a->m + 1
                        : a->layout == SLICED_ELL ? (size_t)((a->m - 1) / a->slice + 2)
                                                  : blocks;
    return standin_on_device(a->handle, 1) && standin_on_device(a->descriptor, 1) &&
           (a->layout == ELL || standin_on_device(a->rows, rows * sizeof(int))) &&
           standin_on_device(a->columns, blocks * sizeof(int)) &&
           standin_on_device(a->values, blocks * (size_t)(a->r * a->c) * size) &&
           standin_on_device(a->x,
                             ((length_of(a, false) - 1) * (size_t)a->ldx + last + 1) * size) &&
           standin_on_device(a->y, (last * (size_t)a->ldy + length_of(a, true)) * size) &&
           !standin_on_device(a->alpha, 1) && !standin_on_device(a->beta, 1);
}

static void add_block(const struct call *a, int64_t block, int64_t block_row, int vector)
{
    const bool race = a->row_major_blocks && a->r >= 6 && a->c == 7 &&
                      standin_setting("STANDIN_WAVEFRONT", 64) == 32;
    const bool plain = a->op == rocsparse_operation_none;
    for (int i = 0; i < a->r; i++)
        for (int j = race; j < a->c; j++) {
            const int64_t row = block_row * a->r + i,
                          column = (int64_t)a->columns[block] * a->c + j;
            const int64_t to = (int64_t)vector * a->ldy + (plain ? row : column);
            double complex value = scalar_get(
                a->type, a->values,
                block * a->r * a->c + (a->row_major_blocks ? i * a->c + j : j * a->r + i));
            value = a->op == rocsparse_operation_conjugate_transpose ? conj(value) : value;
            value *= scalar_get(a->type, a->x, (plain ? column : row) * a->ldx + vector);
            scalar_set(a->type, a->y, to,
                       scalar_get(a->type, a->y, to) + scalar_get(a->type, a->alpha, 0) * value);
        }
}

static int row_of(const struct call *a, int block, int last_row)
{
    if (a->layout == ELL || a->layout == ROW_INDICES)
        return a->layout == ELL ? block % a->m : a->rows[block];
    const int height = a->layout == SLICED_ELL ? a->slice : 1;
    int start = last_row < 0 ? 0 : last_row / height;
    while (a->rows[start + 1] <= block)
        start++;
    return start * height + (block - a->rows[start]) % height;
}

static rocsparse_status add_product(const struct call *a, int vector)
{
    const bool padded = a->layout == ELL || a->layout == SLICED_ELL;
    const bool lost =
        (a->adds_atomically || a->op != rocsparse_operation_none) && standin_is_fine_grained(a->y);
    for (int block = 0, row = 0, last_row = -1; block < a->blocks; block++, last_row = row) {
        row = row_of(a, block, last_row);
        if (padded && a->columns[block] == -1)
            continue;
        const bool sorted = padded || row > last_row ||
                            (row == last_row && a->columns[block - 1] < a->columns[block]);
        if (!sorted || row >= a->m || a->columns[block] < 0 || a->columns[block] >= a->n)
            return rocsparse_status_invalid_value;
        if (!lost)
            add_block(a, block, row, vector);
    }
    return rocsparse_status_success;
}

rocsparse_status standin_multiply(struct call a)
{
    if (a.m == 0 || a.n == 0 || a.blocks == 0)
        return rocsparse_status_success; /* and y is not scaled */
    if (!all_on_device(&a))
        return rocsparse_status_invalid_pointer;
    standin_queue(((struct handle *)a.handle)->stream);
    const double complex beta = scalar_get(a.type, a.beta, 0);
    const bool overwrite = beta == 0 && !a.keeps_nan && a.op == rocsparse_operation_none;
    rocsparse_status status = rocsparse_status_success;
    for (int vector = 0; vector < a.vectors && status == rocsparse_status_success; vector++) {
        const int64_t first = (int64_t)vector * a.ldy;
        for (int64_t k = first; k < first + (int64_t)length_of(&a, true); k++)
            scalar_set(a.type, a.y, k, overwrite ? 0 : beta * scalar_get(a.type, a.y, k));
        status = add_product(&a, vector);
    }
    return status;
}

static rocsparse_status multiply_analysed(struct call a, rocsparse_mat_info info)
{
    const struct analysis *made_for = (const struct analysis *)info;
    if (info && (made_for->descriptor != a.descriptor || made_for->starts != a.rows ||
                 made_for->columns != a.columns))
        return rocsparse_status_invalid_pointer;
    a.keeps_nan = a.adds_atomically = info != NULL;
    return standin_multiply(a);
}

static rocsparse_status multiply_plainly(struct call a, rocsparse_operation of_x)
{
    if (a.op != rocsparse_operation_none || of_x != rocsparse_operation_transpose)
        return rocsparse_status_not_implemented;
    return a.ldx < a.vectors || (size_t)a.ldy < length_of(&a, true) ? rocsparse_status_invalid_size
                                                                    : standin_multiply(a);
}

/* The arguments that all functions have, under the names that they have below. */
#define CALL(type, layout, blocks, r, c, vectors, ...)                                             \
    ((struct call){type, h, descr, op, layout, m, n, blocks, r, c, vectors, .columns = columns,    \
                   .values = values, .alpha = alpha, .beta = beta, .x = x, .y = y, __VA_ARGS__})
#define MATRIX(T) rocsparse_mat_descr descr, const T *values, const int *rows, const int *columns
#define BY_ROWS .row_major_blocks = direction == rocsparse_direction_row

/* clang-format off */
#define FUNCTIONS(p, T, type)                                                                      \
    rocsparse_status rocsparse_##p##csrmv_analysis(rocsparse_handle h, rocsparse_operation op,     \
        int m, int n, int count, MATRIX(T), rocsparse_mat_info info)                               \
    {                                                                                              \
        *(struct analysis *)info = (struct analysis){descr, rows, columns};                        \
        return h && op == rocsparse_operation_none && m > 0 && n > 0 && count > 0 && values        \
                   ? rocsparse_status_success : rocsparse_status_invalid_value;                    \
    }                                                                                              \
    rocsparse_status rocsparse_##p##csrmv(rocsparse_handle h, rocsparse_operation op, int m,       \
        int n, int count, const T *alpha, MATRIX(T), rocsparse_mat_info info, const T *x,          \
        const T *beta, T y[])                                                                      \
    {                                                                                              \
        return multiply_analysed(CALL(type, ROW_STARTS, count, 1, 1, 1, .rows = rows, .ldx = 1),   \
                                 info);                                                            \
    }                                                                                              \
    rocsparse_status rocsparse_##p##coomv(rocsparse_handle h, rocsparse_operation op, int m,       \
        int n, int count, const T *alpha, MATRIX(T), const T *x, const T *beta, T y[])             \
    {                                                                                              \
        return standin_multiply(CALL(type, ROW_INDICES, count, 1, 1, 1, .rows = rows, .ldx = 1));          \
    }                                                                                              \
    rocsparse_status rocsparse_##p##ellmv(rocsparse_handle h, rocsparse_operation op, int m,       \
        int n, const T *alpha, rocsparse_mat_descr descr, const T *values, const int *columns,     \
        int width, const T *x, const T *beta, T y[])                                               \
    {                                                                                              \
        return standin_multiply(CALL(type, ELL, m * width, 1, 1, 1, .ldx = 1));                            \
    }                                                                                              \
    rocsparse_status rocsparse_##p##gebsrmv(rocsparse_handle h, rocsparse_direction direction,     \
        rocsparse_operation op, int m, int n, int count, const T *alpha, MATRIX(T), int r, int c,  \
        const T *x, const T *beta, T y[])                                                          \
    {                                                                                              \
        return multiply_plainly(CALL(type, ROW_STARTS, count, r, c, 1, .rows = rows, BY_ROWS,      \
                                     .ldx = 1, .ldy = m * r), rocsparse_operation_transpose);      \
    }                                                                                              \
    rocsparse_status rocsparse_##p##csrmm(rocsparse_handle h, rocsparse_operation op,              \
        rocsparse_operation of_x, int m, int vectors, int n, int count, const T *alpha, MATRIX(T), \
        const T *x, int ldx, const T *beta, T y[], int ldy)                                        \
    {                                                                                              \
        return multiply_plainly(CALL(type, ROW_STARTS, count, 1, 1, vectors, .rows = rows,         \
                                     .keeps_nan = true, .ldx = ldx, .ldy = ldy), of_x);            \
    }                                                                                              \
    rocsparse_status rocsparse_##p##gebsrmm(rocsparse_handle h, rocsparse_direction direction,     \
        rocsparse_operation op, rocsparse_operation of_x, int m, int vectors, int n, int count,    \
        const T *alpha, MATRIX(T), int r, int c, const T *x, int ldx, const T *beta, T y[],        \
        int ldy)                                                                                   \
    {                                                                                              \
        return multiply_plainly(CALL(type, ROW_STARTS, count, r, c, vectors, .rows = rows,         \
                                     BY_ROWS, .keeps_nan = true, .ldx = ldx, .ldy = ldy), of_x);   \
    }
/* clang-format on */

FUNCTIONS(s, float, RSBG_FLOAT)
FUNCTIONS(d, double, RSBG_DOUBLE)
FUNCTIONS(c, rocsparse_float_complex, RSBG_FLOAT_COMPLEX)
FUNCTIONS(z, rocsparse_double_complex, RSBG_DOUBLE_COMPLEX)
