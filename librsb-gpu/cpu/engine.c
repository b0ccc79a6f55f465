/* The engine that the CPU's products enter by, which restacks column-major vectors where that pays,
 * and is the workshop of the transforms within it. */
#include "cpu/engine.h"

#include "base/error.h"
#include "base/record.h"
#include "cpu/model/study.h"
#include "cpu/rsb/rsb.h"
#include "cpu/vectors.h"
#include "transform/chain.h"

#include <stdlib.h>
#include <string.h>

struct cpu_workshop {
    struct workshop workshop;
    struct crowd crowd;
    struct layout layout;
    const struct problem *problem; /* these two while it builds */
    struct variant variant;
};

struct cpu_engine {
    struct engine engine;
    struct cpu_workshop shop;
    char *by_rows; /* room for x and y, or NULL */
    int fewest_restacked;
};

/* ---- The workshop ---- */

static rsbg_status build_leaves(struct workshop *workshop, struct engine **out,
                                const struct view *view, rsbg_error *error)
{
    struct cpu_workshop *shop = (struct cpu_workshop *)workshop;
    struct view sampled = *view;
    if (shop->layout.codec)
        TRY(variety_of(&sampled.variety, view->matrix, 0, error));
    shop->layout.triangle = view->triangle;
    shop->layout.lone_diagonal =
        codec_has_tables(shop->layout.codec) &&
        wants_lone_diagonal(view, &sampled.variety, format_of(shop->variant));
    TRY(menu_for(&shop->layout.menu, shop->problem, &sampled, shop->variant, error));
    return rsb_create(out, view, &shop->layout, error);
}

static rsbg_status acquire(__attribute__((unused)) struct workshop *workshop, void **out,
                           const void *content, int64_t bytes, rsbg_error *error)
{
    if (!(*out = allocate(bytes, 1)))
        return OUT_OF_MEMORY(error, "a plan's workspace");
    if (content)
        memcpy(*out, content, (size_t)bytes);
    return RSBG_OK;
}

static void release_memory(__attribute__((unused)) struct workshop *workshop, void *memory)
{
    free(memory);
}

static rsbg_status select_rows(struct workshop *workshop, struct selection selection,
                               const struct product *product,
                               __attribute__((unused)) rsbg_error *error)
{
    vectors_select(&((struct cpu_workshop *)workshop)->crowd, selection, product);
    return RSBG_OK;
}

/* ---- The engine ---- */

static rsbg_status multiply_by_rows(struct cpu_engine *cpu, const struct product *product,
                                    rsbg_error *error)
{
    const struct engine *engine = &cpu->engine;
    const int32_t inputs = op_transposes(product->op) ? engine->rows : engine->cols;
    const int32_t outputs = op_transposes(product->op) ? engine->cols : engine->rows;
    struct product inner = *product;
    inner.order = RSBG_ROW_MAJOR;
    inner.ldx = inner.ldy = product->vectors;
    inner.x = cpu->by_rows;
    inner.y = cpu->by_rows + inputs * product->vectors * (int64_t)type_size(engine->type);
    const struct stack x = {cpu->by_rows, (char *)product->x, product->ldx, product->vectors,
                            inputs};
    const struct stack y = {inner.y, product->y, product->ldy, product->vectors, outputs};
    vectors_restack(&cpu->shop.crowd, x, true);
    if (product->beta != 0)
        vectors_restack(&cpu->shop.crowd, y, true);
    TRY(engine_multiply(engine->children[0], &inner, error));
    vectors_restack(&cpu->shop.crowd, y, false);
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    struct cpu_engine *cpu = (struct cpu_engine *)engine;
    if (!cpu->by_rows || product->order == RSBG_ROW_MAJOR)
        return engine_multiply(engine->children[0], product, error);
    for (int64_t first = 0; first < product->vectors; first += WORKSPACE_VECTORS) {
        const struct product some = product_part(product, engine->type, first, WORKSPACE_VECTORS);
        TRY(some.vectors < cpu->fewest_restacked
                ? engine_multiply(engine->children[0], &some, error)
                : multiply_by_rows(cpu, &some, error));
    }
    return RSBG_OK;
}

