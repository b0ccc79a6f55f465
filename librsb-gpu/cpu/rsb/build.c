/* Each thread cuts, encodes and stores the panels that it will multiply. */
#include "base/error.h"
#include "base/scalar.h"
#include "cpu/rsb/encode.h"
#include "cpu/rsb/rsb.h"
#include "cpu/rsb/store.h"
#include "cpu/rsb/tree.h"
#include "machine/team.h"

#include <stdlib.h>
#include <string.h>

struct builder {
    const struct rsb *rsb;
    const struct view *view;
    struct storekeeper keeper;
    struct tree tree;
    struct draft draft, stray_draft;

    /* Of the panel in hand */
    const struct menu *menu;
    struct leaves *leaves;
    bool mirrored, on_diagonal;
    double seconds;
    int64_t first_entry;
    bool *set_apart; /* with a lone diagonal: whether each entry lies on it */
    int64_t apart_capacity;
};

static void trace_to_matrix(struct draft *draft, const int64_t *origin)
{
    for (int64_t k = 0; k < draft->source_count; k++)
        if (draft->sources[k] != PADDING)
            draft->sources[k] = (uint32_t)origin[draft->base + draft->sources[k]];
    draft->base = 0;
}

/* Turns the entries of a lone diagonal into padding, and counts them. */
static int64_t blank_diagonal(struct draft *draft, const struct builder *builder)
{
    const bool *set_apart = builder->set_apart + (draft->base - builder->first_entry);
    int64_t blanked = 0;
    for (uint32_t *source = draft->sources, *end = source + draft->source_count; source < end;
         source++) {
        const bool blank = *source != PADDING && set_apart[*source];
        *source |= 0U - blank;
        blanked += blank;
    }
    return blanked;
}

static bool store(struct builder *builder, struct draft *draft, int64_t entries)
{
    if (builder->rsb->layout.lone_diagonal && !builder->on_diagonal)
        entries -= blank_diagonal(draft, builder);
    if (builder->tree.packing)
        trace_to_matrix(draft, builder->tree.origin);
    if (builder->view->origin)
        trace_to_matrix(draft, builder->view->origin);
    return store_leaf(builder->leaves, &builder->keeper,
                      (struct stored_leaf){.mirrored = builder->mirrored, .entries = entries},
                      draft);
}

/* Strays come in no order, so they take the box and the base of their tile. */
static bool store_strays(struct builder *builder, const struct tile *tile)
{
    struct tile strays = *tile;
    strays.runs = builder->draft.strays;
    strays.count = strays.entries = builder->draft.stray_count;
    return encode(&builder->stray_draft, &strays, FORMAT_COO) &&
           store(builder, &builder->stray_draft, strays.entries);
}

static bool add_tile(void *context, const struct tile *tile)
{
    struct builder *builder = context;
    struct draft *draft = &builder->draft;
    const struct offer *offer;
    if (!encode_choose(&offer, draft, tile, builder->menu) || !encode(draft, tile, offer->format))
        return false;
    for (int64_t k = 0; builder->on_diagonal && builder->set_apart && k < tile->count; k++)
        builder->set_apart[tile->runs[k].begin - builder->first_entry] = true;
    builder->seconds += offer_seconds(offer, draft->tally);
    int64_t entries = tile->entries - draft->stray_count;
    return (entries == 0 || store(builder, draft, entries)) &&
           (draft->stray_count == 0 || store_strays(builder, tile));
}

/* The diagonal has no mirror image, so a triangle keeps it in leaves of its own. They are padded
 * only if the others are, and left out of the balance. */
static bool add_diagonal(struct builder *builder, const struct panel *panel)
{
    struct format others = builder->rsb->layout.menu.offers[0].format;
    struct menu menu = {
        1,
        {{.format = others.r * others.c > 1 ? (struct format){&diagonals_encoding, STRIP, 1}
                                            : FORMAT_COO}}};
    builder->menu = &menu;
    builder->mirrored = false;
    builder->on_diagonal = true;
    bool added = tree_walk(&builder->tree, &builder->view->pattern, panel, PART_DIAGONAL);
    builder->menu = &builder->rsb->layout.menu;
    builder->on_diagonal = false;
    return added;
}

static bool set_diagonal_apart(struct builder *builder, const struct panel *panel)
{
    const int64_t entries = panel->end - panel->begin + 1;
    if (!reserve(&builder->set_apart, &builder->apart_capacity, entries, sizeof(bool)))
        return false;
    memset(builder->set_apart, 0, (size_t)entries);
    builder->first_entry = panel->begin;
    return add_diagonal(builder, panel);
}

static bool add_panel(struct builder *builder, int64_t p)
{
    const struct rsb *rsb = builder->rsb;
    const struct panel *panel = &rsb->panels[p];
    bool triangle = rsb->layout.triangle;
    builder->menu = &rsb->layout.menu;
    builder->leaves = &rsb->leaves[p];
    builder->mirrored = triangle;
    builder->seconds = 0;
    return (!rsb->layout.lone_diagonal || set_diagonal_apart(builder, panel)) &&
           tree_walk(&builder->tree, &builder->view->pattern, panel,
                     triangle ? PART_BELOW_DIAGONAL : PART_ALL) &&
           (!triangle || add_diagonal(builder, panel));
}

