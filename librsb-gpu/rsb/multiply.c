/* A product in phases, each a step of the team with a share for each band: pack x, sweep the
 * leaves, collect what they spilled. Column-major vectors may be restacked before and after. */
#include "base/scalar.h"
#include "machine/team.h"
#include "rsb/rsb.h"
#include "rsb/vectors.h"

struct coefficient {
    double _Complex alpha;
    bool conjugate;
};

struct stack {
    struct vectors by_rows, by_columns;
    int32_t length;
};

struct pass;
typedef void phase(const struct pass *pass, const struct band *band);

enum { MOST_PHASES = 5 };

struct pass {
    phase *phases[MOST_PHASES];
    const struct rsb *rsb;
    struct vector_shape shape;
    enum direction direction;
    struct coefficient stored, mirror; /* for the values as they lie, and for their mirror image */
    double _Complex beta;
    struct vectors x, y;

    /* With packed columns the workspace stands in for x, or backward for y. */
    struct vectors unpacked;
    double _Complex unpacked_beta;

    bool restacked;
    struct stack stacked_x, stacked_y;
    bool reads_y;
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
    if (rsb->layout.packed && pass->direction == BACKWARD)
        vectors_add_unpacked(shape, pass->unpacked, pass->y, own, rsb->original_columns);
}

static struct range share_of(int32_t count, int64_t part, int parts)
{
    return (struct range){(int32_t)share_start(count, part, parts),
                          (int32_t)share_start(count, part + 1, parts)};
}

static void pack_band(const struct pass *pass, const struct band *band)
{
    const struct rsb *rsb = pass->rsb;
    int64_t part = band - rsb->bands;
    int parts = rsb->layout.threads;
    if (pass->direction == FORWARD)
        vectors_pack(&pass->shape, pass->x, pass->unpacked, share_of(rsb->cols, part, parts),
                     rsb->original_columns);
    else
        vectors_scale(&pass->shape, pass->unpacked, share_of(rsb->unpacked_cols, part, parts),
                      pass->unpacked_beta);
}

static void restack(const struct pass *pass, const struct stack *stack, const struct band *band,
                    bool into_rows)
{
    const struct rsb *rsb = pass->rsb;
    vectors_restack(&pass->shape, stack->by_rows, stack->by_columns,
                    share_of(stack->length, band - rsb->bands, rsb->layout.threads), into_rows);
}

static void stack_by_rows(const struct pass *pass, const struct band *band)
{
    restack(pass, &pass->stacked_x, band, true);
    if (pass->reads_y)
        restack(pass, &pass->stacked_y, band, true);
}

static void stack_by_columns(const struct pass *pass, const struct band *band)
{
    restack(pass, &pass->stacked_y, band, false);
}

static void run_phase(const void *context, int step, int share)
{
    const struct pass *pass = context;
    pass->phases[step](pass, &pass->rsb->bands[share]);
}

static void run_pass(struct pass *pass)
{
    const struct rsb *rsb = pass->rsb;
    int count = 0;
    if (pass->restacked)
        pass->phases[count++] = stack_by_rows;
    if (rsb->layout.packed)
        pass->phases[count++] = pack_band;
    pass->phases[count++] = sweep_band;
    if (rsb->spills[pass->direction] || (rsb->layout.packed && pass->direction == BACKWARD))
        pass->phases[count++] = collect_band;
    if (pass->restacked)
        pass->phases[count++] = stack_by_columns;
    team_run(&(struct job){run_phase, pass, count, rsb->layout.threads, rsb->layout.team});
}

/* With symmetry, the transpose is the matrix itself, conjugated or negated. */
static struct coefficient mirror_of(struct coefficient of, enum symmetry symmetry)
{
    return (struct coefficient){symmetry == SYMMETRY_SKEW ? -of.alpha : of.alpha,
                                of.conjugate != (symmetry == SYMMETRY_HERMITIAN)};
}

static struct pass pass_of(const struct rsb *rsb, const struct product *product)
{
    struct pass pass = {
        .rsb = rsb,
        .shape = {rsb->kernels, (int64_t)type_size(rsb->type), 0, product->order == RSBG_ROW_MAJOR},
        .stored = {product->alpha, product->op == RSBG_CONJ_TRANS},
        .beta = product->beta};
    bool transpose = (product->op != RSBG_NO_TRANS) != rsb->layout.transposed;
    if (transpose && rsb->symmetry == SYMMETRY_GENERAL)
        pass.direction = BACKWARD;
    else if (transpose)
        pass.stored = mirror_of(pass.stored, rsb->symmetry);
    pass.mirror = mirror_of(pass.stored, rsb->symmetry);
    return pass;
}

static void stand_in_for_columns(struct pass *pass)
{
    const struct rsb *rsb = pass->rsb;
    struct vectors *columns = pass->direction == FORWARD ? &pass->x : &pass->y;
    pass->unpacked = *columns;
    *columns = vectors_in(&pass->shape, rsb->packed_vectors, (struct range){0, rsb->cols});
    if (pass->direction == BACKWARD) {
        pass->unpacked_beta = pass->beta;
        pass->beta = 0;
    }
}

static void stand_in_by_rows(struct pass *pass)
{
    const struct rsb *rsb = pass->rsb;
    int32_t inputs = pass->direction == FORWARD ? rsb->unpacked_cols : rsb->rows;
    int32_t outputs = pass->direction == FORWARD ? rsb->rows : rsb->unpacked_cols;
    pass->restacked = pass->shape.row_major = true;
    pass->reads_y = pass->beta != 0;
    struct vectors x = vectors_in(&pass->shape, rsb->restacked_vectors, (struct range){0, inputs});
    struct vectors y = {vectors_at(&pass->shape, x, inputs, 0), 0, x.leading};
    pass->stacked_x = (struct stack){x, pass->x, inputs};
    pass->stacked_y = (struct stack){y, pass->y, outputs};
    pass->x = x;
    pass->y = y;
}

void rsb_multiply(const struct rsb *rsb, const struct product *product)
{
    const struct pass whole = pass_of(rsb, product);
    bool restacks = rsb->restacked_vectors && !whole.shape.row_major;
    bool needs_workspace = rsb->spills[whole.direction] || rsb->layout.packed || restacks;
    int64_t together = needs_workspace ? rsb->most_vectors[whole.direction] : product->vectors;
    for (int64_t v = 0; v < product->vectors; v += together) {
        struct pass pass = whole;
        pass.shape.count = min64(together, product->vectors - v);
        pass.x = (struct vectors){(char *)product->x, 0, product->ldx};
        pass.y = (struct vectors){product->y, 0, product->ldy};
        if (v > 0) {
            pass.x.data = vectors_at(&pass.shape, pass.x, 0, v);
            pass.y.data = vectors_at(&pass.shape, pass.y, 0, v);
        }
        if (restacks && pass.shape.count >= rsb->fewest_restacked)
            stand_in_by_rows(&pass);
        if (rsb->layout.packed)
            stand_in_for_columns(&pass);
        run_pass(&pass);
    }
}
