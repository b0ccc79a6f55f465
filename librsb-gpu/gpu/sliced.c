/* Products by our kernels: which to launch, and over what grid. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/resident.h"

rsbg_status sliced_prepare(struct resident *resident, struct gpu_workshop *shop, rsbg_error *error)
{
    const int32_t hot_count = resident->image.sliced.hot_count;
    const struct gpu_variant v = shop->variant;
    const struct gpu_module *module = shop->channel.gpu.module;
    if (module->takes_atomics && (is_triangle(v) || shop->scatters) && !shop->staged_y)
        TRY(module->acquire(RESOURCE_MEMORY, &shop->staged_y,
                            shop->longest * (int64_t)type_size(shop->type), error));
    shop->shared_bytes = max64(shop->shared_bytes, hot_count * (int64_t)type_size(shop->type));
    for (enum kernel kernel = 0; kernel < KERNEL_COMBINE; kernel++)
        if (is_triangle(v) == (kernel == KERNEL_MIRRORED) &&
            (v.family->diagonals || kernel != KERNEL_DIAGONALS) &&
            (v.family->hot || (kernel != KERNEL_HOT && kernel != KERNEL_PACK)))
            TRY(module->load(&shop->kernels[kernel],
                             (struct kernel_key){kernel, shop->type, v.r, v.c, v.codec},
                             kernel == KERNEL_HOT ? shop->shared_bytes : 0, error));
    return RSBG_OK;
}

static rsbg_status run(const struct gpu_workshop *shop, const struct task *task, enum kernel kernel,
                       struct grid grid, int64_t count, rsbg_error *error)
{
    const enum symmetry symmetry =
        task->resident ? task->resident->engine.symmetry : SYMMETRY_GENERAL;
    struct launch call = {.x = task->x,
                          .y = task->y,
                          .x_rows = task->x_rows,
                          .y_rows = task->y_rows,
                          .count = count,
                          .vectors = (int)task->vectors,
                          .conjugate = task->conjugate,
                          .mirror_conjugate = symmetry == SYMMETRY_HERMITIAN,
                          .mirror_negate = symmetry == SYMMETRY_SKEW};
    if (!shop->kernels[kernel])
        return FAIL(error, RSBG_ERROR_UNAVAILABLE,
                    "this product needs our kernels, which were not built for %s: configure with "
                    "it among the ARCHITECTURES",
                    shop->channel.gpu.properties.target);
    if (task->resident)
        call.matrix = task->resident->image.sliced;
    scalar_set(shop->type, call.alpha, 0, task->alpha);
    scalar_set(shop->type, call.beta, 0, task->beta);
    return shop->channel.gpu.module->launch(shop->kernels[kernel], grid, &call, task->stream,
                                            error);
}

static struct grid grid_of(int64_t threads)
{
    return (struct grid){divide_up(threads, BLOCK_THREADS), BLOCK_THREADS, 0};
}

rsbg_status combine_vectors(const struct gpu_workshop *shop, const struct task *task, int64_t rows,
                            rsbg_error *error)
{
    const int64_t most_threads = (int64_t)shop->channel.gpu.properties.multiprocessors << 12;
    if (rows == 0 || (!task->x.base && task->beta == 1))
        return RSBG_OK;
    return run(shop, task, KERNEL_COMBINE, grid_of(min64(rows * task->vectors, most_threads)), rows,
               error);
}

static rsbg_status scale_then(const struct gpu_workshop *shop, const struct task *task,
                              enum kernel kernel, rsbg_error *error)
{
    const struct sliced_matrix *a = &task->resident->image.sliced;
    struct task scaling = *task;
    scaling.x.base = NULL;
    TRY(combine_vectors(shop, &scaling, a->cols, error));
    return run(shop, task, kernel, grid_of((int64_t)a->slice_count * SLICE_LANES), 0, error);
}

/* Where y would lose atomic additions, they go to a vector of our own. */
static rsbg_status add_atomically(const struct gpu_workshop *shop, const struct task *task,
                                  enum kernel kernel, rsbg_error *error)
{
    if (gpu_takes_atomics(&shop->channel.gpu, task->y.base))
        return scale_then(shop, task, kernel, error);
    struct task there = *task, back = *task;
    there.y = back.x = (struct strided){shop->staged_y, 1, 0};
    there.beta = 0;
    back.alpha = 1;
    back.conjugate = false;
    TRY(scale_then(shop, &there, kernel, error));
    return combine_vectors(shop, &back, task->resident->image.sliced.cols, error);
}

static rsbg_status multiply_hot(const struct gpu_workshop *shop, const struct task *task,
                                rsbg_error *error)
{
    const struct sliced_matrix *a = &task->resident->image.sliced;
    const struct grid grid = {min64(shop->channel.gpu.properties.multiprocessors, a->slice_count),
                              HOT_BLOCK_THREADS, shop->shared_bytes};
    TRY(run(shop, task, KERNEL_PACK, grid_of(a->hot_count), 0, error));
    return run(shop, task, KERNEL_HOT, grid, 0, error);
}

/* The kernels for one vector take it without gaps; those for many take any strides. */
static rsbg_status multiply_group(const struct gpu_workshop *shop, const struct task *task,
                                  rsbg_error *error)
{
    const struct sliced_matrix *a = &task->resident->image.sliced;
    const int64_t lanes = (int64_t)a->slice_count * SLICE_LANES;
    if (is_triangle(shop->variant))
        return add_atomically(shop, task, KERNEL_MIRRORED, error);
    if (task->transpose)
        return add_atomically(shop, task, KERNEL_SCATTERED, error);
    if (task->vectors > 1 || task->x.stride != 1 || task->y.stride != 1)
        return run(shop, task, task->x.stride == 1 ? KERNEL_MANY_COLUMNS : KERNEL_MANY_ROWS,
                   grid_of(lanes *
                           (shop->variant.codec ? a->r : many_groups(a->r, type_size(shop->type)))),
                   0, error);
    if (a->hot_count)
        return multiply_hot(shop, task, error);
    return run(shop, task, shop->variant.family->diagonals ? KERNEL_DIAGONALS : KERNEL_BLOCKS,
               grid_of(lanes), 0, error);
}

rsbg_status sliced_multiply(struct gpu_workshop *shop, const struct task *task, rsbg_error *error)
{
    const int64_t group = is_triangle(shop->variant) || task->transpose ? 1 : VECTOR_GROUP;
    for (int64_t first = 0; first < task->vectors; first += group) {
        const struct task part = task_part(shop, task, first, min64(group, task->vectors - first));
        TRY(multiply_group(shop, &part, error));
    }
    return RSBG_OK;
}
