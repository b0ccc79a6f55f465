/* Products by the vendor's library. What it cannot take as it is (gaps, ragged blocks, a conjugate
 * without a transpose, a y that would lose atomic additions) goes through vectors of our own. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/resident.h"

enum { LIBRARY_ALIGNMENT = 16 };

struct library_matrix library_matrix_of(const struct resident *resident, int64_t entries,
                                        int64_t stored)
{
    const struct gpu_workshop *shop = resident->shop;
    const struct gpu_variant v = shop->variant;
    return (struct library_matrix){
        .format = v.family->format,
        .algorithm = v.family->algorithm,
        .extra = v.family->extra,
        .type = shop->type,
        .block_rows = (int32_t)divide_up(resident->engine.rows, v.r),
        .block_cols = (int32_t)divide_up(resident->engine.cols, v.c),
        .r = v.r,
        .c = v.c,
        .block_order = v.family->block_order,
        .entries = entries,
        .stored = stored,
        .rows = resident->image.vendor_starts,
        .columns = resident->image.vendor_columns,
        .values = resident->image.values,
        .transposes = shop->scatters,
        .vectors = v.family->many && shop->kernels[KERNEL_COMBINE] ? shop->workshop.vectors : 1};
}

rsbg_status library_prepare(struct resident *resident, struct gpu_workshop *shop, int64_t entries,
                            rsbg_error *error)
{
    const struct gpu_module *module = shop->channel.gpu.module;
    const struct gpu_variant v = shop->variant;
    double _Complex any_scalar;
    scalar_set(shop->type, &any_scalar, 0, 2); /* not 0 or 1, for which a library may cut corners */
    if (!shop->staged_x) {
        const int64_t bytes = ((int64_t)shop->longest + MAX_BLOCK) * shop->workshop.vectors *
                              (int64_t)type_size(shop->type);
        TRY(module->acquire(RESOURCE_MEMORY, &shop->staged_x, bytes, error));
        TRY(module->acquire(RESOURCE_MEMORY, &shop->staged_y, bytes, error));
    }
    if (!is_converted(v))
        resident->library = library_matrix_of(resident, entries, resident->image.stored);
    const struct library_product sample = {.alpha = &any_scalar,
                                           .beta = &any_scalar,
                                           .x = shop->staged_x,
                                           .y = shop->staged_y,
                                           .stream = shop->channel.stream};
    TRY(channel_finish(&shop->channel, error));
    return module->library->create(&resident->library_plan, &resident->library, &sample, error);
}

/* One side of a product: its true length, and the layout that the library wants. */
struct side {
    int64_t length, padded;
    struct strided staged;
    bool direct;
};

static struct side side_of(const struct gpu_workshop *shop, const struct task *task, bool is_x)
{
    const struct resident *resident = task->resident;
    const bool along_rows = is_x == task->transpose;
    const struct strided given = is_x ? task->x : task->y;
    struct side side = {along_rows ? resident->engine.rows : resident->engine.cols,
                        0,
                        {is_x ? shop->staged_x : shop->staged_y, task->vectors, 1},
                        false};
    side.padded = round_up(side.length, along_rows ? shop->variant.r : shop->variant.c);
    if (!is_x && shop->channel.gpu.module->library->many_order == RSBG_COL_MAJOR)
        side.staged = (struct strided){side.staged.base, 1, side.padded};
    const size_t alignment = task->vectors > 1 ? LIBRARY_ALIGNMENT : type_size(shop->type);
    side.direct = side.padded == side.length && given.stride == side.staged.stride &&
                  (task->vectors == 1 || given.vector_stride == side.staged.vector_stride) &&
                  (uintptr_t)given.base % alignment == 0 && (task->transpose || !task->conjugate);
    if (!is_x && (task->transpose || shop->variant.family->varies))
        side.direct = side.direct && gpu_takes_atomics(&shop->channel.gpu, given.base);
    return side;
}

/* conj(B) x = conj(B conj(x)) */
static rsbg_status stage_x(const struct gpu_workshop *shop, const struct task *task,
                           const struct side *x, rsbg_error *error)
{
    const int64_t row_bytes = task->vectors * (int64_t)type_size(shop->type);
    const struct task copy = {.conjugate = task->conjugate && !task->transpose,
                              .alpha = 1,
                              .x = task->x,
                              .y = x->staged,
                              .vectors = task->vectors,
                              .stream = task->stream};
    if (x->padded > x->length)
        TRY(shop->channel.gpu.module->clear((char *)x->staged.base + x->length * row_bytes,
                                            (x->padded - x->length) * row_bytes, task->stream,
                                            error));
    return combine_vectors(shop, &copy, x->length, error);
}

static rsbg_status multiply_group(const struct gpu_workshop *shop, const struct task *task,
                                  rsbg_error *error)
{
    const struct gpu_module *module = shop->channel.gpu.module;
    const struct side x = side_of(shop, task, true), y = side_of(shop, task, false);
    double _Complex alpha, beta;
    scalar_set(shop->type, &alpha, 0, y.direct ? task->alpha : 1);
    scalar_set(shop->type, &beta, 0, y.direct ? task->beta : 0);
    const struct library_product product = {.op = !task->transpose  ? RSBG_NO_TRANS
                                                  : task->conjugate ? RSBG_CONJ_TRANS
                                                                    : RSBG_TRANS,
                                            .vectors = (int)task->vectors,
                                            .alpha = &alpha,
                                            .beta = &beta,
                                            .x = x.direct ? task->x.base : x.staged.base,
                                            .y = y.direct ? task->y.base : y.staged.base,
                                            .stream = task->stream};
    if (!x.direct)
        TRY(stage_x(shop, task, &x, error));
    if (scalar_get(shop->type, &beta, 0) == 0 && module->library->keeps_nan &&
        module->library->keeps_nan(&task->resident->library, product.op, product.vectors))
        TRY(module->clear(product.y, y.padded * task->vectors * (int64_t)type_size(shop->type),
                          task->stream, error));
    TRY(module->library->multiply(task->resident->library_plan, &product, error));
    struct task back = *task;
    back.x = y.staged;
    back.conjugate = task->conjugate && !task->transpose;
    return y.direct ? RSBG_OK : combine_vectors(shop, &back, y.length, error);
}

rsbg_status library_multiply(struct gpu_workshop *shop, const struct task *task, rsbg_error *error)
{
    const int64_t many = task->transpose ? 1 : task->resident->library.vectors;
    for (int64_t first = 0, count; first < task->vectors; first += count) {
        count = task->vectors - first >= many ? many : 1;
        const struct task part = task_part(shop, task, first, count);
        TRY(multiply_group(shop, &part, error));
    }
    return RSBG_OK;
}
