#include "cpu/rsb/tile.h"

#include <string.h>

enum { RUNS_AHEAD = 32 };

void tile_set_runs(struct tile *tile, const struct run *runs, int64_t count)
{
    int64_t entries = 0, first = INT32_MAX, last = 0;
    for (const struct run *run = runs; run < runs + count; run++) {
        if (run + RUNS_AHEAD < runs + count)
            __builtin_prefetch(tile->columns + run[RUNS_AHEAD].begin);
        entries += run->length;
        first = min64(first, tile->columns[run->begin]);
        last = max64(last, tile->columns[run->begin + run->length - 1]);
    }
    tile->runs = runs;
    tile->count = count;
    tile->entries = entries;
    tile->base = runs[0].begin;
    tile->box.rows = (struct range){runs[0].row, runs[count - 1].row + 1};
    tile->box.cols = (struct range){(int32_t)first, (int32_t)last + 1};
}

bool runs_resemble(const int32_t *columns, struct run first, struct run second)
{
    if (second.row != first.row + 1)
        return false;
    const int32_t *a = columns + first.begin, *a_end = a + first.length;
    const int32_t *b = columns + second.begin, *b_end = b + second.length;
    /* In a triangle, the second row reaches one column further. */
    if (b_end[-1] == first.row && a_end[-1] < first.row)
        b_end--;
    if (a_end - a == b_end - b && memcmp(a, b, (size_t)first.length * sizeof *a) == 0)
        return true;
    int64_t allowed = ((int64_t)first.length + second.length) / 6;
    while (a < a_end && b < b_end && allowed >= 0) {
        int32_t from_a = *a, from_b = *b;
        allowed -= from_a != from_b;
        a += from_a <= from_b;
        b += from_b <= from_a;
    }
    return allowed >= (a_end - a) + (b_end - b);
}
