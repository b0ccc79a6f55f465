/* The engine that a GPU's products enter by. It makes the GPU current, brings host vectors there
 * and back, keeps the device's time, and is the workshop of the transforms within it. */
#include "gpu/engine.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/record.h"
#include "base/scalar.h"
#include "gpu/resident.h"
#include "transform/chain.h"

/* Its second child, if it has one, stores the transpose of the first. */
struct gpu_engine {
    struct engine engine;
    struct gpu_workshop shop;
    bool transposed;   /* its first child stores the transpose */
    bool through_host; /* new values go, even from the device */
    void *x, *y;       /* where host vectors go, once some have come or been announced */
    void *updated;     /* an event after the last update */
};

static rsbg_status queue_product(struct gpu_engine *engine, const struct product *product,
                                 rsbg_error *error)
{
    struct engine **children = engine->engine.children;
    return engine_multiply(
        children[children[1] && op_transposes(product->op) != engine->transposed], product, error);
}

/* Some of a product's host vectors, and the same product on their copies on the device. */
struct visit {
    struct host_items x, y;
    struct product product;
};

static struct host_items items_of(const struct gpu_engine *engine, const struct product *product,
                                  const void *base, int64_t leading, int64_t length, int64_t first,
                                  int64_t count)
{
    const size_t size = type_size(engine->engine.type);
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
    const int64_t count = min64(engine->shop.workshop.vectors, p->vectors - first);
    const bool plain = !op_transposes(p->op);
    struct visit visit = {items_of(engine, p, p->x, p->ldx,
                                   plain ? engine->engine.cols : engine->engine.rows, first, count),
                          items_of(engine, p, p->y, p->ldy,
                                   plain ? engine->engine.rows : engine->engine.cols, first, count),
                          *p};
    visit.product.x = engine->x;
    visit.product.y = engine->y;
    visit.product.vectors = count;
    visit.product.ldx = visit.x.line;
    visit.product.ldy = visit.y.line;
    visit.product.stream = engine->shop.channel.stream;
    return visit;
}

/* An update may be under way on a stream of the caller's. */
static rsbg_status admit_host_vectors(struct gpu_engine *engine, rsbg_error *error)
{
    const struct gpu_workshop *shop = &engine->shop;
    const struct gpu_module *module = shop->channel.gpu.module;
    const int64_t bytes =
        (int64_t)shop->longest * shop->workshop.vectors * (int64_t)type_size(shop->type);
    if (!engine->x)
        TRY(module->acquire(RESOURCE_MEMORY, &engine->x, bytes, error));
    if (!engine->y)
        TRY(module->acquire(RESOURCE_MEMORY, &engine->y, bytes, error));
    return module->wait(engine->updated, error);
}

static rsbg_status upload(struct gpu_engine *engine, const struct visit *visit, rsbg_error *error)
{
    TRY(channel_upload(&engine->shop.channel, engine->x, visit->x, error));
    return visit->product.beta == 0
               ? RSBG_OK
               : channel_upload(&engine->shop.channel, engine->y, visit->y, error);
}

static rsbg_status multiply_on_host_vectors(struct gpu_engine *engine,
                                            const struct product *product, rsbg_error *error)
{
    TRY(admit_host_vectors(engine, error));
    for (int64_t first = 0; first < product->vectors; first += engine->shop.workshop.vectors) {
        const struct visit visit = visit_of(engine, product, first);
        TRY(upload(engine, &visit, error));
        TRY(queue_product(engine, &visit.product, error));
        TRY(channel_download(&engine->shop.channel, visit.y, engine->y, error));
    }
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *base, const struct product *product, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    int previous;
    TRY(gpu_enter(&engine->shop.channel.gpu, &previous, error));
    return gpu_leave(&engine->shop.channel.gpu, previous,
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
    TRY(channel_start_clock(&engine->shop.channel, uploads || downloads ? 0 : calls, error));
    for (int64_t call = 0; call < calls; call++) {
        if (uploads)
            TRY(upload(engine, visit, error));
        TRY(queue_product(engine, &visit->product, error));
        if (downloads)
            TRY(channel_download(&engine->shop.channel, visit->y, engine->y, error));
    }
    TRY(channel_stop_clock(&engine->shop.channel, &elapsed, error));
    *seconds += elapsed;
    return downloads ? RSBG_OK
                     : channel_download(&engine->shop.channel, visit->y, engine->y, error);
}

static rsbg_status time_calls(struct engine *base, const struct product *product, int64_t calls,
                              bool uploads, bool downloads, double *seconds, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    int previous;
    TRY(gpu_enter(&engine->shop.channel.gpu, &previous, error));
    rsbg_status status = admit_host_vectors(engine, error);
    *seconds = 0;
    for (int64_t first = 0; status == RSBG_OK && first < product->vectors;
         first += engine->shop.workshop.vectors) {
        const struct visit visit = visit_of(engine, product, first);
        status = time_visit(engine, &visit, calls, uploads, downloads, seconds, error);
    }
    return gpu_leave(&engine->shop.channel.gpu, previous, status);
}

/* Values from the device take their turn on the caller's stream. For all others, products that are
 * still queued, on whatever stream, finish first. */
static rsbg_status update_children(struct gpu_engine *engine, const struct view *view,
                                   rsbg_error *error)
{
    struct gpu_workshop *shop = &engine->shop;
    const struct gpu_module *module = shop->channel.gpu.module;
    const struct gpu_remote *remote = gpu_remote_on(view->matrix, &shop->channel.gpu);
    const bool in_turn = remote && !engine->through_host;
    shop->stream = in_turn ? remote->stream : shop->channel.stream;
    if (!in_turn)
        TRY(module->wait(NULL, error));
    for (int i = 0; i < 2 && engine->engine.children[i]; i++)
        TRY(engine_update(engine->engine.children[i], view, error));
    return module->record(engine->updated, shop->stream, error);
}

static rsbg_status update(struct engine *base, const struct view *view, rsbg_error *error)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    int previous;
    TRY(gpu_enter(&engine->shop.channel.gpu, &previous, error));
    return gpu_leave(&engine->shop.channel.gpu, previous, update_children(engine, view, error));
}