static void describe(const struct engine *engine, rsbg_record *map)
{
    const struct cpu_engine *cpu = (const struct cpu_engine *)engine;
    record_add_text(map, "isa", isa_names[cpu->shop.layout.isa]);
    record_add_integer(map, "workspace_bytes", engine_workspace_bytes(engine));
    record_add_boolean(map, "restacks", cpu->by_rows != NULL);
}

static void release(struct engine *engine)
{
    free(((struct cpu_engine *)engine)->by_rows);
}

/* To copy an element costs 7 times what an entry gains from rows. */
static rsbg_status prepare_restacking(struct cpu_engine *cpu, const struct problem *problem,
                                      rsbg_error *error)
{
    struct engine *engine = &cpu->engine;
    const int64_t size = (int64_t)type_size(engine->type),
                  elements = (int64_t)engine->rows + engine->cols;
    const bool distant =
        pattern_entries(&problem->matrix->pattern) * size > problem->device->machine.llc;
    cpu->fewest_restacked = distant ? WORKSPACE_VECTORS / 2 : WORKSPACE_VECTORS;
    if (problem->options->vectors < cpu->fewest_restacked ||
        rsb_gain_from_rows((const struct rsb *)engine_core(engine)) <= 7 * elements)
        return RSBG_OK;
    engine->workspace_bytes = elements * WORKSPACE_VECTORS * size;
    cpu->by_rows = allocate(engine->workspace_bytes, 1);
    return cpu->by_rows ? RSBG_OK : OUT_OF_MEMORY(error, "a plan's workspace");
}

static struct limits limits_of(const struct problem *problem, struct format format)
{
    const rsbg_matrix *matrix = problem->matrix;
    struct limits limits =
        limits_for(&problem->device->machine, matrix->type, problem->options->vectors);
    if (is_mixed(format))
        limits.grain = matrix->pattern.rows > 64 * problem->device->threads * STRIP ? 3 * STRIP : 1;
    else if (form_of(format) & WHOLE_ROWS)
        limits.cols = INT32_MAX;
    else if (!(form_of(format) & LISTS_ROWS))
        limits.grain = format.r;
    return limits;
}

static struct cpu_workshop workshop_for(const struct problem *problem, struct variant variant,
                                        double fill)
{
    const struct device *device = problem->device;
    const rsbg_type type = problem->matrix->type;
    const int threads = variant.threads ? variant.threads : device->threads;
    const struct crowd crowd = {kernels_for(device->isa, type), (int64_t)type_size(type), threads,
                                (int)max64(threads, device->threads)};
    const struct layout layout = {.limits = limits_of(problem, format_of(variant)),
                                  .fill = fmax(1, fill),
                                  .in_place = is_in_place(variant),
                                  .codec = variant.codec,
                                  .updatable = expects_updates(problem->options) &&
                                               !codec_is_choosy(variant.codec),
                                  .threads = threads,
                                  .team = crowd.team,
                                  .vectors = problem->options->vectors,
                                  .isa = device->isa};
    return (struct cpu_workshop){
        {build_leaves, acquire, release_memory, select_rows, WORKSPACE_VECTORS, NEEDS_ORIGINS},
        crowd,
        layout,
        problem,
        variant};
}

rsbg_status cpu_build(struct engine **out, const struct problem *problem, struct variant variant,
                      double fill, rsbg_error *error)
{
    static const struct engine_methods methods = {multiply, .describe = describe,
                                                  .release = release};
    const struct view view = problem_view(problem);
    struct cpu_engine *cpu = engine_create(sizeof *cpu, &methods, &view);
    if (!cpu)
        return OUT_OF_MEMORY(error, "a plan");
    *out = &cpu->engine;
    cpu->shop = workshop_for(problem, variant, fill);
    TRY(transforms_build(cpu->engine.children, &cpu->shop.workshop, &view, variant.transforms,
                         error));
    return prepare_restacking(cpu, problem, error);
}
