/* -sym: one triangle is stored, and the kernels use each of its values twice. */
#include "transform/transform.h"

/* Nanoseconds for each entry on one core, to compare the triangles. */
static const double proving = 2;

static bool applies(const struct view *view)
{
    return view->symmetry != SYMMETRY_GENERAL || view->likely != SYMMETRY_GENERAL;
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
    struct view *view = &rewriting->view;
    view->triangle = true;
    if (view->likely) {
        view->symmetry = view->likely;
        view->backward = false;
        view->nanoseconds += proving;
    }
    return RSBG_OK;
}

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    return engine_multiply(engine->children[0], product, error);
}

static const struct engine_methods methods = {multiply, .update = wrapper_update};

const struct transform mirror_transform = {NULL,    applies,  may_pay,
                                           rewrite, &methods, .size = sizeof(struct wrapper)};
