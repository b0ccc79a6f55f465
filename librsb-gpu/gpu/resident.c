#include "gpu/resident.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "machine/team.h"

#include <math.h>
#include <stdlib.h>

static rsbg_status lay_out(struct image *image, const struct gpu_workshop *shop,
                           const struct pattern *pattern, rsbg_error *error)
{
    const struct gpu *gpu = &shop->channel.gpu;
    const int threads = shop->channel.threads;
    struct blocking blocking;
    rsbg_status status = blocking_create(&blocking, pattern, shop->variant, threads, error);
    if (status == RSBG_OK && is_vendors(shop->variant)) {
        status = image_for_library(image, &blocking, threads, error);
    } else if (status == RSBG_OK) {
        struct slicing slicing =
            slicing_choose(shop->variant, shop->type, (double)pattern_entries(&blocking.blocks),
                           shop->workshop.vectors > 1, &gpu->properties);
        status = image_of_slices(image, &blocking, &slicing, threads, error);
    }
    blocking_destroy(&blocking);
    return status;
}

struct tracing {
    uint32_t *origin;
    const int64_t *entries;
};

static void trace_origins(const void *context, int64_t begin, int64_t end)
{
    const struct tracing t = *(const struct tracing *)context;
    for (int64_t k = begin; k < end; k++)
        if (t.origin[k] != NO_ORIGIN)
            t.origin[k] = (uint32_t)t.entries[t.origin[k]];
}

static rsbg_status upload_indices(struct resident *resident, struct gpu_workshop *shop,
                                  const struct image *image, rsbg_error *error)
{
    const struct gpu_module *module = shop->channel.gpu.module;
    const int64_t value_bytes = image->stored * (int64_t)type_size(shop->type);
    resident->stored = image->stored;
    resident->gaps = image->gaps;
    resident->slots = image->slots;
    TRY(module->acquire(RESOURCE_MEMORY, &resident->values, value_bytes, error));
    resident->engine.bytes += value_bytes;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        if (!image->arrays[i])
            continue;
        TRY(module->acquire(RESOURCE_MEMORY, &resident->arrays[i], image->bytes[i], error));
        TRY(channel_upload(
            &shop->channel, resident->arrays[i],
            (struct host_items){image->arrays[i], .size = 1, .count = image->bytes[i]}, error));
        resident->engine.bytes += resident->bytes[i] = image->bytes[i];
    }
    return RSBG_OK;
}

/* The layout depends on the pattern alone, so origins that were let go can be found again. */
static rsbg_status find_origins(struct resident *resident, const struct view *view,
                                rsbg_error *error)
{
    struct image image = {0};
    rsbg_status status = lay_out(&image, resident->shop, &view->pattern, error);
    if (status == RSBG_OK && !resident->values)
        status = upload_indices(resident, resident->shop, &image, error);
    if (status == RSBG_OK && view->origin)
        team_loop(view->threads, image.stored, trace_origins,
                  &(struct tracing){image.origin, view->origin});
    if (status == RSBG_OK) {
        resident->origin = image.origin;
        image.origin = NULL;
    }
    image_destroy(&image);
    return status;
}

static rsbg_status update(struct engine *engine, const struct view *view, rsbg_error *error)
{
    struct resident *resident = (struct resident *)engine;
    if (pattern_entries(&view->pattern) == 0)
        return RSBG_OK;
    if (!resident->origin)
        TRY(find_origins(resident, view, error));
    engine->updatable = true;
    return channel_upload(&resident->shop->channel, resident->values,
                          (struct host_items){view->matrix->values, type_size(engine->type),
                                              resident->stored, .origin = resident->origin},
                          error);
}

static void describe(const struct engine *engine, rsbg_record *map)
{
    const struct resident *resident = (const struct resident *)engine;
    if (is_vendors(resident->shop->variant))
        return;
    record_add_integer(map, "slices", resident->sliced.slice_count);
    record_add_integer(map, "pieces_of_long_rows", resident->slots);
    record_add_integer(map, "hot_columns", resident->sliced.hot_count);
}

static void release(struct engine *engine)
{
    struct resident *resident = (struct resident *)engine;
    const struct gpu *gpu = &resident->shop->channel.gpu;
    int previous = gpu->number;
    gpu_enter(gpu, &previous, NULL);
    gpu->module->library->destroy(resident->library_plan);
    for (int i = 0; i < ARRAY_COUNT; i++)
        gpu->module->release(RESOURCE_MEMORY, resident->arrays[i]);
    gpu->module->release(RESOURCE_MEMORY, resident->values);
    gpu->module->release(RESOURCE_MEMORY, resident->sliced.hot_x);
    gpu->module->release(RESOURCE_MEMORY, resident->sliced.partial_sums);
    gpu->module->release(RESOURCE_MEMORY, resident->sliced.arrivals);
    gpu_leave(gpu, previous, RSBG_OK);
    free(resident->origin);
}

/* A triangle's values stand for its entries on and below the diagonal. */
static double fill_of(const struct resident *resident, const struct view *view)
{
    double entries = (double)pattern_entries(&view->pattern);
    if (view->triangle)
        entries = fmin(entries, (entries + view->pattern.rows) / 2);
    return fmax(1, (double)(resident->stored - resident->gaps) / entries);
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
    TRY(update(*out, view, error));
    resident->engine.fill = fill_of(resident, view);
    resident->engine.updatable = shop->updates;
    if (!shop->updates) {
        free(resident->origin);
        resident->origin = NULL;
    }
    return is_vendors(shop->variant)
               ? library_prepare(resident, shop, pattern_entries(&view->pattern), error)
               : sliced_prepare(resident, shop, error);
}
