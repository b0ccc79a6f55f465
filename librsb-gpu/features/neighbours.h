/* One sample of the fill: how many entries share a block with a given one, in each shape. */
#ifndef RSBG_FEATURES_NEIGHBOURS_H
#define RSBG_FEATURES_NEIGHBOURS_H

#include "base/arithmetic.h"
#include "base/constants.h"
#include "matrix/pattern.h"

#include <stdbool.h>

enum {
    BLOCK_REACH = MAX_BLOCK - 1, /* no entry further away can share a block */
    BLOCK_SIDE = 2 * BLOCK_REACH + 1
};

/* Byte c - 1 of word r - 1 counts the entries of the r x c block. */
struct neighbours {
    uint64_t counts[MAX_BLOCK];
};

struct neighbour_room {
    uint64_t shared[BLOCK_SIDE], above[BLOCK_SIDE + 1];
};

/* Byte c - 1 of shared[d] is 1 if column j - BLOCK_REACH + d is in j's block of width c. One
 * addition then counts an entry for all eight widths. */
ANYWHERE void mark_shared_blocks(uint64_t shared[BLOCK_SIDE], int32_t j)
{
    for (int d = 0; d < BLOCK_SIDE; d++)
        shared[d] = 0;
    for (int c = 1; c <= MAX_BLOCK; c++)
        for (int d = BLOCK_REACH - j % c, end = d + c; d < end; d++)
            shared[d] |= (uint64_t)1 << 8 * (c - 1);
}

ANYWHERE uint64_t count_in_row(const struct pattern *pattern, int64_t row, int64_t j, bool triangle,
                               const uint64_t shared[BLOCK_SIDE])
{
    if (row < 0 || row >= pattern->rows)
        return 0;
    int64_t end = pattern->row_start[row + 1];
    int64_t last = triangle ? min64(j + BLOCK_REACH, row - 1) : j + BLOCK_REACH;
    int64_t k = first_column_from(pattern->columns, pattern->row_start[row], end, j - BLOCK_REACH);
    uint64_t counts = 0;
    for (; k < end && pattern->columns[k] <= last; k++)
        counts += shared[pattern->columns[k] - j + BLOCK_REACH];
    return counts;
}

ANYWHERE struct neighbours neighbours_of(const struct pattern *pattern, int32_t i, int32_t j,
                                         bool triangle, struct neighbour_room *room)
{
    struct neighbours found;
    uint64_t *shared = room->shared, *above = room->above;
    above[0] = 0;
    mark_shared_blocks(shared, j);
    for (int d = 0; d < BLOCK_SIDE; d++)
        above[d + 1] =
            above[d] + count_in_row(pattern, (int64_t)i - BLOCK_REACH + d, j, triangle, shared);
    for (int r = 1; r <= MAX_BLOCK; r++)
        found.counts[r - 1] = above[BLOCK_REACH - i % r + r] - above[BLOCK_REACH - i % r];
    return found;
}

/* One entry from the n-th of `strata` equal parts of the matrix. */
ANYWHERE int64_t entry_of_stratum(const struct pattern *pattern, int64_t n, int64_t strata,
                                  uint64_t seed)
{
    const int64_t first = share_start(pattern_entries(pattern), n, strata);
    return first + random_below(seed, (uint64_t)n,
                                share_start(pattern_entries(pattern), n + 1, strata) - first);
}

#endif
