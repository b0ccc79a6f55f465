/* Recursive Sparse Blocks as an engine. */
#include "cpu/rsb/rsb.h"

#include "base/error.h"
#include "base/record.h"

/* Of x that the leaf reads, at most. */
static int64_t lines_read(const struct rsb *rsb, const struct stored_leaf *stored)
{
    const int64_t size = (int64_t)type_size(rsb->engine.type);
    return min64(stored->entries, range_size(stored->leaf.cols) * size / CACHE_LINE);
}

/* Vectors that share a pass over the leaves drive each other from the caches. That costs more than
 * a pass of its own for each, if the leaves read x over and over. */
static bool rereads_x(const struct rsb *rsb)
{
    const struct stored_leaf *stored;
    int64_t lines = 0, size = (int64_t)type_size(rsb->engine.type);
    EACH_LEAF (stored, rsb, p)
        lines += lines_read(rsb, stored);
    return lines * CACHE_LINE > 2 * size * rsb->engine.cols + rsb->engine.bytes;
}

/* A triangle's fill is that of the entries below the diagonal. */
static rsbg_status build(struct rsb *rsb, const struct view *view, rsbg_error *error)
{
    TRY(rsb_build(rsb, view, error));
    const struct stored_leaf *stored;
    int64_t entries = 0, slots = 0, bytes = 0;
    EACH_LEAF (stored, rsb, p) {
        bytes += (int64_t)sizeof *stored;
        entries += stored->mirrored == rsb->layout.triangle ? stored->entries : 0;
        slots += stored->mirrored == rsb->layout.triangle ? stored->slots : 0;
    }
    for (const struct band *band = rsb->bands; band < rsb->bands + rsb->layout.threads; band++)
        bytes += band->arena.used + band->dealt_arena.used + band->source_arena.used;
    rsb->engine.bytes = bytes + (rsb->layout.in_place ? matrix_csr_bytes(view->matrix) : 0);
    rsb->engine.fill = entries ? (double)slots / (double)entries : 1;
    rsb->one_at_a_time = !rsb->layout.in_place && rereads_x(rsb);
    rsb->engine.updatable = rsb->layout.updatable;
    return RSBG_OK;
}

/* A plan that did not expect updates is laid out once more, the same way but with its sources.
 * Tables are laid out afresh each time, and so are floats that the new values do not suit. */
static rsbg_status update(struct engine *engine, const struct view *view, rsbg_error *error)
{
    struct rsb *rsb = (struct rsb *)engine;
    if (rsb->layout.in_place)
        return rsb_show(rsb, view->matrix, error);
    if (engine->updatable && rsb_update(rsb, view->matrix))
        return RSBG_OK;
    struct rsb rebuilt = {*engine, rsb->layout, .kernels = rsb->kernels};
    rebuilt.layout.updatable = !codec_is_choosy(rsb->layout.codec);
    rebuilt.engine.workspace_bytes = 0;
    rsbg_status status = build(&rebuilt, view, error);
    rsb_release(status == RSBG_OK ? engine : &rebuilt.engine);
    if (status == RSBG_OK)
        *rsb = rebuilt;
    return status;
}

static void describe(const struct engine *engine, rsbg_record *map)
{
    static const char *const storage_names[STORAGE_COUNT] = {"whole", "floats", "steps", "bytes"};
    const struct rsb *rsb = (const struct rsb *)engine;
    const struct stored_leaf *stored;
    rsbg_record *list = record_add_list(map, "leaves");
    EACH_LEAF (stored, rsb, p) {
        const struct leaf *leaf = &stored->leaf;
        map = record_add_map(list, NULL);
        record_add_integer(map, "row", leaf->rows.begin);
        record_add_integer(map, "rows", range_size(leaf->rows));
        record_add_integer(map, "col", leaf->cols.begin);
        record_add_integer(map, "cols", range_size(leaf->cols));
        record_add_integer(map, "entries", stored->entries);
        record_add_text(map, "encoding", stored->encoding->encoding.family);
        record_add_text(map, "storage", storage_names[leaf->storage]);
        record_add_integer(map, "r", leaf->r);
        record_add_integer(map, "c", leaf->c);
        record_add_integer(map, "thread", rsb->panels[p].thread);
    }
}

rsbg_status rsb_create(struct engine **out, const struct view *view, const struct layout *layout,
                       rsbg_error *error)
{
    static const struct engine_methods methods = {rsb_multiply, NULL, update, describe,
                                                  rsb_release};
    struct rsb *rsb = engine_create(sizeof *rsb, &methods, view);
    if (!rsb)
        return OUT_OF_MEMORY(error, "a plan");
    *out = &rsb->engine;
    rsb->layout = *layout;
    rsb->kernels = kernels_for(layout->isa, view->matrix->type);
    return build(rsb, view, error);
}

/* They share each pass over a leaf, and each cache line of x that it fetches. A line gains about as
 * much as 8 entries, and an entry on a diagonal a third. */
int64_t rsb_gain_from_rows(const struct rsb *rsb)
{
    const struct stored_leaf *stored;
    int64_t gain = 0;
    EACH_LEAF (stored, rsb, p) {
        int64_t lines = lines_read(rsb, stored);
        bool skewed = form_of_kernels(stored->leaf.kernels) & SKEWED;
        gain += (skewed ? stored->entries / 3 : stored->entries + 8 * lines) << stored->mirrored;
    }
    return gain;
}
