/* PETSc's binary files, which are big-endian. A matrix is its class, rows, columns and entries,
 * each row's length, the columns, and the values; a vector is its class, its length and the values.
 * The sizes of integers and scalars are those of the PETSc that wrote it, which it does not say. */
#include "io/readers.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <complex.h>
#include <math.h>

enum {
    FIRST_CLASS = 1211211,
    VECTOR = 1211214,
    MATRIX = 1211216,
    LAST_CLASS = 1211230,
    DENSE = -1
};

struct cursor {
    struct text rest;
    int integer_size;
};

static rsbg_status truncated(rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_FORMAT,
                "this PETSc file does not hold the entries that it declares; it is truncated or "
                "damaged");
}

static bool take(struct raw_array *out, struct cursor *cursor, int64_t count, char kind, int size)
{
    *out = (struct raw_array){cursor->rest.begin, NULL, count, kind, size, size, true};
    if (count < 0 || count > (cursor->rest.end - cursor->rest.begin) / size)
        return false;
    cursor->rest.begin += count * size;
    return true;
}

static bool take_integers(struct raw_array *out, struct cursor *cursor, int64_t count)
{
    return take(out, cursor, count, 'i', cursor->integer_size);
}

/* Of the object that comes next, or 0. */
static int64_t next_class(struct cursor cursor)
{
    struct raw_array word;
    const int64_t found = take_integers(&word, &cursor, 1) ? raw_integer(&word, 0) : 0;
    return found >= FIRST_CLASS && found <= LAST_CLASS ? found : 0;
}

/* Doubles, double complex numbers or floats: those that end where the file or its object does. */
static bool take_values(struct raw_array *out, struct cursor *cursor, int64_t count)
{
    static const int sizes[] = {8, 16, 4};
    for (int n = 0; n < COUNT_OF(sizes); n++) {
        struct cursor after = *cursor;
        if (!take(out, &after, count, 'f', sizes[n]) ||
            (after.rest.begin < after.rest.end && !next_class(after)))
            continue;
        if (sizes[n] == 16)
            out->imaginary = out->data + (out->size = 8);
        *cursor = after;
        return true;
    }
    return false;
}

/* A pair of floats has a double's size. But the low half of a double, taken as a float, is zero or
 * of any magnitude, and seldom twice near that of the high half. */
static bool look_single_complex(const struct raw_array *values)
{
    const struct raw_array halves = {values->data, values->data + 4, values->count, 'f', 4, 8,
                                     true};
    double first = 0;
    bool several = false;
    for (int64_t k = 0; values->stride == 8 && k < values->count; k++) {
        const double complex pair = raw_value(&halves, k);
        const double ratio = fabs(cimag(pair) / (creal(pair) == 0 ? 1 : creal(pair)));
        if (cimag(pair) != 0 && !(ratio > 1e-6 && ratio < 1e3))
            return false;
        first = first == 0 ? cimag(pair) : first;
        several |= cimag(pair) != 0 && cimag(pair) != first;
    }
    return several;
}

static rsbg_status begin(struct entries *found, int64_t rows, int64_t cols,
                         const struct raw_array *values, rsbg_error *error)
{
    if (look_single_complex(values))
        found->remark = "the values are read as doubles, but look like the complex numbers of a "
                        "single-precision PETSc; if so, they are wrong: write it as Matrix Market";
    return entries_begin(found, rows, cols, values, error);
}

static rsbg_status read_dense(struct entries *found, struct cursor *cursor, int64_t rows,
                              int64_t cols, rsbg_error *error)
{
    struct raw_array values;
    TRY(entries_set_size(found, rows, cols, INT32_MAX, error));
    if (!take_values(&values, cursor, rows * cols))
        return truncated(error);
    TRY(begin(found, rows, cols, &values, error));
    return entries_add_dense(found, &values, RSBG_ROW_MAJOR, error);
}

static rsbg_status read_sparse(struct entries *found, struct cursor *cursor, int64_t rows,
                               int64_t cols, int64_t count, rsbg_error *error)
{
    struct raw_array lengths, columns, values;
    int64_t k = 0;
    TRY(entries_set_size(found, rows, cols, max64(count, 0), error));
    if (!take_integers(&lengths, cursor, rows) || !take_integers(&columns, cursor, count) ||
        !take_values(&values, cursor, count))
        return truncated(error);
    TRY(begin(found, rows, cols, &values, error));
    for (int64_t row = 0; row < rows; row++) {
        int64_t length = raw_integer(&lengths, row);
        if (length < 0 || length > count - k)
            return truncated(error);
        for (; length > 0; length--, k++)
            TRY(entries_add(found, row, raw_integer(&columns, k), raw_value(&values, k), error));
    }
    return k == count ? RSBG_OK : truncated(error);
}

rsbg_status petsc_parse(struct entries *found, struct text file, rsbg_error *error)
{
    struct cursor cursor = {file, file.begin[1] ? 4 : 8};
    const int64_t class = next_class(cursor);
    struct raw_array head;
    if (class != MATRIX && class != VECTOR)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "this PETSc file starts with neither a matrix nor a vector");
    if (!take_integers(&head, &cursor, class == MATRIX ? 4 : 2))
        return truncated(error);
    const int64_t rows = raw_integer(&head, 1);
    const int64_t cols = class == MATRIX ? raw_integer(&head, 2) : 1;
    const int64_t count = class == MATRIX ? raw_integer(&head, 3) : DENSE;
    TRY(count == DENSE ? read_dense(found, &cursor, rows, cols, error)
                       : read_sparse(found, &cursor, rows, cols, count, error));
    if (!found->remark && (next_class(cursor) == MATRIX || next_class(cursor) == class))
        found->remark = "the file holds several matrices or vectors, and the first is read";
    return RSBG_OK;
}
