/* RxC: r x c blocks on the matrix's grid, padded with zeros. groups-RxC: the same off the grid; a
 * block starts at a group of like rows, and at any column. A block that would stick out of the box
 * is moved back into it, so kernels need no code for ragged edges. */
#include "cpu/encodings/strip.h"

#include <string.h>

struct columns {
    const int32_t *at;
    int64_t count;
};

static int64_t unite(int32_t *both, struct columns a, struct columns b)
{
    int64_t count = 0, i = 0, j = 0;
    while (i < a.count && j < b.count) {
        const int32_t from_a = a.at[i], from_b = b.at[j];
        both[count++] = from_a < from_b ? from_a : from_b;
        i += from_a <= from_b;
        j += from_b <= from_a;
    }
    while (i < a.count)
        both[count++] = a.at[i++];
    while (j < b.count)
        both[count++] = b.at[j++];
    return count;
}

/* The columns that any row of the strip has. The rows of a node of a mesh are equal or, in a
 * triangle, begin alike, and need no merging. The room is two halves of `entries` each. */
static struct columns merge_rows(int32_t *room, const struct strip *strip, const int32_t *columns)
{
    struct columns merged = {0};
    for (const struct run *run = strip->first; run < strip->end; run++) {
        const struct columns own = {columns + run->begin, run->length};
        if (run + 1 < strip->end && run[1].length >= own.count &&
            memcmp(own.at, columns + run[1].begin, (size_t)own.count * sizeof *columns) == 0)
            continue;
        int32_t *both = merged.at == room ? room + strip->entries : room;
        merged = merged.count ? (struct columns){both, unite(both, merged, own)} : own;
    }
    return merged;
}

/* Lists the blocks' first columns, notes for each column where its top value goes, and counts the
 * blocks. Columns count from the box. */
static int64_t cover(uint16_t *firsts, uint32_t *slots, const struct draft *draft,
                     struct columns merged)
{
    const int r = draft->format.r, c = draft->format.c;
    const uint32_t across = block_is_column_major(r, c) ? (uint32_t)r : 1, area = (uint32_t)(r * c);
    const int32_t corner = draft->box.cols.begin, last = range_size(draft->box.cols) - c;
    const int grid = draft->format.encoding->on_grid ? c : 1, shift = corner % grid;
    const uint64_t reciprocal = (uint64_t)UINT32_MAX / (uint64_t)grid + 1;
    uint32_t blocks = 0;
    for (const int32_t *at = merged.at, *end = at + merged.count; at < end; blocks++) {
        int32_t column = *at - corner;
        const int32_t on_grid =
            (int32_t)((uint64_t)(column + shift) * reciprocal >> 32) * grid - shift;
        const int32_t first = (int32_t)clamp64(on_grid, 0, last);
        firsts[blocks] = (uint16_t)first;
        do
            if (slots)
                slots[column] = blocks * area + (uint32_t)(column - first) * across;
        while (++at < end && (column = *at - corner) < first + c);
    }
    return blocks;
}

/* The same where each column is a block. */
static int64_t list_columns(uint16_t *firsts, uint32_t *slots, const struct draft *draft,
                            struct columns merged)
{
    const int32_t corner = draft->box.cols.begin, r = draft->format.r;
    for (int64_t n = 0; slots && n < merged.count; n++) {
        firsts[n] = (uint16_t)(merged.at[n] - corner);
        slots[merged.at[n] - corner] = (uint32_t)(n * r);
    }
    return merged.count;
}

static void place_rows(struct draft *draft, const struct strip *strip, const int32_t *columns,
                       int64_t values)
{
    const int r = draft->format.r, c = draft->format.c;
    const int64_t down = block_is_column_major(r, c) ? 1 : c, corner = draft->box.cols.begin;
    const uint32_t *slots = draft->slots;
    uint32_t *sources = draft->sources + draft->source_count;
    if (values > strip->entries)
        memset(sources, UINT8_MAX, (size_t)values * sizeof *sources);
    for (const struct run *run = strip->first; run < strip->end; run++) {
        uint32_t *own = sources + (run->row - strip->row) * down;
        uint32_t source = (uint32_t)(run->begin - draft->base);
        for (const int32_t *at = columns + run->begin, *end = at + run->length; at < end; at++)
            own[slots[*at - corner]] = source++;
    }
    draft->source_count += values;
}

