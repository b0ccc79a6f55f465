/* -packed: the columns are renumbered, the busiest first, and x is packed before each product. A
 * triangle's rows are renumbered alike, so that it stays one. With the selection S,
 *
 *     A = B S        or        A = S^T B S */
#include "transform/transform.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "features/locality.h"

/* Below this share of reads that miss the first-level cache, it cannot pay. */
static const double scattered_misses = 0.25;

static bool applies(const struct view *view)
{
    return pattern_entries(&view->pattern) < UINT32_MAX;
}

/* Just to look at it takes a pass over the entries, and one over the columns. */
static rsbg_status may_pay(bool *out, const struct view *view, const struct problem *problem,
                           rsbg_error *error)
{
    const int64_t vectors = clamp64(problem->options->vectors, 1, MANY_VECTORS);
    const int64_t element_bytes = (int64_t)type_size(view->matrix->type) * vectors;
    const struct machine *machine = &problem->device->machine;
    const bool reused = pattern_entries(&view->pattern) >= view->pattern.cols;
    const bool distant = view->pattern.cols * element_bytes > machine->l2;
    double misses = 0;
    if (!view->triangle && reused && (distant || !problem->frugal))
        TRY(near_misses_of(&misses, view, machine, element_bytes, error));
    *out = misses > scattered_misses;
    return RSBG_OK;
}

static rsbg_status rewrite(struct rewriting *rewriting, unsigned needs, rsbg_error *error)
{
    struct view *view = &rewriting->view;
    TRY(matrix_fetch_pattern(view->matrix, error));
    TRY(packing_create(&rewriting->packing, &view->pattern, view->threads, error));
    view->lineage |= TRANSFORM_PACK | (view->triangle ? TRANSFORM_MIRROR : 0);
    view->symmetry = view->triangle ? view->symmetry : SYMMETRY_GENERAL;
    view->scattered = true;
    view->moved += (int64_t)rewriting->packing.cols << view->triangle;
    view->nanoseconds += 16;
    if (!(needs & NEEDS_NUMBERING) && !view->triangle) {
        view->pending = &rewriting->packing;
        view->lineage |= LINEAGE_PENDING;
        return RSBG_OK;
    }
    TRY(packing_apply(&rewriting->pattern, &rewriting->origin, &rewriting->packing, &view->pattern,
                      view->triangle, view->threads, error));
    rewriting_adopt(rewriting);
    return RSBG_OK;
}

struct packer {
    struct wrapper wrapper;
    struct selection selection;
    void *packed[2]; /* vectors for the columns and, in a triangle, for the rows */
};

static rsbg_status prepare(struct engine *engine, const struct rewriting *rewriting,
                           rsbg_error *error)
{
    struct packer *packer = (struct packer *)engine;
    struct workshop *workshop = packer->wrapper.workshop;
    const int32_t count = rewriting->packing.cols;
    const int64_t room = (int64_t)count * workshop->vectors * (int64_t)type_size(engine->type);
    void *rows;
    engine->bytes = count * (int64_t)sizeof(uint32_t);
    TRY(workshop->acquire(workshop, &rows, rewriting->packing.original, engine->bytes, error));
    packer->selection = (struct selection){rows, count, engine->cols};
    for (int side = 0; side <= rewriting->view.triangle; side++) {
        TRY(workshop->acquire(workshop, &packer->packed[side], NULL, room, error));
        engine->workspace_bytes += room;
    }
    return RSBG_OK;
}

static void release(struct engine *engine)
{
    struct packer *packer = (struct packer *)engine;
    struct workshop *workshop = packer->wrapper.workshop;
    workshop->release(workshop, (void *)packer->selection.rows);
    workshop->release(workshop, packer->packed[0]);
    workshop->release(workshop, packer->packed[1]);
}

static rsbg_status multiply_some(struct wrapper *wrapper, const struct product *product,
                                 rsbg_error *error)
{
    const struct packer *packer = (const struct packer *)wrapper;
    struct workshop *workshop = packer->wrapper.workshop;
    const bool both = packer->packed[1], backward = op_transposes(product->op);
    const int64_t leading =
        product->order == RSBG_ROW_MAJOR ? product->vectors : packer->selection.count;
    struct product inner = *product, before = *product, after = *product;
    if (both || !backward) {
        inner.x = before.y = packer->packed[0];
        inner.ldx = before.ldy = leading;
        before.op = RSBG_NO_TRANS;
        before.beta = 0;
        TRY(workshop->select(workshop, packer->selection, &before, error));
    }
    if (!both && !backward)
        return engine_multiply(packer->wrapper.engine.children[0], &inner, error);
    after.x = inner.y = packer->packed[both];
    after.ldx = inner.ldy = leading;
    after.op = RSBG_TRANS;
    inner.beta = 0;
    TRY(engine_multiply(packer->wrapper.engine.children[0], &inner, error));
    return workshop->select(workshop, packer->selection, &after, error);
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    return wrapper_multiply_in_parts((struct wrapper *)engine, multiply_some, product, error);
}

static const struct engine_methods methods = {multiply, .update = wrapper_update,
                                              .release = release};

const struct transform pack_transform = {
    "packed", applies, may_pay, rewrite, &methods, sizeof(struct packer), prepare};
