#include "matrix/remote.h"

#include "base/error.h"
#include "matrix/rows.h"

static rsbg_status fetch_locked(rsbg_matrix *matrix, bool values_too, rsbg_error *error)
{
    struct remote *remote = matrix->remote;
    if (remote->lacks_pattern)
        TRY(remote->methods->fetch_pattern(remote, &matrix->pattern, error));
    remote->lacks_pattern = false;
    if (!values_too || !remote->lacks_values)
        return RSBG_OK;
    TRY(matrix_own_values(matrix, false, error));
    TRY(remote->methods->fetch_values(remote, matrix->values, error));
    remote->lacks_values = false;
    return RSBG_OK;
}

/* It is no change to the matrix that its users could see. */
static rsbg_status fetch(const rsbg_matrix *matrix, bool values_too, rsbg_error *error)
{
    if (!matrix->remote)
        return RSBG_OK;
    pthread_mutex_lock(&matrix->remote->lock);
    rsbg_status status = fetch_locked((rsbg_matrix *)matrix, values_too, error);
    pthread_mutex_unlock(&matrix->remote->lock);
    return status;
}

rsbg_status matrix_fetch_pattern(const rsbg_matrix *matrix, rsbg_error *error)
{
    return fetch(matrix, false, error);
}

rsbg_status matrix_fetch(const rsbg_matrix *matrix, rsbg_error *error)
{
    return fetch(matrix, true, error);
}

static uint64_t hash_places(const void *context, struct row_range rows)
{
    const struct pattern *pattern = context;
    uint64_t sum = 0;
    for (int32_t row = rows.begin; row < rows.end; row++)
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++)
            sum += place_hash(row, pattern->columns[k]);
    return sum;
}

uint64_t matrix_place_hash(const rsbg_matrix *matrix)
{
    return matrix_is_remote(matrix)
               ? matrix->remote->hash
               : pattern_sum(&matrix->pattern, matrix->threads, hash_places, &matrix->pattern);
}
