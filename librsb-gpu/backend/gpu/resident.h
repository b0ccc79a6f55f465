/* A matrix, or its transpose, in a GPU's memory; and the engine that holds one or both. */
#ifndef RSBG_BACKEND_GPU_RESIDENT_H
#define RSBG_BACKEND_GPU_RESIDENT_H

#include "backend/engine.h"
#include "backend/gpu/channel.h"
#include "backend/gpu/image.h"

struct resident {
    bool transposed;
    int32_t rows, cols;
    void *arrays[ARRAY_COUNT], *values;
    int64_t bytes[ARRAY_COUNT];
    int64_t stored, gaps, slots;
    uint32_t *origin; /* on the host, once new values have come or been announced */

    struct sliced_matrix sliced;
    struct library_matrix library;
    struct library_plan *library_plan;
};

struct gpu_engine {
    struct engine engine;
    struct channel channel;
    struct gpu_variant variant;
    rsbg_type type;
    enum symmetry symmetry;
    int32_t rows, cols;
    int vectors; /* that x and y have room for */
    struct resident residents[2];
    int resident_count;
    const void *kernels[KERNEL_COUNT];
    int64_t shared_bytes;
    void *x, *y;               /* where host vectors go */
    void *staged_x, *staged_y; /* for vectors that the vendor's library cannot take as they are */
};

/* Y = alpha B X + beta Y on the device; B is a resident, transposed or conjugated or both. */
struct task {
    struct resident *resident;
    bool transpose, conjugate;
    double _Complex alpha, beta;
    struct strided x, y;
    int64_t vectors;
    void *stream;
};

rsbg_status resident_create(struct resident *resident, struct gpu_engine *engine,
                            const rsbg_matrix *matrix, bool keep_origin, rsbg_error *error);
rsbg_status resident_update(struct resident *resident, struct gpu_engine *engine,
                            const rsbg_matrix *matrix, rsbg_error *error);
void resident_destroy(struct resident *resident, const struct gpu_module *module);

/* Queues the product, whose vectors are on the device. */
rsbg_status queue_product(struct gpu_engine *engine, const struct product *product,
                          rsbg_error *error);

/* Our kernels */
rsbg_status sliced_prepare(struct resident *resident, struct gpu_engine *engine, rsbg_error *error);
rsbg_status sliced_multiply(struct gpu_engine *engine, const struct task *task, rsbg_error *error);

/* The vendor's library */
rsbg_status library_prepare(struct resident *resident, struct gpu_engine *engine, int64_t entries,
                            rsbg_error *error);
rsbg_status library_multiply(struct gpu_engine *engine, const struct task *task, rsbg_error *error);

/* `rows` rows of Y = alpha X + beta Y, or with no X of Y = beta Y. Ignores the task's resident. */
rsbg_status combine_vectors(const struct gpu_engine *engine, const struct task *task, int64_t rows,
                            rsbg_error *error);

/* The task for `count` of its vectors, from number `first`. */
struct task task_part(const struct gpu_engine *engine, const struct task *task, int64_t first,
                      int64_t count);

#endif
