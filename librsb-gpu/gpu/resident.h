/* A view in a GPU's memory, and what the residents of one plan share. */
#ifndef RSBG_GPU_RESIDENT_H
#define RSBG_GPU_RESIDENT_H

#include "gpu/channel.h"
#include "gpu/encode.h"
#include "gpu/remote.h"
#include "transform/transform.h"

struct resident {
    struct engine engine;
    struct gpu_workshop *shop;
    struct image image;
    struct library_matrix library;
    struct library_plan *library_plan;
};

struct gpu_workshop {
    struct workshop workshop;
    struct channel channel;
    void *stream; /* of the build or the update in hand */
    struct gpu_variant variant;
    rsbg_type type;
    int32_t longest; /* of the matrix's sides */
    bool updates;    /* are expected */
    bool scatters;   /* a resident has to multiply by its transpose too */
    const void *kernels[KERNEL_COUNT];
    int64_t shared_bytes;
    void *staged_x, *staged_y; /* for vectors that a product cannot take as they are */
};

/* Y = alpha B X + beta Y on the device; B is a resident, transposed or conjugated or both. */
struct task {
    struct resident *resident;
    bool transpose, conjugate;
    double _Complex alpha, beta;
    struct strided x, y;
    int64_t vectors;
    void *stream;
    const uint32_t *x_rows, *y_rows; /* for combine_vectors, as in struct launch */
};

/* The workshop's method `build`. These all need the GPU entered. */
rsbg_status resident_create(struct workshop *workshop, struct engine **out, const struct view *view,
                            rsbg_error *error);

/* Both queue a product whose vectors are on the device. */
rsbg_status resident_multiply(struct engine *engine, const struct product *product,
                              rsbg_error *error);
rsbg_status gpu_select(struct workshop *workshop, struct selection selection,
                       const struct product *product, rsbg_error *error);

/* Our kernels */
rsbg_status sliced_prepare(struct resident *resident, struct gpu_workshop *shop, rsbg_error *error);
rsbg_status sliced_multiply(struct gpu_workshop *shop, const struct task *task, rsbg_error *error);

/* The vendor's library */
struct library_matrix library_matrix_of(const struct resident *resident, int64_t entries,
                                        int64_t stored);
/* Gives a converted variant its arrays, or those new values. */
rsbg_status library_fill(struct resident *resident, struct queue *queue, const struct view *view);
void library_release_arrays(const struct gpu *gpu, const struct library_matrix *a);
rsbg_status library_prepare(struct resident *resident, struct gpu_workshop *shop, int64_t entries,
                            rsbg_error *error);
rsbg_status library_multiply(struct gpu_workshop *shop, const struct task *task, rsbg_error *error);

/* `rows` rows of Y = alpha X + beta Y, or with no X of Y = beta Y. Ignores the task's resident. */
rsbg_status combine_vectors(const struct gpu_workshop *shop, const struct task *task, int64_t rows,
                            rsbg_error *error);

/* The task for `count` of its vectors, from number `first`. */
static inline struct task task_part(const struct gpu_workshop *shop, const struct task *task,
                                    int64_t first, int64_t count)
{
    const int64_t size = (int64_t)type_size(shop->type);
    struct task part = *task;
    if (part.x.base)
        part.x.base = (char *)part.x.base + first * part.x.vector_stride * size;
    part.y.base = (char *)part.y.base + first * part.y.vector_stride * size;
    part.vectors = count;
    return part;
}

#endif