/* The slab has room for half as much again as whole values are expected to take. What is not
 * touched costs nothing. */
static bool open_arenas(struct rsb *rsb, const struct view *view)
{
    const struct layout *layout = &rsb->layout;
    struct slab *slab = &rsb->slab;
    struct format first = layout->menu.offers[0].format;
    int64_t size = (int64_t)type_size(rsb->engine.type), step = (int64_t)first.r * first.c;
    int64_t entries = pattern_entries(&view->pattern) + (layout->triangle ? rsb->engine.rows : 0);
    int64_t slots =
        (int64_t)(1.03 * layout->fill * (double)(entries >> layout->triangle)) / layout->threads;
    int64_t strips = min64(slots / step, rsb->engine.rows / first.r / layout->threads);
    int64_t indices =
        first.encoding->step_bytes * slots / step + first.encoding->strip_bytes * strips;
    const enum storage storage = !layout->codec                 ? STORAGE_WHOLE
                                 : codec_narrows(layout->codec) ? STORAGE_FLOATS
                                                                : STORAGE_STEPS;
    int64_t values = slots / step * stored_step_bytes(storage, step, size);
    int64_t dealt = is_dealt(form_of(first), step * size, storage) ? values : 0;
    int64_t sources = layout->updatable ? slots * (int64_t)sizeof(uint32_t) : 0;
    for (struct band *band = rsb->bands; band < rsb->bands + layout->threads; band++) {
        band->arena = (struct arena){slab, 1, .expected = indices + values - dealt};
        band->dealt_arena = (struct arena){slab, STREAMS, .expected = dealt};
        band->source_arena = (struct arena){slab, 1, .expected = sources};
    }
    const int64_t expected = (indices + values + sources) * layout->threads;
    slab->bytes = (indices + slots * size + sources) * layout->threads * 3 / 2;
    if (!(slab->memory = allocate_generously(slab->bytes)))
        return false;
    slab_prepare(slab, expected * 7 / 8, layout->threads);
    return true;
}

struct order {
    const struct rsb *rsb;
    const struct view *view;
    double *seconds; /* of each panel, by the model */
};

/* Returns 1 if memory ran out. */
static uint64_t build_band(const void *context, int64_t thread, __attribute__((unused)) int64_t end)
{
    const struct order *order = context;
    const struct rsb *rsb = order->rsb;
    struct builder builder = {
        .rsb = rsb,
        .view = order->view,
        .keeper = {&rsb->layout, order->view->matrix, .band = &rsb->bands[thread]}};
    builder.tree =
        (struct tree){rsb->layout.limits, order->view->pending, add_tile, .context = &builder};
    bool built = true;
    for (int64_t p = 0; p < rsb->panel_count && built; p++)
        if (rsb->panels[p].thread == thread) {
            built = add_panel(&builder, p);
            order->seconds[p] = builder.seconds;
        }
    tree_destroy(&builder.tree);
    draft_destroy(&builder.draft);
    draft_destroy(&builder.stray_draft);
    dictionary_destroy(&builder.keeper.dictionary);
    free(builder.set_apart);
    return !built;
}

static bool encode_panels(struct rsb *rsb, const struct view *view)
{
    const int threads = rsb->layout.threads;
    double *seconds = allocate_zeroed(rsb->panel_count, sizeof *seconds);
    const bool built = seconds && open_arenas(rsb, view) &&
                       !team_sum(threads, threads, build_band, &(struct order){rsb, view, seconds});
    if (built) {
        panels_balance(rsb->panels, seconds, rsb->panel_count, threads);
        give_back_rest(rsb->slab.memory, rsb->slab.bytes, min64(rsb->slab.taken, rsb->slab.bytes));
    }
    free(seconds);
    return built;
}

rsbg_status rsb_build(struct rsb *rsb, const struct view *view, rsbg_error *error)
{
    const struct layout *layout = &rsb->layout;
    TRY(panels_cut(&rsb->panels, &rsb->panel_count, &view->pattern, layout->limits, layout->threads,
                   error));
    rsb->leaves = allocate_zeroed(rsb->panel_count, sizeof *rsb->leaves);
    rsb->bands = allocate_zeroed(layout->threads, sizeof *rsb->bands);
    if (!rsb->leaves || !rsb->bands ||
        !(layout->in_place ? rsb_cut_in_place(rsb, &view->pattern) : encode_panels(rsb, view)))
        return OUT_OF_MEMORY(error, "a plan's leaves");
    if (layout->in_place)
        TRY(rsb_show(rsb, view->matrix, error));
    return rsb_schedule(rsb, error);
}

void rsb_release(struct engine *engine)
{
    struct rsb *rsb = (struct rsb *)engine;
    for (int64_t p = 0; rsb->leaves && p < rsb->panel_count; p++)
        free(rsb->leaves[p].items);
    for (int t = 0; rsb->bands && t < rsb->layout.threads; t++) {
        arena_destroy(&rsb->bands[t].arena);
        arena_destroy(&rsb->bands[t].dealt_arena);
        arena_destroy(&rsb->bands[t].source_arena);
        free(rsb->bands[t].buffer);
        free(rsb->bands[t].room);
    }
    free(rsb->slab.memory);
    free(rsb->panels);
    free(rsb->leaves);
    free(rsb->bands);
}
