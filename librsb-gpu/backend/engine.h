/* An engine is a matrix built as one variant on one device, ready to multiply. */
#ifndef RSBG_BACKEND_ENGINE_H
#define RSBG_BACKEND_ENGINE_H

#include "matrix/product.h"

struct engine;

struct engine_methods {
    rsbg_status (*multiply)(struct engine *engine, const struct product *product,
                            rsbg_error *error);
    /* The seconds that `calls` products take back to back, by the device's own clock. x and y
     * are host vectors; a GPU moves them outside the timing, unless `upload` or `download` counts
     * that transfer in each call. With beta = 0, y holds the product afterwards. */
    rsbg_status (*time)(struct engine *engine, const struct product *product, int64_t calls,
                        bool upload, bool download, double *seconds, rsbg_error *error);
    /* The caller has checked pattern, type and symmetry. */
    rsbg_status (*update)(struct engine *engine, const rsbg_matrix *matrix, rsbg_error *error);
    /* Adds what only this back end knows, such as `leaves`, to a map. */
    void (*describe)(const struct engine *engine, rsbg_record *map);
    void (*destroy)(struct engine *engine);
};

/* The first member of each back end's own structure. */
struct engine {
    const struct engine_methods *methods;
    int64_t bytes; /* of values, indices and tables */
    double fill;   /* stored values, padding included, over the true values that they stand for */
};

static inline void engine_destroy(struct engine *engine)
{
    if (engine)
        engine->methods->destroy(engine);
}

#endif