static int64_t add_blocks(struct draft *draft, const struct strip *strip, const int32_t *columns)
{
    if (2 * strip->entries > draft->merged_capacity &&
        !reserve(&draft->merged, &draft->merged_capacity, 2 * strip->entries, sizeof(int32_t)))
        return -1;
    const struct columns merged = merge_rows(draft->merged, strip, columns);
    if (!draft_reserve(draft, merged.count, 0))
        return -1;
    const int64_t blocks = (draft->format.c == 1 ? list_columns : cover)(
        draft->indices + draft->index_count, draft->counting ? NULL : draft->slots, draft, merged);
    const int64_t values = blocks * draft->format.r * draft->format.c;
    draft->index_count += blocks;
    if (draft->counting)
        return blocks;
    if (!draft_reserve(draft, 0, values))
        return -1;
    place_rows(draft, strip, columns, values);
    return blocks;
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    return (draft->counting || reserve(&draft->slots, &draft->slot_capacity,
                                       range_size(draft->box.cols), sizeof *draft->slots)) &&
           add_strips(draft, tile, add_blocks);
}

static bool is_offered_on_grid(const struct view *view, struct format format,
                               __attribute__((unused)) bool in_mixed)
{
    return !view->scattered || format.r * format.c == 1;
}

/* Each shape takes a survey of its own, so only those that `mixed` has found are offered. */
static bool is_offered_off_grid(__attribute__((unused)) const struct view *view,
                                struct format format, bool in_mixed)
{
    return in_mixed && format.r * format.c > 1;
}

/* A wide block adds each piece of a row to the same sum, and must wait for the one before. */
/* The multiply-adds of a step that wait for each other. A tall block's columns take turns at four
 * vectors of sums, and the smallest blocks go in pairs. */
static double tall_chain(struct core core, struct format format)
{
    const double parts = 1 + type_is_complex(core.type),
                 vectors = vector_work(core, format.r) / parts;
    const bool in_pairs = core.sweep == SWEEP_GATHER && format.c <= 2 &&
                          vector_work(core, format.r * format.c) == parts;
    return parts * ceil(format.c / fmax(1, floor(4 / vectors))) / (1 + in_pairs);
}

static struct cycles cycles(struct core core, struct format format)
{
    const double r = format.r, c = format.c, latency = 4, loop = core.sweep == SWEEP_SCATTER,
                 parts = 1 + type_is_complex(core.type);
    if (block_is_column_major(format.r, format.c)) {
        const double column = vector_work(core, format.r) * 0.8;
        return (struct cycles){1 + c * (column + 0.5 * parts), loop + c * (column + 2.5 * parts),
                               core.sweep & SWEEP_GATHER ? latency * tall_chain(core, format) : 0,
                               6};
    }
    const double pieces = vector_work(core, format.c);
    const double rows = 0.7 * r * (pieces + (format.c % 4 == 3 ? 0.25 : 0)); /* masked loads */
    const bool in_pairs = format.r == 1 && pieces == 1 && core.sweep == SWEEP_GATHER;
    return (struct cycles){1 + rows + 0.5 * pieces, loop + rows + 1.3 * pieces,
                           core.sweep & SWEEP_GATHER ? latency * pieces / (1 + in_pairs) : 0,
                           3 + ((c > 1 ? 2.5 : 1.2) + (core.sweep == SWEEP_BOTH)) * r};
}

#define BLOCKS                                                                                     \
    .kernels = blocks_kernels, .curves = "blocks", .encode = encode, .strip_bytes = 4,             \
    .step_bytes = 2, .cycles = cycles

const struct cpu_encoding blocks_encoding = {
    .encoding = {"blocks", .shapes = SHAPES_ALL, .triangles = TRIANGLES_EITHER},
    BLOCKS,
    .on_grid = true,
    .is_offered = is_offered_on_grid};

const struct cpu_encoding groups_encoding = {
    .encoding = {"groups", "groups-", .shapes = SHAPES_ALL, .triangles = TRIANGLES_EITHER},
    BLOCKS,
    .is_offered = is_offered_off_grid,
    .to_leaves = OFFERED_IF_CHOSEN};
