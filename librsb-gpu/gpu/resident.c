#include "gpu/resident.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"

#include <math.h>

/* ---- A view's arrays on the device ---- */

/* What is not there already is uploaded, into one allocation. */
struct delivery {
    const struct view *view;
    const struct gpu_remote *remote;
    bool values_only;
    struct device_csr csr;
    void *memory;
};

static bool needs_pattern(const struct delivery *d)
{
    return !d->values_only && (!d->remote || d->view->lineage);
}

static void carve_delivery(struct carving *carving, void *context)
{
    struct delivery *d = context;
    const struct pattern *pattern = &d->view->pattern;
    const int64_t entries = pattern_entries(pattern);
    if (needs_pattern(d))
        d->csr.pattern =
            (struct pattern){pattern->rows, pattern->cols,
                             carve(carving, (int64_t)pattern->rows + 1, sizeof(int64_t)),
                             carve(carving, entries, sizeof(int32_t))};
    if (needs_pattern(d) && d->view->origin)
        d->csr.origin = carve(carving, entries, sizeof(int64_t));
    if (!d->remote)
        d->csr.values = carve(carving, entries, (size_t)d->csr.value_size);
}

static rsbg_status upload(struct channel *channel, const void *to, const void *from, int64_t count,
                          size_t size, rsbg_error *error)
{
    return channel_upload(channel, (void *)to,
                          (struct host_items){(void *)from, size, .count = count}, error);
}

static rsbg_status deliver(struct delivery *d, struct queue *queue, struct channel *channel)
{
    const struct view *view = d->view;
    const struct pattern *from = &view->pattern, *to = &d->csr.pattern;
    const int64_t entries = pattern_entries(from);
    const size_t size = type_size(view->matrix->type);
    d->remote = gpu_remote_on(view->matrix, queue->gpu);
    d->csr = d->remote ? d->remote->csr : (struct device_csr){.value_size = (int)size};
    if (d->remote && !needs_pattern(d))
        return RSBG_OK;
    d->memory = queue_carve(queue, carve_delivery, d).memory;
    TRY(queue->status);
    if (needs_pattern(d)) {
        TRY(upload(channel, to->row_start, from->row_start, (int64_t)from->rows + 1,
                   sizeof(int64_t), queue->error));
        TRY(upload(channel, to->columns, from->columns, entries, sizeof(int32_t), queue->error));
    }
    if (d->csr.origin)
        TRY(upload(channel, d->csr.origin, view->origin, entries, sizeof(int64_t), queue->error));
    if (!d->remote)
        TRY(upload(channel, d->csr.values, view->matrix->values, entries, size, queue->error));
    return channel_finish(channel, queue->error);
}

/* ---- The engine ---- */

/* The old image stays if there is no room for the new. */
static rsbg_status encode(struct resident *resident, struct queue *queue,
                          const struct delivery *delivery, bool updatable)
{
    const struct gpu_workshop *shop = resident->shop;
    const struct order order = {delivery->csr,
                                pattern_entries(&delivery->view->pattern),
                                shop->variant,
                                shop->type,
                                shop->workshop.vectors > 1,
                                updatable};
    struct image image;
    const rsbg_status status = encode_image(&image, queue, &order);
    image_release(status == RSBG_OK ? &resident->image : &image, queue->gpu);
    TRY(status);
    resident->image = image;
    resident->engine.bytes = image.bytes;
    resident->engine.updatable = updatable;
    return RSBG_OK;
}

static rsbg_status gather(const struct resident *resident, struct queue *queue,
                          const struct delivery *delivery)
{
    const struct image *image = &resident->image;
    queue_stage(queue, gather_values_stage,
                &(struct setup){.source = delivery->csr, image->values, image->origin},
                image->stored);
    return delivery->memory ? queue_finish(queue) : queue->status;
}

/* A plan that did not expect updates is encoded once more, the same way but with its origins.
 * One with a codec is encoded afresh each time. */
static rsbg_status fill(struct resident *resident, const struct view *view, bool updatable,
                        rsbg_error *error)
{
    struct gpu_workshop *shop = resident->shop;
    struct queue queue = {&shop->channel.gpu, shop->stream, .error = error};
    struct delivery delivery = {view, .values_only = resident->engine.updatable};
    if (is_converted(shop->variant))
        return library_fill(resident, &queue, view);
    rsbg_status status = deliver(&delivery, &queue, &shop->channel);
    if (status == RSBG_OK)
        status = delivery.values_only
                     ? gather(resident, &queue, &delivery)
                     : encode(resident, &queue, &delivery, updatable && !shop->variant.codec);
    queue.gpu->module->release(RESOURCE_MEMORY, delivery.memory);
    return status;
}

static rsbg_status update(struct engine *engine, const struct view *view, rsbg_error *error)
{
    return pattern_entries(&view->pattern) ? fill((struct resident *)engine, view, true, error)
                                           : RSBG_OK;
}

static void describe(const struct engine *engine, rsbg_record *map)
{
    const struct resident *resident = (const struct resident *)engine;
    if (is_vendors(resident->shop->variant))
        return;
    record_add_integer(map, "slices", resident->image.sliced.slice_count);
    record_add_integer(map, "pieces_of_long_rows", resident->image.slots);
    record_add_integer(map, "hot_columns", resident->image.sliced.hot_count);
}

static void release(struct engine *engine)
{
    struct resident *resident = (struct resident *)engine;
    const struct gpu *gpu = &resident->shop->channel.gpu;
    int previous;
    if (gpu_enter(gpu, &previous, NULL) != RSBG_OK)
        return;
    gpu->module->library->destroy(resident->library_plan);
    if (is_converted(resident->shop->variant))
        library_release_arrays(gpu, &resident->library);
    image_release(&resident->image, gpu);
    gpu_leave(gpu, previous, RSBG_OK);
}

/* A triangle's values stand for its entries on and below the diagonal. */
static double fill_ratio(const struct image *image, const struct view *view)
{
    double entries = (double)pattern_entries(&view->pattern);
    if (view->triangle)
        entries = fmin(entries, (entries + view->pattern.rows) / 2);
    return fmax(1, (double)(image->stored - image->gaps) / entries);
}

rsbg_status resident_create(struct workshop *workshop, struct engine **out, const struct view *view,
                            rsbg_error *error)
{
    static const struct engine_methods methods = {resident_multiply, NULL, update, describe,
                                                  release};
    struct gpu_workshop *shop = (struct gpu_workshop *)workshop;
    struct resident *resident = engine_create(sizeof *resident, &methods, view);
    if (!resident)
        return OUT_OF_MEMORY(error, "an engine");
    *out = &resident->engine;
    resident->shop = shop;
    if (pattern_entries(&view->pattern) == 0)
        return RSBG_OK;
    /* Sliced ELL always keeps its origins, lest an update take the arrays from under its plan. */
    TRY(fill(resident, view, shop->updates || is_vendors(shop->variant), error));
    resident->engine.fill = fill_ratio(&resident->image, view);
    return is_vendors(shop->variant)
               ? library_prepare(resident, shop, pattern_entries(&view->pattern), error)
               : sliced_prepare(resident, shop, error);
}
