/* Products by the vendor's library. What it cannot take as it is (gaps, ragged blocks, a conjugate
 * without a transpose) goes through vectors of our own. */
#include "backend/gpu/resident.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"

enum { LIBRARY_ALIGNMENT = 16 };

rsbg_status library_prepare(struct resident *resident, struct gpu_engine *engine, int64_t entries,
                            rsbg_error *error)
{
    const struct gpu_module *module = engine->channel.gpu.module;
    const struct gpu_variant v = engine->variant;
    double _Complex any_scalar;
    scalar_set(engine->type, &any_scalar, 0,
               2); /* not 0 or 1, for which a library may cut corners */
    if (!engine->staged_x) {
        const int64_t bytes = (max64(engine->rows, engine->cols) + MAX_BLOCK) * engine->vectors *
                              (int64_t)type_size(engine->type);
        TRY(module->acquire(RESOURCE_MEMORY, &engine->staged_x, bytes, error));
        TRY(module->acquire(RESOURCE_MEMORY, &engine->staged_y, bytes, error));
    }
    resident->library = (struct library_matrix){
        .format = v.family->format,
        .algorithm = v.family->algorithm,
        .type = engine->type,
        .block_rows = (int32_t)divide_up(resident->rows, v.r),
        .block_cols = (int32_t)divide_up(resident->cols, v.c),
        .r = v.r,
        .c = v.c,
        .block_order = v.family->block_order,
        .entries = entries,
        .stored = resident->stored,
        .rows = resident->arrays[ARRAY_ROWS],
        .columns = resident->arrays[ARRAY_COLUMNS],
        .values = resident->values,
        .transposes = engine->symmetry == SYMMETRY_GENERAL && engine->resident_count == 1,
        .vectors = v.family->many && engine->kernels[KERNEL_COMBINE] ? engine->vectors : 1};
    const struct library_product sample = {.alpha = &any_scalar,
                                           .beta = &any_scalar,
                                           .x = engine->staged_x,
                                           .y = engine->staged_y,
                                           .stream = engine->channel.stream};
    TRY(channel_finish(&engine->channel, error));
    return module->library->create(&resident->library_plan, &resident->library, &sample, error);
}

/* One side of a product: its true length, and the layout that the library wants. */
struct side {
    int64_t length, padded;
    struct strided staged;
    bool direct;
};

static struct side side_of(const struct gpu_engine *engine, const struct task *task, bool is_x)
{
    const struct resident *resident = task->resident;
    const bool along_rows = is_x == task->transpose;
    const struct strided given = is_x ? task->x : task->y;
    struct side side = {along_rows ? resident->rows : resident->cols,
                        0,
                        {is_x ? engine->staged_x : engine->staged_y, task->vectors, 1},
                        false};
    side.padded = round_up(side.length, along_rows ? engine->variant.r : engine->variant.c);
    if (!is_x && engine->channel.gpu.module->library->many_order == RSBG_COL_MAJOR)
        side.staged = (struct strided){side.staged.base, 1, side.padded};
    const size_t alignment = task->vectors > 1 ? LIBRARY_ALIGNMENT : type_size(engine->type);
    side.direct = side.padded == side.length && given.stride == side.staged.stride &&
                  (task->vectors == 1 || given.vector_stride == side.staged.vector_stride) &&
                  (uintptr_t)given.base % alignment == 0 && (task->transpose || !task->conjugate);
    return side;
}

/* conj(B) x = conj(B conj(x)) */
static rsbg_status stage_x(const struct gpu_engine *engine, const struct task *task,
                           const struct side *x, rsbg_error *error)
{
    const int64_t row_bytes = task->vectors * (int64_t)type_size(engine->type);
    const struct task copy = {.conjugate = task->conjugate && !task->transpose,
                              .alpha = 1,
                              .x = task->x,
                              .y = x->staged,
                              .vectors = task->vectors,
                              .stream = task->stream};
    if (x->padded > x->length)
        TRY(engine->channel.gpu.module->clear((char *)x->staged.base + x->length * row_bytes,
                                              (x->padded - x->length) * row_bytes, task->stream,
                                              error));
    return combine_vectors(engine, &copy, x->length, error);
}

static rsbg_status multiply_group(const struct gpu_engine *engine, const struct task *task,
                                  rsbg_error *error)
{
    const struct gpu_module *module = engine->channel.gpu.module;
    const struct side x = side_of(engine, task, true), y = side_of(engine, task, false);
    double _Complex alpha, beta;
    scalar_set(engine->type, &alpha, 0, y.direct ? task->alpha : 1);
    scalar_set(engine->type, &beta, 0, y.direct ? task->beta : 0);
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
        TRY(stage_x(engine, task, &x, error));
    if (scalar_get(engine->type, &beta, 0) == 0 && module->library->keeps_nan &&
        module->library->keeps_nan(&task->resident->library, product.op, product.vectors))
        TRY(module->clear(product.y, y.padded * task->vectors * (int64_t)type_size(engine->type),
                          task->stream, error));
    TRY(module->library->multiply(task->resident->library_plan, &product, error));
    struct task back = *task;
    back.x = y.staged;
    back.conjugate = task->conjugate && !task->transpose;
    return y.direct ? RSBG_OK : combine_vectors(engine, &back, y.length, error);
}

rsbg_status library_multiply(struct gpu_engine *engine, const struct task *task, rsbg_error *error)
{
    const int64_t many = task->transpose ? 1 : task->resident->library.vectors;
    for (int64_t first = 0, count; first < task->vectors; first += count) {
        count = task->vectors - first >= many ? many : 1;
        const struct task part = task_part(engine, task, first, count);
        TRY(multiply_group(engine, &part, error));
    }
    return RSBG_OK;
}
