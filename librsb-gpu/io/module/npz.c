/* What scipy.sparse.save_npz writes: arrays named format, shape and data, and the format's indices.
 */
#include "io/readers.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "io/module/npy.h"

#include <stdlib.h>
#include <string.h>

enum array { FORMAT, SHAPE, DATA, FIRST_INDICES, SECOND_INDICES, ARRAY_COUNT };

struct npz {
    zip_t *archive;
    struct npy arrays[ARRAY_COUNT];
    struct entries *found;
    rsbg_error *error;
};

static rsbg_status misfit(const struct npz *npz)
{
    return FAIL(npz->error, RSBG_ERROR_FORMAT,
                "the arrays' types and shapes do not make a sparse matrix; the file is damaged");
}

static rsbg_status read_integers(struct npz *npz, enum array which, const char *name)
{
    TRY(npy_read(&npz->arrays[which], npz->archive, name, npz->error));
    return npz->arrays[which].numbers.kind == 'f' ? misfit(npz) : RSBG_OK;
}

static rsbg_status read_compressed(struct npz *npz, bool of_columns)
{
    const struct npy *data = &npz->arrays[DATA];
    const int64_t r = data->axes == 3 ? data->shape[1] : 1,
                  c = data->axes == 3 ? data->shape[2] : 1;
    if (r < 1 || c < 1 || max64(r, c) > INT32_MAX || npz->found->rows % r || npz->found->cols % c)
        return misfit(npz);
    TRY(read_integers(npz, FIRST_INDICES, "indptr"));
    TRY(read_integers(npz, SECOND_INDICES, "indices"));
    const struct by_lines arrays = {
        of_columns,   r, c, npz->arrays[FIRST_INDICES].numbers, npz->arrays[SECOND_INDICES].numbers,
        data->numbers};
    return entries_add_lines(npz->found, &arrays, npz->error);
}

/* Newer releases may have one array, with a line for each axis. */
static rsbg_status read_coordinates(struct npz *npz)
{
    const struct raw_array *values = &npz->arrays[DATA].numbers;
    const bool joint = npy_is_there(npz->archive, "coords");
    const int64_t axes = npz->arrays[SHAPE].numbers.count;
    TRY(read_integers(npz, FIRST_INDICES, joint ? "coords" : "row"));
    if (!joint)
        TRY(read_integers(npz, SECOND_INDICES, "col"));
    const struct raw_array *rows = &npz->arrays[FIRST_INDICES].numbers,
                           *columns = joint ? rows : &npz->arrays[SECOND_INDICES].numbers;
    if (rows->count != (joint ? axes : 1) * values->count || columns->count != rows->count)
        return misfit(npz);
    for (int64_t k = 0; k < values->count; k++) {
        const int64_t last = raw_integer(columns, k + columns->count - values->count);
        TRY(entries_add(npz->found, axes == 1 ? last : raw_integer(rows, k), axes == 1 ? 0 : last,
                        raw_value(values, k), npz->error));
    }
    return RSBG_OK;
}

/* Zeros are taken for padding, as in SciPy's own conversions. */
static rsbg_status read_diagonals(struct npz *npz)
{
    const struct npy *data = &npz->arrays[DATA];
    const struct raw_array *offsets = &npz->arrays[FIRST_INDICES].numbers;
    TRY(read_integers(npz, FIRST_INDICES, "offsets"));
    if (data->axes != 2 || data->shape[0] != offsets->count)
        return misfit(npz);
    for (int64_t k = 0; k < data->numbers.count; k++) {
        const int64_t column = k % data->shape[1];
        const int64_t row =
            column - clamp64(raw_integer(offsets, k / data->shape[1]), INT32_MIN, INT32_MAX);
        const double _Complex value = raw_value(&data->numbers, k);
        if (value != 0 && row >= 0 && row < npz->found->rows && column < npz->found->cols)
            TRY(entries_add(npz->found, row, column, value, npz->error));
    }
    return RSBG_OK;
}

static bool has_format(const struct npz *npz, const char name[3])
{
    const struct raw_array *letters = &npz->arrays[FORMAT].numbers;
    for (int n = 0; n < 3; n++)
        if (letters->count != 3 || raw_integer(letters, n) != name[n])
            return false;
    return true;
}

/* An array of one axis becomes a column. As CSR it has one line, like a column of CSC. */
static rsbg_status read_matrix(struct npz *npz)
{
    const struct raw_array *shape = &npz->arrays[SHAPE].numbers;
    if (!npy_is_there(npz->archive, "format"))
        return FAIL(npz->error, RSBG_ERROR_FORMAT,
                    "this zip archive was not written by scipy.sparse.save_npz; unpack it with "
                    "'unzip', and read the matrix inside");
    TRY(read_integers(npz, FORMAT, "format"));
    TRY(read_integers(npz, SHAPE, "shape"));
    if (shape->count != 1 && shape->count != 2)
        return FAIL(npz->error, RSBG_ERROR_FORMAT, "this sparse array has %lld axes, not two",
                    (long long)shape->count);
    const int64_t rows = raw_integer(shape, 0),
                  cols = shape->count == 2 ? raw_integer(shape, 1) : 1;
    TRY(entries_set_size(npz->found, rows, cols, INT32_MAX, npz->error));
    TRY(npy_read(&npz->arrays[DATA], npz->archive, "data", npz->error));
    TRY(entries_begin(npz->found, rows, cols, &npz->arrays[DATA].numbers, npz->error));
    if (has_format(npz, "csr") || has_format(npz, "bsr") || has_format(npz, "csc"))
        return read_compressed(npz, has_format(npz, "csc") || shape->count == 1);
    if (has_format(npz, "coo"))
        return read_coordinates(npz);
    return has_format(npz, "dia") ? read_diagonals(npz)
                                  : FAIL(npz->error, RSBG_ERROR_FORMAT,
                                         "the format is none of csr, csc, bsr, coo and dia");
}

static rsbg_status read_npz(struct entries *found, const char *path, rsbg_error *error)
{
    struct npz npz = {zip_open(path, ZIP_RDONLY, NULL), .found = found, error};
    if (!npz.archive)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "the zip archive is truncated or damaged; fetch the file again");
    const rsbg_status status = read_matrix(&npz);
    for (enum array which = 0; which < ARRAY_COUNT; which++)
        free(npz.arrays[which].memory);
    zip_discard(npz.archive);
    return status;
}

RSBG_API const struct file_module rsbg_file_module = {FILE_MODULE_VERSION, read_npz};
