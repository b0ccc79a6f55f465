/* The first half of encoding: rows become block rows, and those are dealt out to slices. */
#ifndef RSBG_GPU_MODULE_CUT_CUH
#define RSBG_GPU_MODULE_CUT_CUH

#include "gpu/module/items.cuh"

/* ---- Block rows ---- */

DEVICE void compare_lengths(const setup &s, int64_t row)
{
    const pattern *a = &s.source.pattern;
    s.differs[row] = row == 0 || pattern_row_length(a, row) != pattern_row_length(a, row - 1);
}

DEVICE void compare_rows(const setup &s, int64_t group)
{
    const pattern &a = s.source.pattern;
    for_entries(s, group, [&](int32_t row, int64_t k) {
        const int64_t length = pattern_row_length(&a, row);
        if (row > 0 && length == pattern_row_length(&a, row - 1) &&
            a.columns[k] != a.columns[k - length])
            s.differs[row] = 1;
    });
}

/* A run of equal rows is cut at every r-th. One that is longer than a multiple of every r goes on
 * along the grid, so that no thread looks back for ever. */
DEVICE void mark_groups(const setup &s, int64_t row)
{
    const int all_grids = 840;
    int before = 0;
    while (before <= all_grids && !s.differs[row - before])
        before++;
    s.numbers[row] = (before > all_grids ? row : before) % s.blocking.r == 0;
}

DEVICE void list_groups(const setup &s, int64_t row)
{
    if (row == s.source.pattern.rows || s.numbers[row + 1] > s.numbers[row])
        s.first_rows[s.numbers[row]] = int32_t(row);
}

DEVICE block_row block_row_at(const setup &s, int64_t n)
{
    if (s.first_rows)
        return {s.first_rows[n], s.first_rows[n + 1] - s.first_rows[n]};
    return {int32_t(n * s.blocking.r),
            int(min64(s.blocking.r, s.source.pattern.rows - n * s.blocking.r))};
}

/* Counts each block row's blocks or, once there is room for them, lists them. */
DEVICE void cover_block_rows(const setup &s, int64_t n)
{
    const block_row rows = block_row_at(s, n);
    bool equal = true;
    for (int i = 1; i < rows.height; i++)
        equal = equal && !s.differs[rows.row + i];
    int32_t *firsts = s.blocks.columns ? s.blocks.columns + s.blocks.row_start[n] : nullptr;
    const int64_t count = equal ? cover_rows(firsts, &s.source.pattern, s.blocking, rows, true)
                                : cover_rows(firsts, &s.source.pattern, s.blocking, rows, false);
    if (!firsts)
        s.blocks.row_start[n] = count;
}

/* ---- Their order ----
 *
 * A key holds, from the top and so that the heaviest come first: a block row's kind, which is its
 * height and its split; its depth, if rows are sorted by that; and its place in its window. Block
 * rows can share a slice if they are of one kind. */

enum { DEPTH_BITS = 8, SPLIT_BITS = 3, KIND_SHIFT = WINDOW_BITS + DEPTH_BITS };

DEVICE void weigh_block_rows(const setup &s, int64_t n)
{
    const int64_t length = pattern_row_length(&s.blocks, n);
    const int split = slicing_split(&s.slicing, length),
              kind = block_row_at(s, n).height << SPLIT_BITS | split;
    const int depth =
        s.slicing.sorted ? int(min64((length + (1 << split) - 1) >> split, UINT8_MAX)) : 0;
    s.keys[n] = (UINT16_MAX - (kind << DEPTH_BITS | depth)) << WINDOW_BITS |
                int(n & (s.slicing.window - 1));
}

DEVICE int split_of_key(int32_t key)
{
    return ~(key >> KIND_SHIFT) & ((1 << SPLIT_BITS) - 1);
}

struct Window {
    int64_t first, end;

    DEVICE Window(const setup &s, int64_t position)
        : first(position & -int64_t(s.slicing.window)),
          end(min64(first + s.slicing.window, s.blocks.rows))
    {
    }

    DEVICE int64_t block_row(int32_t key) const
    {
        return first + (key & ((1 << WINDOW_BITS) - 1));
    }
};

/* Each key counts the smaller ones. All lanes read the same four at once, and none waits. */
DEVICE void sort_block_rows(const setup &s, int64_t n)
{
    struct alignas(16) Four {
        int32_t keys[4];
    };
    const Window window(s, n);
    const int32_t *keys = s.keys + window.first, own = s.keys[n];
    const int count = int(window.end - window.first);
    int smaller = 0, k = 0;
#pragma unroll 4
    for (; k + 4 <= count; k += 4) {
        const Four four = *reinterpret_cast<const Four *>(keys + k);
        UNROLLED (i, 4)
            smaller += four.keys[i] < own;
    }
    for (; k < count; k++)
        smaller += keys[k] < own;
    s.sorted[window.first + smaller] = own;
}

/* Marks the slices that begin at this position: one, none, or all pieces of a long block row. */
DEVICE void cut_slices(const setup &s, int64_t position)
{
    const Window window(s, position);
    const int32_t key = s.sorted[position];
    const int64_t first_of_kind =
        first_column_from(s.sorted, window.first, position, key >> KIND_SHIFT << KIND_SHIFT);
    const bool leads = (position - first_of_kind) % (SLICE_LANES >> split_of_key(key)) == 0;
    const int64_t pieces =
        slicing_pieces(&s.slicing, pattern_row_length(&s.blocks, window.block_row(key)));
    s.cuts[position] = leads ? pair_of(pieces, pieces > 1 ? pieces : 0) : 0;
}

DEVICE void list_slices(const setup &s, int64_t position)
{
    for (uint32_t n = high_of(s.cuts[position]), end = high_of(s.cuts[position + 1]); n < end; n++)
        s.positions[n] = int32_t(position);
}

#endif
