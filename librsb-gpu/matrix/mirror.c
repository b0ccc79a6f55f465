/* The union of a square pattern and its transpose. Each row is its given entries and the images of
 * its column's, side by side. For a triangle that is already in order, and the two parts overlap
 * in the diagonal entry. As in a transposition, row_start[row + 1] moves through its row. */
#include "matrix/sorter.h"

#include "base/error.h"

#include <stdlib.h>

/* 1 if there are entries below the diagonal, and 2^32 more if there are some above. */
static uint64_t find_sides(const void *context, int64_t begin, int64_t end)
{
    const struct pattern *pattern = context;
    uint64_t below = 0, above = 0;
    for (int64_t row = begin; row < end && !(below & above); row++) {
        if (pattern_row_length(pattern, row) > 0) {
            below |= pattern->columns[pattern->row_start[row]] < row;
            above |= pattern->columns[pattern->row_start[row + 1] - 1] > row;
        }
    }
    return below | above << 32;
}

enum side pattern_side(const struct pattern *pattern, int threads)
{
    uint64_t sides = team_sum(team_of(pattern, threads), pattern->rows, find_sides, pattern);
    return !(sides >> 32) ? SIDE_LOWER : (uint32_t)sides ? SIDE_BOTH : SIDE_UPPER;
}

struct mirroring {
    const struct pattern *given, *both;
    enum side side;
    struct indices twin;
};

static bool overlaps(const struct pattern *given, enum side side, int32_t row)
{
    int64_t begin = given->row_start[row], end = given->row_start[row + 1];
    return side != SIDE_BOTH && begin < end &&
           given->columns[side == SIDE_LOWER ? end - 1 : begin] == row;
}

static void mark_overlaps(const void *context, int64_t begin, int64_t end)
{
    const struct mirroring *m = context;
    int64_t *next = m->both->row_start + 1;
    for (int64_t row = begin; row < end; row++)
        next[row] = 2 * next[row] + overlaps(m->given, m->side, (int32_t)row);
}

/* Turns the count of each row's images into the place of the first. Whether the parts overlap is
 * looked up in parallel, and waits in the count's lowest bit. */
static void lay_out(const struct mirroring *m, int threads)
{
    const struct pattern *given = m->given;
    int64_t *next = m->both->row_start + 1;
    team_loop(team_of(given, threads), given->rows, mark_overlaps, m);
    for (int64_t row = 0, total = 0; row < given->rows; row++) {
        int64_t images = next[row] / 2, own = pattern_row_length(given, row) - next[row] % 2;
        next[row] = m->side == SIDE_UPPER ? total : total + own;
        total += own + images;
    }
}

static void place_given(const void *context, struct row_range rows)
{
    const struct mirroring *m = context;
    const struct pattern *given = m->given, *both = m->both;
    const struct indices twin = m->twin;
    const enum side side = m->side;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        int64_t begin = given->row_start[row], end = given->row_start[row + 1];
        int64_t at = side == SIDE_UPPER ? both->row_start[row + 1] - overlaps(given, side, row)
                                        : both->row_start[row];
        for (int64_t k = begin; k < end; k++, at++) {
            both->columns[at] = given->columns[k];
            index_set(twin, at, k);
        }
        if (side == SIDE_UPPER)
            both->row_start[row + 1] = at;
    }
}

/* Of an entry that is both given and an image, the given one is sorted last, and stays. */
static rsbg_status merge_sides(struct pattern *both, struct indices *twin, int threads,
                               rsbg_error *error)
{
    struct indices first = {0};
    rsbg_status status = pattern_put_in_order(both, twin, twin ? &first : NULL, threads, error);
    for (int64_t k = 0; status == RSBG_OK && twin && k < pattern_entries(both); k++)
        index_set(*twin, k, index_get(*twin, index_get(first, k + 1) - 1));
    free(first.array);
    return status;
}

rsbg_status pattern_mirror(struct pattern *both, const struct pattern *pattern, enum side side,
                           struct indices *twin, int threads, rsbg_error *error)
{
    int64_t entries = pattern_entries(pattern);
    struct sorter sorter;
    TRY(pattern_create(both, pattern->rows, pattern->cols, 2 * entries, error));
    if ((twin && !indices_allocate(twin, 2 * entries, entries)) ||
        !sorter_create(&sorter, coordinates_of_transpose(pattern), threads))
        return OUT_OF_MEMORY(error, "mirroring a triangle");
    const struct mirroring mirroring = {pattern, both, side, twin ? *twin : (struct indices){0}};
    sorter_count(&sorter, both->row_start + 1);
    lay_out(&mirroring, threads);
    sorter_place(&sorter, both->row_start + 1, both->columns, mirroring.twin, true);
    pattern_loop(pattern, threads, place_given, &mirroring);
    free(sorter.extents);
    return side == SIDE_BOTH ? merge_sides(both, twin, threads, error) : RSBG_OK;
}

rsbg_status pattern_add_images(struct pattern *pattern, enum side side, int threads,
                               rsbg_error *error)
{
    struct pattern both;
    rsbg_status status = pattern_mirror(&both, pattern, side, NULL, threads, error);
    pattern_replace(pattern, both);
    return status;
}
