/* From the product that was asked for to one that a resident can do. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/resident.h"

static struct strided strides_of(const void *base, const struct product *product, int64_t leading)
{
    if (product->order == RSBG_ROW_MAJOR)
        return (struct strided){(void *)base, leading, 1};
    return (struct strided){(void *)base, 1, leading};
}

static struct task task_of(const struct gpu_workshop *shop, const struct product *product)
{
    return (struct task){.transpose = op_transposes(product->op),
                         .conjugate = op_conjugates(product->op) && type_is_complex(shop->type),
                         .alpha = product->alpha,
                         .beta = product->beta,
                         .x = strides_of(product->x, product, product->ldx),
                         .y = strides_of(product->y, product, product->ldy),
                         .vectors = product->vectors,
                         .stream = product->stream};
}

static rsbg_status combine_all(const struct gpu_workshop *shop, const struct task *task,
                               int64_t rows, rsbg_error *error)
{
    for (int64_t first = 0; first < task->vectors; first += VECTOR_GROUP) {
        const struct task part =
            task_part(shop, task, first, min64(VECTOR_GROUP, task->vectors - first));
        TRY(combine_vectors(shop, &part, rows, error));
    }
    return RSBG_OK;
}

static rsbg_status scale_only(const struct gpu_workshop *shop, struct task task, int64_t rows,
                              rsbg_error *error)
{
    task.x.base = NULL;
    return combine_all(shop, &task, rows, error);
}

rsbg_status resident_multiply(struct engine *engine, const struct product *product,
                              rsbg_error *error)
{
    struct resident *resident = (struct resident *)engine;
    struct gpu_workshop *shop = resident->shop;
    struct task task = task_of(shop, product);
    if (!resident->image.values)
        return scale_only(shop, task, task.transpose ? engine->cols : engine->rows, error);
    task.resident = resident;
    return is_vendors(shop->variant) ? library_multiply(shop, &task, error)
                                     : sliced_multiply(shop, &task, error);
}

rsbg_status gpu_select(struct workshop *workshop, struct selection selection,
                       const struct product *product, rsbg_error *error)
{
    const struct gpu_workshop *shop = (const struct gpu_workshop *)workshop;
    struct task task = task_of(shop, product);
    if (task.transpose)
        TRY(scale_only(shop, task, selection.length, error));
    *(task.transpose ? &task.y_rows : &task.x_rows) = selection.rows;
    task.alpha = 1;
    task.beta = task.transpose ? 1 : task.beta;
    task.conjugate = false;
    return combine_all(shop, &task, selection.count, error);
}
