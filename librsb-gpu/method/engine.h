/* An engine multiplies by a matrix. It either holds the matrix, in one encoding on one device, or
 * wraps children that do. */
#ifndef RSBG_METHOD_ENGINE_H
#define RSBG_METHOD_ENGINE_H

#include "features/view.h"
#include "matrix/product.h"

struct engine;

/* All but the first may be NULL; the functions below say what stands in for them. */
struct engine_methods {
    /* With a symmetry, the operation is never a transpose. */
    rsbg_status (*multiply)(struct engine *engine, const struct product *product,
                            rsbg_error *error);
    rsbg_status (*time)(struct engine *engine, const struct product *product, int64_t calls,
                        bool upload, bool download, double *seconds, rsbg_error *error);
    rsbg_status (*update)(struct engine *engine, const struct view *view, rsbg_error *error);
    void (*describe)(const struct engine *engine, rsbg_record *map);
    /* Releases what it holds, but for its own structure. */
    void (*release)(struct engine *engine);
};

/* The first member of each engine's own structure. */
struct engine {
    const struct engine_methods *methods;
    rsbg_type type;
    enum symmetry symmetry; /* that it may rely on */
    int32_t rows, cols;
    struct engine *children[2];

    /* Its own, without the children's */
    int64_t bytes;           /* of values, indices and tables */
    int64_t workspace_bytes; /* that take no memory until they are touched */

    /* Of one that holds the matrix */
    double fill;    /* stored values, padding included, over the true values that they stand for */
    bool updatable; /* it knows where each value comes from, and needs no pattern for new ones */
    rsbg_matrix *kept; /* a snapshot, if it multiplies from the matrix's own arrays */
};

/* `size` bytes of zeros that begin with an engine for the view; NULL if memory has run out. */
void *engine_create(size_t size, const struct engine_methods *methods, const struct view *view);

/* With its children. Accepts NULL. */
void engine_destroy(struct engine *engine);

rsbg_status engine_multiply(struct engine *engine, const struct product *product,
                            rsbg_error *error);

/* The seconds that `calls` products take back to back, by the device's own clock or else by the
 * host's. x and y are host vectors; a GPU moves them outside the timing, unless `upload` or
 * `download` counts that transfer in each call. With beta = 0, y holds the product afterwards. */
rsbg_status engine_time(struct engine *engine, const struct product *product, int64_t calls,
                        bool upload, bool download, double *seconds, rsbg_error *error);

/* The view is the one that it was built from, with new values. By default its children take it. */
rsbg_status engine_update(struct engine *engine, const struct view *view, rsbg_error *error);

/* Adds to a map what only it and its first descendants know, such as `leaves`. */
void engine_describe(const struct engine *engine, rsbg_record *map);

/* With those of all its descendants. */
int64_t engine_bytes(const struct engine *engine);
int64_t engine_workspace_bytes(const struct engine *engine);

/* The first that holds the matrix. */
static inline const struct engine *engine_core(const struct engine *engine)
{
    return engine->children[0] ? engine_core(engine->children[0]) : engine;
}

#endif
