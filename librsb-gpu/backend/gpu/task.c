/* From the product that was asked for to one that a resident can do. */
#include "backend/gpu/resident.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"

struct task task_part(const struct gpu_engine *engine, const struct task *task, int64_t first,
                      int64_t count)
{
    const int64_t size = (int64_t)type_size(engine->type);
    struct task part = *task;
    if (part.x.base)
        part.x.base = (char *)part.x.base + first * part.x.vector_stride * size;
    part.y.base = (char *)part.y.base + first * part.y.vector_stride * size;
    part.vectors = count;
    return part;
}

static struct strided strides_of(const void *base, const struct product *product, int64_t leading)
{
    if (product->order == RSBG_ROW_MAJOR)
        return (struct strided){(void *)base, leading, 1};
    return (struct strided){(void *)base, 1, leading};
}

/* With a symmetry, the transpose is the matrix itself, its conjugate or its negative. */
static struct task task_of(struct gpu_engine *engine, const struct product *product)
{
    struct task task = {.resident = engine->residents,
                        .transpose = product->op != RSBG_NO_TRANS,
                        .conjugate = product->op == RSBG_CONJ_TRANS,
                        .alpha = product->alpha,
                        .beta = product->beta,
                        .x = strides_of(product->x, product, product->ldx),
                        .y = strides_of(product->y, product, product->ldy),
                        .vectors = product->vectors,
                        .stream = product->stream};
    if (task.transpose && engine->symmetry != SYMMETRY_GENERAL) {
        task.transpose = false;
        task.conjugate ^= engine->symmetry == SYMMETRY_HERMITIAN;
        task.alpha *= engine->symmetry == SYMMETRY_SKEW ? -1 : 1;
    }
    if (engine->resident_count == 2 && task.resident->transposed != task.transpose)
        task.resident++;
    task.transpose ^= task.resident->transposed;
    task.conjugate &= type_is_complex(engine->type);
    return task;
}

static rsbg_status scale_only(struct gpu_engine *engine, struct task *task, int64_t rows,
                              rsbg_error *error)
{
    task->x.base = NULL;
    for (int64_t first = 0; first < task->vectors; first += VECTOR_GROUP) {
        const struct task part =
            task_part(engine, task, first, min64(VECTOR_GROUP, task->vectors - first));
        TRY(combine_vectors(engine, &part, rows, error));
    }
    return RSBG_OK;
}

rsbg_status queue_product(struct gpu_engine *engine, const struct product *product,
                          rsbg_error *error)
{
    struct task task = task_of(engine, product);
    if (engine->resident_count == 0)
        return scale_only(engine, &task, product->op == RSBG_NO_TRANS ? engine->rows : engine->cols,
                          error);
    return engine->variant.family->vendor ? library_multiply(engine, &task, error)
                                          : sliced_multiply(engine, &task, error);
}
