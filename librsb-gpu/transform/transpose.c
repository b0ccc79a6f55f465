/* -stored: the transpose is stored, so that products with it gather rather than scatter. */
#include "transform/transform.h"

#include "base/error.h"

/* It costs several products just to look at. */
static const double calls_worth_transposing = 20;

static bool applies(const struct view *view)
{
    return pattern_entries(&view->pattern) < UINT32_MAX;
}

static rsbg_status may_pay(bool *out, const struct view *view, const struct problem *problem,
                           __attribute__((unused)) rsbg_error *error)
{
    const double calls = problem->options->calls;
    *out = view->backward && (calls == 0 || calls > calls_worth_transposing);
    return RSBG_OK;
}

static rsbg_status rewrite(struct rewriting *rewriting, unsigned needs, rsbg_error *error)
{
    struct view *view = &rewriting->view;
    TRY(matrix_fetch_pattern(view->matrix, error));
    TRY(pattern_transpose(&rewriting->pattern, needs & NEEDS_ORIGINS ? &rewriting->origin : NULL,
                          &view->pattern, view->threads, error));
    rewriting_adopt(rewriting);
    view->lineage |= TRANSFORM_TRANSPOSE;
    view->backward = !view->backward && view->symmetry == SYMMETRY_GENERAL;
    view->nanoseconds += 8;
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    struct product turned = *product;
    turned.op = op_of(!op_transposes(product->op), op_conjugates(product->op));
    return engine_multiply(engine->children[0], &turned, error);
}

static const struct engine_methods methods = {multiply, .update = wrapper_update};

const struct transform transpose_transform = {
    "transposed", applies, may_pay, rewrite, &methods, .size = sizeof(struct wrapper)};
