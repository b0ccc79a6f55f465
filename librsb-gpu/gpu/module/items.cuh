/* What the stages of a set-up have in common. */
#ifndef RSBG_GPU_MODULE_ITEMS_CUH
#define RSBG_GPU_MODULE_ITEMS_CUH

#include "gpu/module/lanes.cuh"
#include "gpu/setup.h"

using Wide = unsigned long long;

DEVICE Wide sum_of_lanes(Wide own)
{
    for (int level = 0; level < MAX_SPLIT; level++)
        own += from_lane(own, lane_number() ^ 1 << level);
    return own;
}

DEVICE int32_t least_of_lanes(int32_t own)
{
    for (int level = 0; level < MAX_SPLIT; level++)
        own = int32_t(min64(own, from_lane(own, lane_number() ^ 1 << level)));
    return own;
}

/* All lanes of a group call this together. */
DEVICE void add_to_total(Wide *total, Wide own)
{
    own = sum_of_lanes(own);
    if (lane_number() == 0 && own)
        atomicAdd(total, own);
}

/* Calls visit(row, entry) for this lane's part of its group's entries. Starts that are not in order
 * give wrong rows, but none outside the matrix. */
template <class Visit> DEVICE void for_entries(const setup &s, int64_t group, Visit visit)
{
    const pattern &a = s.source.pattern;
    const int64_t end = min64((group + 1) * GROUP_ENTRIES, s.count);
    int32_t row = -1;
    for (int64_t k = group * GROUP_ENTRIES + lane_number(); k < end; k += SLICE_LANES) {
        for (int step = 0; row < 0 || (row < a.rows - 1 && a.row_start[row + 1] <= k); step++)
            row = row < 0 || step == SLICE_LANES ? int32_t(min64(pattern_row_of(&a, k), a.rows - 1))
                                                 : row + 1;
        visit(row, k);
    }
}

template <int PARTS, class Part>
DEVICE void copy_parts(void *to, int64_t at, const void *from, uint32_t entry)
{
    UNROLLED (part, PARTS)
        static_cast<Part *>(to)[at * PARTS + part] =
            entry == NO_ORIGIN ? 0 : static_cast<const Part *>(from)[int64_t(entry) * PARTS + part];
}

/* A complex float may be aligned as a float only, and a complex double as a double. */
DEVICE void copy_value(const setup &s, int64_t at, uint32_t entry)
{
    if (s.source.value_size == 4)
        copy_parts<1, uint32_t>(s.values, at, s.source.values, entry);
    else if (reinterpret_cast<uintptr_t>(s.source.values) % 8 && s.source.value_size == 8)
        copy_parts<2, uint32_t>(s.values, at, s.source.values, entry);
    else if (s.source.value_size == 8)
        copy_parts<1, uint64_t>(s.values, at, s.source.values, entry);
    else
        copy_parts<2, uint64_t>(s.values, at, s.source.values, entry);
}

/* Stored value number `at` is this entry of the view or, for a negative one, padding. */
DEVICE void put_value(const setup &s, int64_t at, int64_t entry)
{
    const uint32_t origin =
        entry < 0 ? NO_ORIGIN : uint32_t(s.source.origin ? s.source.origin[entry] : entry);
    if (s.origin)
        s.origin[at] = origin;
    copy_value(s, at, origin);
}

/* With no origins, a copy. */
DEVICE void gather_values(const setup &s, int64_t n)
{
    copy_value(s, n, s.origin ? s.origin[n] : uint32_t(n));
}

/* ---- A scan: up a tree of runs, and down again ---- */

DEVICE void sum_runs(const setup &s, int64_t run)
{
    uint64_t sum = 0;
    for (int64_t n = run * SCAN_RUN; n < min64((run + 1) * SCAN_RUN, s.length); n++)
        sum += uint64_t(s.numbers[n]);
    s.run_sums[run] = int64_t(sum);
}

DEVICE void spread_sums(const setup &s, int64_t run)
{
    uint64_t own[SCAN_RUN], sum = s.run_sums ? uint64_t(s.run_sums[run]) : 0;
    int64_t *numbers = s.numbers + run * SCAN_RUN;
    const int64_t left = s.length - run * SCAN_RUN;
    UNROLLED (n, SCAN_RUN)
        own[n] = n < left ? uint64_t(numbers[n]) : 0;
    UNROLLED (n, SCAN_RUN) {
        if (n <= left)
            numbers[n] = int64_t(sum);
        sum += own[n];
    }
}

#endif
