/* Matrices from a caller's arrays on a GPU. */
#ifndef RSBG_GPU_REMOTE_H
#define RSBG_GPU_REMOTE_H

#include "gpu/queue.h"
#include "matrix/import.h"
#include "matrix/remote.h"

struct gpu_remote {
    struct remote remote;
    struct gpu gpu;
    rsbg_type type;
    int64_t entries;       /* that were given */
    struct device_csr csr; /* its pattern only if the arrays are canonical */
    void *stream;          /* the caller's, on which the values are or will be ready */
    void *ready;           /* an event there */

    /* In one allocation, with what of the pattern is not the caller's own */
    void *memory;
    struct verdict *verdict;
    struct findings *findings;
    struct neighbours *neighbours;
    struct excerpt_entry *excerpt;
    struct ball *balls;
};

/* The arrays are CSR. */
rsbg_status gpu_import(rsbg_matrix **out, const struct arrays *arrays, void *stream,
                       const rsbg_options *options, rsbg_error *error);
/* Of a matrix from gpu_import. */
rsbg_status gpu_set_values(rsbg_matrix *matrix, const void *values, void *stream,
                           rsbg_error *error);

/* NULL unless the matrix, with its latest values, lies on this GPU. */
const struct gpu_remote *gpu_remote_on(const rsbg_matrix *matrix, const struct gpu *gpu);

/* Runs `work` with the matrix's GPU entered, and no other thread at work on the matrix. It gets the
 * default stream, since the caller's may be gone. */
typedef rsbg_status remote_work(struct gpu_remote *remote, struct queue *queue, void *context);
rsbg_status gpu_remote_do(struct remote *remote, remote_work *work, void *context,
                          rsbg_error *error);

#endif