static void describe(const struct engine *base, rsbg_record *map)
{
    record_add_integer(map, "copies", engine_bytes(base) ? 1 + (base->children[1] != NULL) : 0);
    record_add_boolean(map, "stores_transpose", ((const struct gpu_engine *)base)->transposed);
}

static void release(struct engine *base)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    void *vectors[] = {engine->x, engine->y, engine->shop.staged_x, engine->shop.staged_y};
    for (int i = 0; i < COUNT_OF(vectors); i++)
        gpu_release(&engine->shop.channel.gpu, RESOURCE_MEMORY, vectors[i]);
    gpu_release(&engine->shop.channel.gpu, RESOURCE_EVENT, engine->updated);
    channel_close(&engine->shop.channel);
}

/* ---- The workshop ---- */

static rsbg_status acquire(struct workshop *workshop, void **out, const void *content,
                           int64_t bytes, rsbg_error *error)
{
    struct channel *channel = &((struct gpu_workshop *)workshop)->channel;
    TRY(channel->gpu.module->acquire(RESOURCE_MEMORY, out, bytes, error));
    return content ? channel_upload(channel, *out,
                                    (struct host_items){(void *)content, 1, .count = bytes}, error)
                   : RSBG_OK;
}

static void release_memory(struct workshop *workshop, void *memory)
{
    gpu_release(&((struct gpu_workshop *)workshop)->channel.gpu, RESOURCE_MEMORY, memory);
}

static rsbg_status build(struct gpu_engine *engine, const struct problem *problem,
                         const struct view *view, unsigned transforms, rsbg_error *error)
{
    const struct gpu *gpu = problem->device->gpu;
    struct gpu_workshop *shop = &engine->shop;
    const int64_t size = (int64_t)type_size(shop->type);
    const int64_t vector_bytes = (int64_t)shop->longest * shop->workshop.vectors * size;
    TRY(channel_open(&shop->channel, gpu,
                     max64(vector_bytes, pattern_entries(&view->pattern) * size), view->threads,
                     error));
    TRY(gpu->module->acquire(RESOURCE_EVENT, &engine->updated, 0, error));
    const struct gpu_remote *remote = gpu_remote_on(view->matrix, gpu);
    shop->stream = shop->channel.stream;
    if (remote)
        TRY(gpu->module->wait(remote->ready, error));
    if (problem->options->host_vectors)
        TRY(admit_host_vectors(engine, error));
    if (gpu->properties.own_kernels)
        TRY(gpu->module->load(&shop->kernels[KERNEL_COMBINE],
                              (struct kernel_key){KERNEL_COMBINE, .type = shop->type}, 0, error));
    engine->transposed = transforms & TRANSFORM_TRANSPOSE;
    engine->through_host =
        is_converted(shop->variant) && (transforms || gpu_keeps_both(problem, shop->variant));
    TRY(transforms_build(&engine->engine.children[0], &shop->workshop, view, transforms, error));
    if (gpu_keeps_both(problem, shop->variant))
        TRY(transforms_build(&engine->engine.children[1], &shop->workshop, view,
                             transforms ^ TRANSFORM_TRANSPOSE, error));
    return channel_finish(&shop->channel, error);
}

rsbg_status gpu_build(struct engine **out, const struct problem *problem, struct variant variant,
                      __attribute__((unused)) double fill, rsbg_error *error)
{
    static const struct engine_methods methods = {multiply, time_calls, update, describe, release};
    const struct view view = problem_view(problem);
    const struct gpu *gpu = problem->device->gpu;
    TRY(gpu_check_size(view.matrix, error));
    struct gpu_engine *engine = engine_create(sizeof *engine, &methods, &view);
    if (!engine)
        return OUT_OF_MEMORY(error, "an engine");
    *out = &engine->engine;
    engine->shop = (struct gpu_workshop){
        {resident_create, acquire, release_memory, gpu_select,
         (int)max64(1, problem->options->vectors), NEEDS_ORIGINS | NEEDS_NUMBERING},
        .channel.gpu = *gpu,
        .variant = gpu_variant_of(variant),
        .type = view.matrix->type,
        .longest = (int32_t)max64(view.pattern.rows, view.pattern.cols),
        .updates = expects_updates(problem->options),
        .scatters =
            view.symmetry == SYMMETRY_GENERAL && !gpu_keeps_both(problem, gpu_variant_of(variant))};
    int previous;
    TRY(gpu_enter(gpu, &previous, error));
    return gpu_leave(
        gpu, previous,
        build(engine, problem, &view, variant.transforms | transforms_implied(problem), error));
}
