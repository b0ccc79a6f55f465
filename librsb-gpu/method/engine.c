#include "method/engine.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>

void *engine_create(size_t size, const struct engine_methods *methods, const struct view *view)
{
    struct engine *engine = allocate_zeroed(1, size);
    if (engine)
        *engine =
            (struct engine){methods,         view->matrix->type, view->symmetry, view->pattern.rows,
                            view_cols(view), .fill = 1};
    return engine;
}

/* A child may use what its parent holds. */
void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    engine_destroy(engine->children[0]);
    engine_destroy(engine->children[1]);
    if (engine->methods->release)
        engine->methods->release(engine);
    matrix_destroy(engine->kept);
    free(engine);
}

/* With a symmetry, the transpose is the matrix itself, its conjugate or its negative. */
rsbg_status engine_multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    if (engine->symmetry == SYMMETRY_GENERAL || !op_transposes(product->op))
        return engine->methods->multiply(engine, product, error);
    struct product plain = *product;
    plain.op = op_of(false, op_conjugates(product->op) != (engine->symmetry == SYMMETRY_HERMITIAN));
    plain.alpha = engine->symmetry == SYMMETRY_SKEW ? -product->alpha : product->alpha;
    return engine->methods->multiply(engine, &plain, error);
}

rsbg_status engine_time(struct engine *engine, const struct product *product, int64_t calls,
                        bool upload, bool download, double *seconds, rsbg_error *error)
{
    if (engine->methods->time)
        return engine->methods->time(engine, product, calls, upload, download, seconds, error);
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        TRY(engine_multiply(engine, product, error));
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

rsbg_status engine_update(struct engine *engine, const struct view *view, rsbg_error *error)
{
    return engine->methods->update ? engine->methods->update(engine, view, error)
                                   : engine_update(engine->children[0], view, error);
}

void engine_describe(const struct engine *engine, rsbg_record *map)
{
    for (; engine; engine = engine->children[0])
        if (engine->methods->describe)
            engine->methods->describe(engine, map);
}

int64_t engine_bytes(const struct engine *engine)
{
    return engine ? engine->bytes + engine_bytes(engine->children[0]) +
                        engine_bytes(engine->children[1])
                  : 0;
}

int64_t engine_workspace_bytes(const struct engine *engine)
{
    return engine ? engine->workspace_bytes + engine_workspace_bytes(engine->children[0]) : 0;
}
