/* -sym: one triangle is stored, and the kernels use each of its values twice. */
#include "transform/transform.h"

static bool applies(const struct view *view)
{
    return view->symmetry != SYMMETRY_GENERAL;
}

static rsbg_status may_pay(bool *out, __attribute__((unused)) const struct view *view,
                           __attribute__((unused)) const struct problem *problem,
                           __attribute__((unused)) rsbg_error *error)
{
    *out = true;
    return RSBG_OK;
}

static rsbg_status rewrite(struct rewriting *rewriting, __attribute__((unused)) unsigned needs,
                           __attribute__((unused)) rsbg_error *error)
{
    rewriting->view.triangle = true;
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    return engine_multiply(engine->children[0], product, error);
}

static const struct engine_methods methods = {multiply, .update = wrapper_update};

const struct transform mirror_transform = {NULL,    applies,  may_pay,
                                           rewrite, &methods, .size = sizeof(struct wrapper)};
