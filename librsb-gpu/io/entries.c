#include "io/entries.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool triplets_reserve(struct triplets *triplets, int64_t count)
{
    int64_t row_capacity = triplets->capacity, column_capacity = triplets->capacity;
    return reserve(&triplets->rows, &row_capacity, count, sizeof(int32_t)) &&
           reserve(&triplets->columns, &column_capacity, count, sizeof(int32_t)) &&
           reserve(&triplets->values, &triplets->capacity, count, type_size(triplets->type));
}

void triplets_destroy(struct triplets *triplets)
{
    free(triplets->rows);
    free(triplets->columns);
    free(triplets->values);
}

rsbg_status entries_choose_type(struct entries *entries, bool imaginary, rsbg_error *error)
{
    entries->all.type = entries->types[imaginary];
    if (type_is_complex(entries->all.type) || !imaginary)
        return RSBG_OK;
    return FAIL(error, RSBG_ERROR_FORMAT,
                "the file is complex, and a real type would lose its imaginary parts; "
                "choose double-complex or float-complex");
}

rsbg_status entries_set_size(struct entries *entries, int64_t rows, int64_t cols, int64_t count,
                             rsbg_error *error)
{
    const int64_t limit =
        min64(INT32_MAX, FREE_DIMENSION + DIMENSION_PER_ENTRY * min64(count, INT32_MAX));
    if (rows < 0 || cols < 0)
        return FAIL(error, RSBG_ERROR_FORMAT, "a matrix cannot be %" PRId64 " by %" PRId64, rows,
                    cols);
    if (max64(rows, cols) > limit)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "%" PRId64 " by %" PRId64 " is past the limit of %" PRId64
                    " rows or columns for a file with %" PRId64
                    " entries; renumber the matrix without its empty rows and columns",
                    rows, cols, limit, count);
    entries->rows = (int32_t)rows;
    entries->cols = (int32_t)cols;
    return RSBG_OK;
}

rsbg_status entries_begin(struct entries *entries, int64_t rows, int64_t cols,
                          const struct raw_array *values, rsbg_error *error)
{
    TRY(entries_set_size(entries, rows, cols, values->count, error));
    TRY(entries_choose_type(entries, values->imaginary, error));
    return triplets_reserve(&entries->all, values->count + 1)
               ? RSBG_OK
               : OUT_OF_MEMORY(error, "the file's entries");
}

static bool overflows_float(double part)
{
    return isinf((float)part) && isfinite(part);
}

rsbg_status entries_add(struct entries *entries, int64_t row, int64_t column, double _Complex value,
                        rsbg_error *error)
{
    struct triplets *all = &entries->all;
    if (row < 0 || row >= entries->rows || column < 0 || column >= entries->cols)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "entry %" PRId64 " lies outside the %d by %d matrix; the file is damaged",
                    all->count + 1, entries->rows, entries->cols);
    if (type_is_single(all->type) &&
        (overflows_float(creal(value)) || overflows_float(cimag(value))))
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "entry %" PRId64 " is too large for single precision; read the file as double",
                    all->count + 1);
    all->rows[all->count] = (int32_t)row;
    all->columns[all->count] = (int32_t)column;
    scalar_set(all->type, all->values, all->count++, value);
    return RSBG_OK;
}

static rsbg_status add_block(struct entries *entries, const struct by_lines *a, int64_t line,
                             int64_t block, rsbg_error *error)
{
    const int64_t index = clamp64(raw_integer(&a->indices, block), -1, INT32_MAX);
    const int64_t row = (a->of_columns ? index : line) * a->r;
    const int64_t column = (a->of_columns ? line : index) * a->c;
    for (int64_t i = 0, k = block * a->r * a->c; i < a->r; i++)
        for (int64_t j = 0; j < a->c; j++)
            TRY(entries_add(entries, row + i, column + j, raw_value(&a->values, k++), error));
    return RSBG_OK;
}

rsbg_status entries_add_lines(struct entries *entries, const struct by_lines *a, rsbg_error *error)
{
    const char *name = a->of_columns ? "column" : "row";
    const int64_t lines = a->of_columns ? entries->cols / a->c : entries->rows / a->r;
    const int64_t blocks = min64(a->indices.count, a->values.count / a->r / a->c);
    if (a->starts.count != lines + 1 || raw_integer(&a->starts, 0) != 0)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "the %s starts do not suit a %d by %d matrix; the file is damaged", name,
                    entries->rows, entries->cols);
    for (int64_t line = 0, block = 0; line < lines; line++) {
        const int64_t end = raw_integer(&a->starts, line + 1);
        if (end < block || end > blocks)
            return FAIL(error, RSBG_ERROR_FORMAT,
                        "%s %" PRId64 " ends before its start, or after the last entry; the file "
                        "is damaged",
                        name, line + 1);
        for (; block < end; block++)
            TRY(add_block(entries, a, line, block, error));
    }
    return RSBG_OK;
}

rsbg_status entries_add_dense(struct entries *entries, const struct raw_array *values,
                              rsbg_order order, rsbg_error *error)
{
    const bool by_rows = order == RSBG_ROW_MAJOR;
    const int64_t length = max64(1, by_rows ? entries->cols : entries->rows);
    for (int64_t k = 0; k < values->count; k++) {
        const double _Complex value = raw_value(values, k);
        if (value != 0)
            TRY(entries_add(entries, by_rows ? k / length : k % length,
                            by_rows ? k % length : k / length, value, error));
    }
    return RSBG_OK;
}
