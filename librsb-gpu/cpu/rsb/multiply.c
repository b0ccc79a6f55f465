/* A product in two steps, with a share for each band: sweep the leaves, and collect what they
 * spilled. */
#include "base/scalar.h"
#include "cpu/rsb/rsb.h"
#include "cpu/vectors.h"
#include "machine/team.h"

struct coefficient {
    double _Complex alpha;
    bool conjugate;
};

struct pass {
    const struct rsb *rsb;
    struct vector_shape shape;
    enum direction direction;
    struct coefficient stored, mirror; /* for the values as they lie, and for their mirror image */
    double _Complex beta;
    struct vectors x, y;
};

/* The vectors that a leaf writing to `output` adds to. */
static struct vectors destination(const struct pass *pass, const struct band *band,
                                  struct range output)
{
    const struct route *route = &band->routes[pass->direction];
    return range_holds(route->own, output) ? pass->y
                                           : vectors_in(&pass->shape, band->buffer, route->spill);
}

static struct operands operands_of(const struct pass *pass, const struct band *band,
                                   struct range input, struct range output, int64_t vector,
                                   struct coefficient coefficient)
{
    struct vectors y = destination(pass, band, output);
    return (struct operands){vectors_at(&pass->shape, pass->x, input.begin, vector),
                             vectors_at(&pass->shape, y, output.begin, vector),
                             coefficient.alpha,
                             coefficient.conjugate,
                             pass->x.leading,
                             y.leading};
}

/* A leaf fits the cache, so only the first of several calls reads it from memory. */
static void sweep_leaf(const struct pass *pass, const struct band *band,
                       const struct stored_leaf *stored)
{
    const struct leaf *leaf = &stored->leaf;
    const struct vector_shape *shape = &pass->shape;
    enum sweep sweep = pass->direction == BACKWARD ? SWEEP_SCATTER
                       : stored->mirrored          ? SWEEP_BOTH
                                                   : SWEEP_GATHER;
    kernel *run = kernel_for(shape->kernels, leaf, sweep, shape->row_major);
    struct leaf whole;
    if (!run) {
        whole = coding_expand(
            leaf, (struct plain_values){band->room, stored->slots, pass->rsb->engine.type});
        leaf = &whole;
        run = kernel_for(shape->kernels, leaf, sweep, shape->row_major);
    }
    int64_t together = shape->row_major ? shape->kernels->many_width : 1;
    for (int64_t v = 0; v < shape->count; v += together) {
        struct call call = {.vectors = (int)min64(together, shape->count - v)};
        if (sweep & SWEEP_GATHER)
            call.gather = operands_of(pass, band, leaf->cols, leaf->rows, v, pass->stored);
        if (sweep & SWEEP_SCATTER)
            call.scatter = operands_of(pass, band, leaf->rows, leaf->cols, v,
                                       stored->mirrored ? pass->mirror : pass->stored);
        run(leaf, &call);
    }
}

/* Forward, each panel scales its rows just before it needs them, and finds them in cache. */
static void sweep_band(const struct pass *pass, const struct band *band)
{
    const struct rsb *rsb = pass->rsb;
    const struct vector_shape *shape = &pass->shape;
    const struct route *route = &band->routes[pass->direction];
    vectors_scale(shape, vectors_in(shape, band->buffer, route->spill), route->spill, 0);
    if (pass->direction == BACKWARD)
        vectors_scale(shape, pass->y, route->own, pass->beta);
    for (int64_t p = band->first; p < band->end; p++) {
        if (pass->direction == FORWARD)
            vectors_scale(shape, pass->y, rsb->panels[p].rows, pass->beta);
        for (int64_t k = 0; k < rsb->leaves[p].count && pass->stored.alpha != 0; k++)
            sweep_leaf(pass, band, &rsb->leaves[p].items[k]);
    }
}

static void collect_band(const struct pass *pass, const struct band *band)
{
    const struct rsb *rsb = pass->rsb;
    const struct vector_shape *shape = &pass->shape;
    struct range own = band->routes[pass->direction].own;
    for (const struct band *other = rsb->bands; other < rsb->bands + rsb->layout.threads; other++) {
        struct range spill = other->routes[pass->direction].spill;
        vectors_add(shape, pass->y, vectors_in(shape, other->buffer, spill),
                    range_overlap(own, spill));
    }
}

static void run_step(const void *context, int step, int share)
{
    const struct pass *pass = context;
    (step == 0 ? sweep_band : collect_band)(pass, &pass->rsb->bands[share]);
}

static struct coefficient mirror_of(struct coefficient of, enum symmetry symmetry)
{
    return (struct coefficient){symmetry == SYMMETRY_SKEW ? -of.alpha : of.alpha,
                                of.conjugate != (symmetry == SYMMETRY_HERMITIAN)};
}

static int64_t vectors_in_a_pass(const struct pass *pass, int64_t all)
{
    const struct rsb *rsb = pass->rsb;
    if (rsb->one_at_a_time && !pass->shape.row_major)
        return 1;
    return rsb->spills[pass->direction] ? rsb->most_vectors[pass->direction] : all;
}

rsbg_status rsb_multiply(struct engine *engine, const struct product *product,
                         __attribute__((unused)) rsbg_error *error)
{
    struct rsb *rsb = (struct rsb *)engine;
    if (rsb->loose && op_transposes(product->op))
        rsb_tighten(rsb);
    const struct coefficient stored = {product->alpha, op_conjugates(product->op)};
    struct pass pass = {
        rsb,
        {rsb->kernels, (int64_t)type_size(engine->type), 0, product->order == RSBG_ROW_MAJOR},
        op_transposes(product->op) ? BACKWARD : FORWARD,
        stored,
        mirror_of(stored, engine->symmetry),
        .beta = product->beta};
    const int64_t together = vectors_in_a_pass(&pass, product->vectors);
    const int steps = 1 + rsb->spills[pass.direction];
    for (int64_t first = 0; first < product->vectors; first += together) {
        const struct product some = product_part(product, engine->type, first, together);
        pass.shape.count = some.vectors;
        pass.x = (struct vectors){(char *)some.x, 0, some.ldx};
        pass.y = (struct vectors){some.y, 0, some.ldy};
        team_run(&(struct job){run_step, &pass, steps, rsb->layout.threads, rsb->layout.team});
    }
    return RSBG_OK;
}
