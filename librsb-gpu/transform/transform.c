#include "transform/transform.h"

#include "matrix/rows.h"

#include <stdlib.h>

void rewriting_adopt(struct rewriting *rewriting)
{
    struct view *view = &rewriting->view;
    if (rewriting->origin && view->origin)
        indices_follow((struct indices){rewriting->origin, true},
                       pattern_entries(&rewriting->pattern), (struct indices){view->origin, true},
                       view->threads);
    view->pattern = rewriting->pattern;
    view->origin = rewriting->origin;
}

void rewriting_destroy(struct rewriting *rewriting)
{
    pattern_destroy(&rewriting->pattern);
    free(rewriting->origin);
    free(rewriting->inverse);
    packing_destroy(&rewriting->packing);
}

/* A rewriting depends on the pattern alone, so one that was let go can be made again. */
rsbg_status wrapper_update(struct engine *engine, const struct view *view, rsbg_error *error)
{
    if (engine_core(engine)->updatable)
        return engine_update(engine->children[0], view, error);
    struct rewriting rewriting;
    rsbg_status status = transform_rewrite(&rewriting, ((struct wrapper *)engine)->transform, view,
                                           ((struct wrapper *)engine)->workshop->needs, error);
    if (status == RSBG_OK)
        status = engine_update(engine->children[0], &rewriting.view, error);
    rewriting_destroy(&rewriting);
    return status;
}

rsbg_status wrapper_multiply_in_parts(struct wrapper *wrapper, part_multiplier *multiply,
                                      const struct product *product, rsbg_error *error)
{
    const int together = wrapper->workshop->vectors;
    for (int64_t first = 0; first < product->vectors; first += together) {
        const struct product some = product_part(product, wrapper->engine.type, first, together);
        TRY(multiply(wrapper, &some, error));
    }
    return RSBG_OK;
}
