#include "backend/gpu/build.h"
#include "backend/gpu/resident.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/record.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

/* Some of a product's host vectors, and the same product on their copies on the device. */
struct visit {
    struct host_items x, y;
    struct product product;
};

static struct host_items items_of(const struct gpu_engine *engine, const struct product *product,
                                  const void *base, int64_t leading, int64_t length, int64_t first,
                                  int64_t count)
{
    const size_t size = type_size(engine->type);
    const int64_t offset = element_offset(product->order, leading, 0, first);
    return (struct host_items){.base = base ? (char *)base + offset * (int64_t)size : NULL,
                               .size = size,
                               .count = length * count,
                               .line = product->order == RSBG_ROW_MAJOR ? count : length,
                               .pitch = leading};
}

/* As many vectors from number `first` as the engine has room for. */
static struct visit visit_of(const struct gpu_engine *engine, const struct product *p,
                             int64_t first)
{
    const int64_t count = min64(engine->vectors, p->vectors - first);
    const bool plain = p->op == RSBG_NO_TRANS;
    struct visit visit = {
        items_of(engine, p, p->x, p->ldx, plain ? engine->cols : engine->rows, first, count),
        items_of(engine, p, p->y, p->ldy, plain ? engine->rows : engine->cols, first, count), *p};
    visit.product.x = engine->x;
    visit.product.y = engine->y;
    visit.product.vectors = count;
    visit.product.ldx = visit.x.line;
    visit.product.ldy = visit.y.line;
    visit.product.stream = engine->channel.stream;
    return visit;
}

static rsbg_status upload(struct gpu_engine *engine, const struct visit *visit, rsbg_error *error)
{
    TRY(channel_upload(&engine->channel, engine->x, visit->x, error));
    return visit->product.beta == 0 ? RSBG_OK
                                    : channel_upload(&engine->channel, engine->y, visit->y, error);
}

static rsbg_status multiply_on_host_vectors(struct gpu_engine *engine,
                                            const struct product *product, rsbg_error *error)
{
    for (int64_t first = 0; first < product->vectors; first += engine->vectors) {
        const struct visit visit = visit_of(engine, product, first);
        TRY(upload(engine, &visit, error));
        TRY(queue_product(engine, &visit.product, error));
        TRY(channel_download(&engine->channel, visit.y, engine->y, error));
    }
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *base, const struct product *product, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    int previous;
    TRY(gpu_enter(&engine->channel.gpu, &previous, error));
    return gpu_leave(&engine->channel.gpu, previous,
                     product->on_device ? queue_product(engine, product, error)
                                        : multiply_on_host_vectors(engine, product, error));
}

/* Adds to `*seconds`. A first call outside the timing puts the caches as a series leaves them. */
static rsbg_status time_visit(struct gpu_engine *engine, const struct visit *visit, int64_t calls,
                              bool uploads, bool downloads, double *seconds, rsbg_error *error)
{
    double elapsed;
    TRY(upload(engine, visit, error));
    TRY(queue_product(engine, &visit->product, error));
    TRY(channel_start_clock(&engine->channel, uploads || downloads ? 0 : calls, error));
    for (int64_t call = 0; call < calls; call++) {
        if (uploads)
            TRY(upload(engine, visit, error));
        TRY(queue_product(engine, &visit->product, error));
        if (downloads)
            TRY(channel_download(&engine->channel, visit->y, engine->y, error));
    }
    TRY(channel_stop_clock(&engine->channel, &elapsed, error));
    *seconds += elapsed;
    return downloads ? RSBG_OK : channel_download(&engine->channel, visit->y, engine->y, error);
}

static rsbg_status time_calls(struct engine *base, const struct product *product, int64_t calls,
                              bool uploads, bool downloads, double *seconds, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    rsbg_status status = RSBG_OK;
    int previous;
    TRY(gpu_enter(&engine->channel.gpu, &previous, error));
    *seconds = 0;
    for (int64_t first = 0; status == RSBG_OK && first < product->vectors;
         first += engine->vectors) {
        const struct visit visit = visit_of(engine, product, first);
        status = time_visit(engine, &visit, calls, uploads, downloads, seconds, error);
    }
    return gpu_leave(&engine->channel.gpu, previous, status);
}

/* Products that are still queued, on whatever stream, finish with the old values. */
static rsbg_status update_residents(struct gpu_engine *engine, const rsbg_matrix *matrix,
                                    rsbg_error *error)
{
    TRY(engine->channel.gpu.module->wait(NULL, error));
    for (int i = 0; i < engine->resident_count; i++)
        TRY(resident_update(&engine->residents[i], engine, matrix, error));
    return channel_finish(&engine->channel, error);
}

