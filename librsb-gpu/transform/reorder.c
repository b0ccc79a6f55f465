/* -reordered: rows and columns are renumbered alike, so that a mesh's neighbours lie close
 * together. With the permutation P, A = P^T B P: each product moves x into the new order, and y
 * back. */
#include "transform/transform.h"

#include "base/error.h"
#include "features/disorder.h"
#include "matrix/ordering.h"

/* Nanoseconds for each entry on one core: to search the graph, and to renumber it. */
static const double searching = 4, renumbering = 12;
/* An x that is smaller is in cache in any order. */
static const double least_bytes = 1 << 20;
/* Of a product's time: a smaller hope is within the model's error. */
static const double least_gain = 0.05;

static bool applies(const struct view *view)
{
    return view->pattern.rows == view->pattern.cols && pattern_entries(&view->pattern) < UINT32_MAX;
}

/* To forecast it, the matrix has to be reordered; and again to build it. */
static bool may_be_repaid(const struct view *view, const struct problem *problem)
{
    const struct candidate *leader = problem->leader;
    const double calls = problem->options->calls;
    const double cost = 1e-9 * (searching + 2 * renumbering / view->threads) *
                        (double)pattern_entries(&view->pattern);
    if (!leader)
        return calls == 0;
    return leader->order_seconds > least_gain * leader->seconds &&
           (calls == 0 || calls * leader->order_seconds > cost);
}

static rsbg_status may_pay(bool *out, const struct view *view, const struct problem *problem,
                           rsbg_error *error)
{
    const int64_t element_bytes = (int64_t)type_size(view->matrix->type);
    *out = false;
    if (problem->options->no_reordering || (problem->frugal && !may_be_repaid(view, problem)) ||
        (double)(view->pattern.cols * element_bytes) < least_bytes)
        return RSBG_OK;
    return is_disordered(out, view, element_bytes, error);
}

/* A plan has searched the graph before it decides. */
static rsbg_status rewrite(struct rewriting *rewriting, unsigned needs, rsbg_error *error)
{
    struct view *view = &rewriting->view;
    TRY(ordering_of(&rewriting->order, view, error));
    if (!(rewriting->inverse =
              ordering_invert(rewriting->order, view->pattern.rows, view->threads)))
        return OUT_OF_MEMORY(error, "reordering a matrix");
    TRY(ordering_apply(&rewriting->pattern, needs & NEEDS_ORIGINS ? &rewriting->origin : NULL,
                       rewriting->order, rewriting->inverse, &view->pattern, view->threads, error));
    rewriting_adopt(rewriting);
    view->lineage |= TRANSFORM_REORDER;
    view->permuted = 2 * (int64_t)view->pattern.rows;
    view->nanoseconds += renumbering + (view->sample ? 0 : searching * view->threads);
    return RSBG_OK;
}

struct permuter {
    struct wrapper wrapper;
    void *rows[2];    /* where the elements of each come from: */
    void *vectors[2]; /* x in the new order, and y in the old from this one in the new */
};

static rsbg_status prepare(struct engine *engine, const struct rewriting *rewriting,
                           rsbg_error *error)
{
    struct permuter *permuter = (struct permuter *)engine;
    struct workshop *workshop = permuter->wrapper.workshop;
    const uint32_t *const rows[] = {rewriting->order, rewriting->inverse};
    const int64_t bytes = engine->rows * (int64_t)sizeof(uint32_t);
    const int64_t room =
        (int64_t)engine->rows * workshop->vectors * (int64_t)type_size(engine->type);
    for (int side = 0; side < 2; side++) {
        TRY(workshop->acquire(workshop, &permuter->rows[side], rows[side], bytes, error));
        TRY(workshop->acquire(workshop, &permuter->vectors[side], NULL, room, error));
        engine->bytes += bytes;
        engine->workspace_bytes += room;
    }
    return RSBG_OK;
}

static void release(struct engine *engine)
{
    struct permuter *permuter = (struct permuter *)engine;
    struct workshop *workshop = permuter->wrapper.workshop;
    for (int side = 0; side < 2; side++) {
        workshop->release(workshop, permuter->rows[side]);
        workshop->release(workshop, permuter->vectors[side]);
    }
}

static rsbg_status multiply_some(struct wrapper *wrapper, const struct product *product,
                                 rsbg_error *error)
{
    const struct permuter *permuter = (const struct permuter *)wrapper;
    struct workshop *workshop = wrapper->workshop;
    const int32_t rows = wrapper->engine.rows;
    struct product inner = *product, before = *product, after = *product;
    inner.x = before.y = permuter->vectors[0];
    after.x = inner.y = permuter->vectors[1];
    inner.ldx = inner.ldy = before.ldy = after.ldx =
        product->order == RSBG_ROW_MAJOR ? product->vectors : rows;
    before.op = after.op = RSBG_NO_TRANS;
    before.beta = inner.beta = 0;
    TRY(workshop->select(workshop, (struct selection){permuter->rows[0], rows, rows}, &before,
                         error));
    TRY(engine_multiply(wrapper->engine.children[0], &inner, error));
    return workshop->select(workshop, (struct selection){permuter->rows[1], rows, rows}, &after,
                            error);
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    return wrapper_multiply_in_parts((struct wrapper *)engine, multiply_some, product, error);
}

static const struct engine_methods methods = {multiply, .update = wrapper_update,
                                              .release = release};

const struct transform reorder_transform = {
    "reordered", applies, may_pay, rewrite, &methods, sizeof(struct permuter), prepare};
