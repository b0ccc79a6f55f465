#include "backend/gpu/resident.h"

#include "base/error.h"
#include "base/scalar.h"
#include "machine/team.h"

#include <stdlib.h>

static rsbg_status lay_out(struct image *image, const struct gpu_engine *engine,
                           const struct pattern *pattern, rsbg_error *error)
{
    const struct gpu *gpu = &engine->channel.gpu;
    const int threads = engine->channel.threads;
    struct blocking blocking;
    rsbg_status status = blocking_create(&blocking, pattern, engine->variant, threads, error);
    if (status == RSBG_OK && engine->variant.family->vendor) {
        status = image_for_library(image, &blocking, threads, error);
    } else if (status == RSBG_OK) {
        struct slicing slicing =
            slicing_choose(engine->variant, engine->type, (double)pattern_entries(&blocking.blocks),
                           engine->vectors > 1, &gpu->properties);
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

/* Its origins refer to the pattern as it is given. */
static rsbg_status lay_out_transpose(struct image *image, const struct gpu_engine *engine,
                                     const struct pattern *pattern, rsbg_error *error)
{
    struct pattern transpose = {0};
    int64_t *entries = NULL;
    rsbg_status status =
        pattern_transpose(&transpose, &entries, pattern, engine->channel.threads, error);
    if (status == RSBG_OK)
        status = lay_out(image, engine, &transpose, error);
    if (status == RSBG_OK)
        team_loop(engine->channel.threads, image->stored, trace_origins,
                  &(struct tracing){image->origin, entries});
    pattern_destroy(&transpose);
    free(entries);
    return status;
}

static rsbg_status upload_indices(struct resident *resident, struct gpu_engine *engine,
                                  const struct image *image, rsbg_error *error)
{
    const struct gpu_module *module = engine->channel.gpu.module;
    const int64_t value_bytes = image->stored * (int64_t)type_size(engine->type);
    resident->stored = image->stored;
    resident->gaps = image->gaps;
    resident->slots = image->slots;
    TRY(module->acquire(RESOURCE_MEMORY, &resident->values, value_bytes, error));
    engine->engine.bytes += value_bytes;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        if (!image->arrays[i])
            continue;
        TRY(module->acquire(RESOURCE_MEMORY, &resident->arrays[i], image->bytes[i], error));
        TRY(channel_upload(
            &engine->channel, resident->arrays[i],
            (struct host_items){image->arrays[i], .size = 1, .count = image->bytes[i]}, error));
        engine->engine.bytes += resident->bytes[i] = image->bytes[i];
    }
    return RSBG_OK;
}

/* The layout depends on the pattern alone, so origins that were let go can be found again. */
static rsbg_status find_origins(struct resident *resident, struct gpu_engine *engine,
                                const struct pattern *pattern, rsbg_error *error)
{
    struct image image = {0};
    rsbg_status status = resident->transposed ? lay_out_transpose(&image, engine, pattern, error)
                                              : lay_out(&image, engine, pattern, error);
    if (status == RSBG_OK && !resident->values)
        status = upload_indices(resident, engine, &image, error);
    if (status == RSBG_OK) {
        resident->origin = image.origin;
        image.origin = NULL;
    }
    image_destroy(&image);
    return status;
}

rsbg_status resident_update(struct resident *resident, struct gpu_engine *engine,
                            const rsbg_matrix *matrix, rsbg_error *error)
{
    if (!resident->origin)
        TRY(find_origins(resident, engine, &matrix->pattern, error));
    return channel_upload(&engine->channel, resident->values,
                          (struct host_items){matrix->values, type_size(matrix->type),
                                              resident->stored, .origin = resident->origin},
                          error);
}

rsbg_status resident_create(struct resident *resident, struct gpu_engine *engine,
                            const rsbg_matrix *matrix, bool keep_origin, rsbg_error *error)
{
    resident->rows = resident->transposed ? engine->cols : engine->rows;
    resident->cols = resident->transposed ? engine->rows : engine->cols;
    TRY(resident_update(resident, engine, matrix, error));
    if (!keep_origin) {
        free(resident->origin);
        resident->origin = NULL;
    }
    return engine->variant.family->vendor
               ? library_prepare(resident, engine, pattern_entries(&matrix->pattern), error)
               : sliced_prepare(resident, engine, error);
}

void resident_destroy(struct resident *resident, const struct gpu_module *module)
{
    module->library->destroy(resident->library_plan);
    for (int i = 0; i < ARRAY_COUNT; i++)
        module->release(RESOURCE_MEMORY, resident->arrays[i]);
    module->release(RESOURCE_MEMORY, resident->values);
    module->release(RESOURCE_MEMORY, resident->sliced.hot_x);
    module->release(RESOURCE_MEMORY, resident->sliced.partial_sums);
    module->release(RESOURCE_MEMORY, resident->sliced.arrivals);
    free(resident->origin);
}