static rsbg_status update(struct engine *base, const rsbg_matrix *matrix, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    int previous;
    TRY(gpu_enter(&engine->channel.gpu, &previous, error));
    return gpu_leave(&engine->channel.gpu, previous, update_residents(engine, matrix, error));
}

static void describe(const struct engine *base, rsbg_record *map)
{
    const struct gpu_engine *engine = (const struct gpu_engine *)base;
    const struct resident *first = engine->residents;
    record_add_integer(map, "copies", engine->resident_count);
    record_add_boolean(map, "stores_transpose", first->transposed);
    if (engine->variant.family->vendor)
        return;
    record_add_integer(map, "slices", first->sliced.slice_count);
    record_add_integer(map, "pieces_of_long_rows", first->slots);
    record_add_integer(map, "hot_columns", first->sliced.hot_count);
}

static void destroy(struct engine *base)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    const struct gpu gpu = engine->channel.gpu;
    void *vectors[] = {engine->x, engine->y, engine->staged_x, engine->staged_y};
    int previous = gpu.number;
    gpu_enter(&gpu, &previous, NULL);
    for (int i = 0; i < COUNT_OF(vectors); i++)
        gpu.module->release(RESOURCE_MEMORY, vectors[i]);
    for (int i = 0; i < engine->resident_count; i++)
        resident_destroy(&engine->residents[i], gpu.module);
    channel_close(&engine->channel);
    gpu_leave(&gpu, previous, RSBG_OK);
    free(engine);
}

static const struct engine_methods methods = {multiply, time_calls, update, describe, destroy};

/* A triangle's values stand for its entries on and below the diagonal. */
static double fill_of(const struct gpu_engine *engine, const struct pattern *pattern)
{
    double entries = (double)pattern_entries(pattern);
    if (engine->variant.family->triangle)
        entries = fmin(entries, (entries + pattern->rows) / 2);
    return entries > 0
               ? fmax(1, (double)(engine->residents->stored - engine->residents->gaps) / entries)
               : 1;
}

static rsbg_status build(struct gpu_engine *engine, const struct device *device,
                         const rsbg_matrix *matrix, const rsbg_options *options, rsbg_error *error)
{
    const struct gpu_module *module = device->gpu->module;
    const int64_t size = (int64_t)type_size(matrix->type),
                  entries = pattern_entries(&matrix->pattern);
    const int64_t vector_bytes = max64(engine->rows, engine->cols) * engine->vectors * size;
    TRY(channel_open(&engine->channel, device->gpu, max64(vector_bytes, entries * size),
                     device->threads, error));
    TRY(module->acquire(RESOURCE_MEMORY, &engine->x, vector_bytes, error));
    TRY(module->acquire(RESOURCE_MEMORY, &engine->y, vector_bytes, error));
    if (device->gpu->properties.own_kernels)
        TRY(module->load(&engine->kernels[KERNEL_COMBINE], KERNEL_COMBINE, matrix->type, 1, 1, 0,
                         error));
    engine->resident_count =
        entries == 0 ? 0 : 1 + gpu_keeps_both(matrix, engine->variant, options);
    for (int i = 0; i < engine->resident_count; i++) {
        engine->residents[i].transposed = gpu_stores_transpose(matrix, options) == (i == 0);
        TRY(resident_create(&engine->residents[i], engine, matrix, options->updates, error));
    }
    engine->engine.fill = fill_of(engine, &matrix->pattern);
    return channel_finish(&engine->channel, error);
}

rsbg_status gpu_engine_create(struct engine **out, const struct device *device,
                              const rsbg_matrix *matrix, struct gpu_variant variant,
                              const rsbg_options *options, rsbg_error *error)
{
    int previous;
    *out = NULL;
    if (pattern_entries(&matrix->pattern) >= NO_ORIGIN)
        return FAIL(error, RSBG_ERROR_LIMIT, "a matrix on a GPU must have fewer than %u entries",
                    NO_ORIGIN);
    TRY(gpu_enter(device->gpu, &previous, error));
    struct gpu_engine *engine = allocate(1, sizeof *engine);
    if (!engine)
        return gpu_leave(device->gpu, previous, OUT_OF_MEMORY(error, "an engine"));
    *engine = (struct gpu_engine){.engine.methods = &methods,
                                  .channel.gpu = *device->gpu,
                                  .variant = variant,
                                  .type = matrix->type,
                                  .symmetry = matrix->symmetry,
                                  .rows = matrix->pattern.rows,
                                  .cols = matrix->pattern.cols,
                                  .vectors = options->vectors > 1 ? options->vectors : 1};
    rsbg_status status = build(engine, device, matrix, options, error);
    if (status == RSBG_OK)
        *out = &engine->engine;
    else
        destroy(&engine->engine);
    return gpu_leave(device->gpu, previous, status);
}
