/* MATLAB's files, through matio. */
#include "io/readers.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "io/module/matlab_check.h"

#include <matio.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* How likely a variable is to be the one that is meant. */
enum claim { NO_CLAIM, DENSE, SPARSE, NAMED_A, PROBLEM };

static enum claim claim_of(const matvar_t *variable)
{
    const char *name = variable->name ? variable->name : "";
    const enum matio_classes class = variable->class_type;
    if (class == MAT_C_STRUCT && variable->rank == 2 && variable->dims[0] == 1 &&
        variable->dims[1] == 1)
        return strcmp(name, "Problem") == 0 ? PROBLEM : NO_CLAIM;
    if (class < MAT_C_SPARSE || class > MAT_C_UINT64)
        return NO_CLAIM;
    return strcmp(name, "A") == 0 ? NAMED_A : class == MAT_C_SPARSE ? SPARSE : DENSE;
}

static rsbg_status choose_variable(char names[2][64], mat_t *file, rsbg_error *error)
{
    enum claim best = NO_CLAIM;
    int rivals = 0;
    for (matvar_t *variable; (variable = Mat_VarReadNextInfo(file)); Mat_VarFree(variable)) {
        const enum claim claim = claim_of(variable);
        if (claim < best || !variable->name)
            continue;
        rivals = claim == best ? rivals + 1 : 1;
        best = claim;
        snprintf(names[rivals > 1], sizeof names[0], "%s", variable->name);
    }
    if (best == NO_CLAIM)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "this MATLAB file has no matrix and no struct Problem, or is truncated");
    return rivals == 1 ? RSBG_OK
                       : FAIL(error, RSBG_ERROR_FORMAT,
                              "this MATLAB file has several matrices, such as %s and %s; save "
                              "one alone, or one as A",
                              names[0], names[1]);
}

static struct raw_array values_of(const matvar_t *variable, const void *data, int64_t count)
{
    const mat_complex_split_t *parts = data;
    const enum matio_types type = variable->data_type;
    const int size = (int)Mat_SizeOf(type);
    const bool is_signed =
        type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
    const bool split = variable->isComplex && data;
    return (struct raw_array){split ? parts->Re : data,
                              split ? parts->Im : NULL,
                              data && size >= 1 && size <= 8 ? count : 0,
                              (char)(type == MAT_T_DOUBLE || type == MAT_T_SINGLE ? 'f'
                                     : is_signed                                  ? 'i'
                                                                                  : 'u'),
                              size,
                              size,
                              HOST_IS_BIG_ENDIAN};
}

static struct raw_array indices_of(const void *array, int64_t count)
{
    return (struct raw_array){array, NULL, array ? count : 0, 'u', 4, 4, HOST_IS_BIG_ENDIAN};
}

static rsbg_status add_matrix(struct entries *found, const matvar_t *a, rsbg_error *error)
{
    if (!a || a->rank != 2 || claim_of(a) == NO_CLAIM || claim_of(a) == PROBLEM)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "this MATLAB file's variable is damaged, or is no matrix of two dimensions");
    const int64_t rows = (int64_t)a->dims[0], cols = (int64_t)a->dims[1];
    TRY(entries_set_size(found, rows, cols, INT32_MAX, error));
    if (a->class_type != MAT_C_SPARSE) {
        const struct raw_array values = values_of(a, a->data, rows * cols);
        if (values.count != rows * cols)
            return FAIL(error, RSBG_ERROR_FORMAT, "this MATLAB file's values are damaged");
        TRY(entries_begin(found, rows, cols, &values, error));
        return entries_add_dense(found, &values, RSBG_COL_MAJOR, error);
    }
    const mat_sparse_t sparse = a->data ? *(const mat_sparse_t *)a->data : (mat_sparse_t){0};
    const struct by_lines arrays = {true,
                                    1,
                                    1,
                                    indices_of(sparse.jc, sparse.njc),
                                    indices_of(sparse.ir, sparse.nir),
                                    values_of(a, sparse.data, sparse.ndata)};
    TRY(entries_begin(found, rows, cols, &arrays.values, error));
    return entries_add_lines(found, &arrays, error);
}

static rsbg_status read_open(struct entries *found, mat_t *file, rsbg_error *error)
{
    char names[2][64];
    TRY(choose_variable(names, file, error));
    matvar_t *variable = Mat_VarRead(file, names[0]);
    const bool wrapped = variable && claim_of(variable) == PROBLEM;
    const rsbg_status status = add_matrix(
        found, wrapped ? Mat_VarGetStructFieldByName(variable, "A", 0) : variable, error);
    Mat_VarFree(variable);
    return status;
}

/* Version 7.3 goes through HDF5, which may not be safe for threads. */
static rsbg_status read_matlab(struct entries *found, const char *path, rsbg_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    TRY(matlab_check(path, error));
    pthread_mutex_lock(&lock);
    mat_t *file = Mat_Open(path, MAT_ACC_RDONLY);
    const rsbg_status status =
        file ? read_open(found, file, error)
             : FAIL(error, RSBG_ERROR_FORMAT,
                    "this MATLAB file is truncated or damaged, or matio was built without its "
                    "version");
    if (file)
        Mat_Close(file);
    pthread_mutex_unlock(&lock);
    return status;
}

RSBG_API const struct file_module rsbg_file_module = {FILE_MODULE_VERSION, read_matlab};
