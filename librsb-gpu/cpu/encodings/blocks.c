/* RxC: r x c blocks on the matrix's grid, padded with zeros. groups-RxC: the same off the grid; a
 * block starts at a group of like rows, and at any column. A block that would stick out of the box
 * is moved back into it, so kernels need no code for ragged edges. */
#include "cpu/encodings/merge.h"

static bool add_block(struct draft *draft, struct strip *strip, const int32_t *columns,
                      int64_t lead)
{
    const int r = draft->format.r, c = draft->format.c;
    const bool tall = block_is_column_major(r, c);
    const int64_t down = tall ? 1 : c, across = tall ? r : 1;
    int64_t first = !draft->format.encoding->on_grid || c == 1 ? lead : lead - (int32_t)lead % c;
    first = clamp64(first, draft->box.cols.begin, draft->box.cols.end - c);
    uint32_t *block = draft->sources + draft->source_count;
    for (int i = 0; i < r; i++) {
        uint32_t next = strip->next[i], end = strip->end[i];
        for (int j = 0; j < c; j++) {
            bool present = next < end && columns[next] == first + j;
            block[i * down + j * across] = present ? next : PADDING;
            next += present;
        }
        strip->next[i] = next;
    }
    draft->indices[draft->index_count++] = (uint16_t)(first - draft->box.cols.begin);
    draft->source_count += (int64_t)r * c;
    return true;
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    return merge_rows(draft, tile, add_block, 0);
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
static struct cycles cycles(struct core core, struct format format)
{
    const double r = format.r, c = format.c, latency = 4;
    if (block_is_column_major(format.r, format.c)) {
        const double column = vector_work(core, format.r) * 0.8;
        return (struct cycles){1 + c * (column + 0.5), 1 + c * (column + 4), .strip = 6};
    }
    const double pieces = vector_work(core, format.c);
    const bool in_pairs = format.r == 1 && pieces == 1 && core.sweep == SWEEP_GATHER;
    return (struct cycles){1 + pieces * (0.7 * r + 0.5), 1 + pieces * (0.7 * r + 2.5),
                           core.sweep & SWEEP_GATHER ? latency * pieces / (1 + in_pairs) : 0,
                           3 + (c > 1 ? 2.5 : 1.2) * r};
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
