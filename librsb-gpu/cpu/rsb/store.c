#include "cpu/rsb/store.h"

#include "cpu/rsb/coding.h"

#include <string.h>

static void *copy_into(struct arena *arena, const void *array, int64_t count, size_t size)
{
    void *copy = arena_take(arena, count * (int64_t)size);
    return copy ? memcpy(copy, array, (size_t)count * size) : NULL;
}

static bool store_indices(struct leaf *leaf, struct band *band, const struct draft *draft)
{
    leaf->indices = copy_into(&band->arena, draft->indices, draft->index_count, sizeof(uint16_t));
    if (leaf->indices && form_of(draft->format) & WHOLE_ROWS) {
        leaf->starts = leaf->indices;
        leaf->indices = leaf->starts + leaf->strips + 1;
    }
    return leaf->indices;
}

static bool make_room_for_values(struct leaf *leaf, struct band *band, int64_t slots, int64_t size)
{
    const int64_t values = (int64_t)leaf->r * leaf->c, steps = slots / values;
    const int64_t bytes = stored_step_bytes(leaf->storage, values, size);
    if (is_dealt(form_of_kernels(leaf->kernels), values * size, leaf->storage)) {
        leaf->values = arena_take(&band->dealt_arena, divide_up(steps, STREAMS) * bytes);
        leaf->stride = band->dealt_arena.stride;
    } else
        leaf->values = arena_take(&band->arena, steps * bytes);
    return leaf->values;
}

static bool store_table(struct leaf *leaf, struct storekeeper *keeper, int64_t slots, int64_t size)
{
    const int64_t bytes =
        leaf->words * size * (leaf->storage == STORAGE_STEPS ? leaf->r * leaf->c : 1);
    char *table = arena_take(&keeper->band->arena, max64(bytes, LEAST_TABLE_BYTES));
    if (!table)
        return false;
    leaf->table =
        memcpy(memset(table, 0, LEAST_TABLE_BYTES), keeper->dictionary.words, (size_t)bytes);
    coding_write_codes(leaf, &keeper->dictionary, slots);
    return true;
}

/* Leaves the values in the band's room. */
static bool choose_storage(struct stored_leaf *stored, struct storekeeper *keeper,
                           const struct draft *draft)
{
    struct band *band = keeper->band;
    const struct format format = draft->format;
    if (!coding_applies(keeper->layout->codec, form_of(format), format.r, format.c))
        return true;
    const int64_t bytes = stored->slots * (int64_t)type_size(keeper->matrix->type);
    return reserve(&band->room, &band->room_bytes, bytes, 1) &&
           coding_choose(&stored->leaf, &keeper->dictionary,
                         gather_into_room(band, stored, keeper->matrix, draft->sources),
                         keeper->layout->codec);
}

static bool store_values(struct stored_leaf *stored, struct storekeeper *keeper,
                         const struct draft *draft)
{
    struct leaf *leaf = &stored->leaf;
    const rsbg_type type = keeper->matrix->type;
    const int64_t size = (int64_t)type_size(type);
    if (!choose_storage(stored, keeper, draft) ||
        !make_room_for_values(leaf, keeper->band, stored->slots, size))
        return false;
    if (has_table(leaf->storage))
        return store_table(leaf, keeper, stored->slots, size);
    if (leaf->storage == STORAGE_FLOATS)
        coding_narrow(leaf, (struct plain_values){keeper->band->room, stored->slots, type});
    else
        gather_into_leaf(stored, keeper->matrix, draft->sources);
    return true;
}

bool store_leaf(struct leaves *leaves, struct storekeeper *keeper, struct stored_leaf stored,
                const struct draft *draft)
{
    const struct format format = draft->format;
    const double strips = form_of(format) & SINGLE_STEPS ? draft->tally.steps : draft->tally.strips;
    stored.leaf = (struct leaf){draft->box.rows, draft->box.cols, format.encoding->kernels,
                                format.r,        format.c,        .strips = (int64_t)strips};
    stored.leaf.cols_left = draft->matrix_cols - draft->box.cols.begin;
    stored.encoding = format.encoding;
    stored.slots = draft->source_count;
    stored.base = draft->base;
    if (keeper->layout->updatable &&
        !(stored.sources = copy_into(&keeper->band->source_arena, draft->sources, stored.slots,
                                     sizeof *stored.sources)))
        return false;
    if (!store_indices(&stored.leaf, keeper->band, draft) ||
        !store_values(&stored, keeper, draft) ||
        !reserve(&leaves->items, &leaves->capacity, leaves->count + 1, sizeof *leaves->items))
        return false;
    leaves->items[leaves->count++] = stored;
    return true;
}
