/* A transform rewrites a matrix, and wraps the engine that is built for the result. It works on any
 * device, and after any other transform. */
#ifndef RSBG_TRANSFORM_TRANSFORM_H
#define RSBG_TRANSFORM_TRANSFORM_H

#include "method/device.h"

/* The matrix whose row i is row rows[i] of the identity of order `length`. */
struct selection {
    const uint32_t *rows;
    int32_t count, length;
};

/* What is needed of a view besides its pattern. */
enum {
    NEEDS_ORIGINS = 1,
    NEEDS_NUMBERING = 2 /* without this, a renumbering of the columns may stay pending */
};

/* What transforms need of the device that an engine is built on. It is the first member of a
 * structure of the device's own, which outlives the engines. */
struct workshop {
    /* An engine that holds the view. */
    rsbg_status (*build)(struct workshop *workshop, struct engine **out, const struct view *view,
                         rsbg_error *error);
    /* Memory where the vectors live, with a copy of `content` unless that is NULL. */
    rsbg_status (*acquire)(struct workshop *workshop, void **out, const void *content,
                           int64_t bytes, rsbg_error *error);
    void (*release)(struct workshop *workshop, void *memory);
    /* y = op(S) x + beta y */
    rsbg_status (*select)(struct workshop *workshop, struct selection selection,
                          const struct product *product, rsbg_error *error);
    int vectors;    /* that a workspace should hold */
    unsigned needs; /* of `build` */
};

/* A view, with what it owns. */
struct rewriting {
    struct view view;
    struct pattern pattern;
    int64_t *origin;
    struct packing packing;
    const uint32_t *order; /* the matrix's */
    uint32_t *inverse;
};

struct transform {
    const char *key; /* under which a plan's description says whether it was made; or NULL */
    bool (*applies)(const struct view *view);
    /* Whether it is worth a forecast that nobody has asked for by name. */
    rsbg_status (*may_pay)(bool *out, const struct view *view, const struct problem *problem,
                           rsbg_error *error);
    /* The rewriting starts with a copy of the old view, and owns nothing. */
    rsbg_status (*rewrite)(struct rewriting *rewriting, unsigned needs, rsbg_error *error);
    /* For the engine that takes the old view's products to a child */
    const struct engine_methods *methods;
    size_t size;
    rsbg_status (*prepare)(struct engine *engine, const struct rewriting *rewriting,
                           rsbg_error *error);
};

/* The first member of such an engine. */
struct wrapper {
    struct engine engine;
    const struct transform *transform;
    struct workshop *workshop;
};

/* Destroy the rewriting after a failure too. */
static inline rsbg_status transform_rewrite(struct rewriting *rewriting,
                                            const struct transform *transform,
                                            const struct view *view, unsigned needs,
                                            rsbg_error *error)
{
    *rewriting = (struct rewriting){.view = *view};
    return transform->rewrite(rewriting, needs, error);
}

/* The view takes the rewriting's own pattern, whose origins are as yet places in the old view. */
void rewriting_adopt(struct rewriting *rewriting);
void rewriting_destroy(struct rewriting *rewriting);

/* The method `update` of every wrapper. */
rsbg_status wrapper_update(struct engine *engine, const struct view *view, rsbg_error *error);

/* Takes the product's vectors as many at a time as a workspace holds. */
typedef rsbg_status part_multiplier(struct wrapper *wrapper, const struct product *product,
                                    rsbg_error *error);
rsbg_status wrapper_multiply_in_parts(struct wrapper *wrapper, part_multiplier *multiply,
                                      const struct product *product, rsbg_error *error);

extern const struct transform reorder_transform, mirror_transform, transpose_transform,
    pack_transform;

#endif
