/* Breadth first, after Cuthill and McKee. Their sorting by degree narrows the band a little, but
 * does nothing for a cache, and would part the unknowns of a node. */
#include "matrix/ordering.h"

#include "base/error.h"
#include "base/memory.h"
#include "matrix/rows.h"

#include <stdlib.h>

enum { ROWS_AHEAD = 8 };

/* Asks for the start of a row that comes later, and for the columns of one that comes soon. */
PREFETCHING void prefetch_rows(const struct pattern *pattern, const uint32_t *order, int64_t at,
                               int64_t last)
{
    const int32_t *soon =
        pattern->columns + pattern->row_start[order[min64(at + ROWS_AHEAD, last)]];
    __builtin_prefetch(pattern->row_start + order[min64(at + 2 * (int64_t)ROWS_AHEAD, last)]);
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + CACHE_LINE / sizeof *soon);
}

/* Appends all that `root` reaches to the first `count` of the order, and returns the new count. */
static int64_t search_from(uint32_t *order, int64_t count, bool *seen, struct pattern a,
                           int32_t root)
{
    const int64_t longest = pattern_longest_ordinary_row(&a);
    int64_t next = count;
    order[count++] = (uint32_t)root;
    for (seen[root] = true; next < count; next++) {
        prefetch_rows(&a, order, next, count - 1);
        const int64_t begin = a.row_start[order[next]], end = a.row_start[order[next] + 1];
        for (int64_t k = begin; k < end && end - begin <= longest; k++) {
            const int32_t column = a.columns[k];
            order[count] = (uint32_t)column;
            count += !seen[column];
            seen[column] = true;
        }
    }
    return count;
}

/* Of those with neighbours. It is likely to lie on the boundary of a mesh. */
static int32_t shortest_row(const struct pattern *pattern)
{
    int32_t shortest = 0;
    for (int64_t row = 0, least = INT64_MAX; row < pattern->rows; row++) {
        const int64_t length = pattern_row_length(pattern, row);
        if (length > 1 && length < least) {
            least = length;
            shortest = (int32_t)row;
        }
    }
    return shortest;
}

rsbg_status ordering_find(uint32_t *order, const struct pattern *pattern, rsbg_error *error)
{
    bool *seen = allocate_zeroed(pattern->rows, sizeof *seen);
    if (!seen)
        return OUT_OF_MEMORY(error, "an ordering");
    int64_t count =
        pattern->rows ? search_from(order, 0, seen, *pattern, shortest_row(pattern)) : 0;
    for (int32_t root = 0; count < pattern->rows; root++)
        if (!seen[root])
            count = search_from(order, count, seen, *pattern, root);
    free(seen);
    return RSBG_OK;
}

struct renumbering {
    const uint32_t *order;
    uint32_t *inverse;
    const struct pattern *from, *to;
    int64_t *origin;
};

static void invert_range(const void *context, int64_t begin, int64_t end)
{
    const struct renumbering *r = context;
    for (int64_t row = begin; row < end; row++)
        r->inverse[r->order[row]] = (uint32_t)row;
}

uint32_t *ordering_invert(const uint32_t *order, int32_t rows, int threads)
{
    uint32_t *inverse = allocate(rows, sizeof *inverse);
    if (inverse)
        team_loop(team_for(threads, rows), rows, invert_range,
                  &(struct renumbering){order, .inverse = inverse});
    return inverse;
}

static void renumber_rows(const void *context, struct row_range rows)
{
    const struct renumbering r = *(const struct renumbering *)context;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        prefetch_rows(r.from, r.order, row, rows.end - 1);
        int64_t old = r.from->row_start[r.order[row]];
        for (int64_t k = r.to->row_start[row]; k < r.to->row_start[row + 1]; k++, old++) {
            r.to->columns[k] = (int32_t)r.inverse[r.from->columns[old]];
            if (r.origin)
                r.origin[k] = old;
        }
    }
}

rsbg_status ordering_apply(struct pattern *out, int64_t **origin, const uint32_t *order,
                           const uint32_t *inverse, const struct pattern *pattern, int threads,
                           rsbg_error *error)
{
    const int64_t entries = pattern_entries(pattern);
    TRY(pattern_create(out, pattern->rows, pattern->cols, entries, error));
    if (origin && !(*origin = allocate(entries, sizeof **origin)))
        return OUT_OF_MEMORY(error, "reordering a matrix");
    for (int32_t row = 0; row < out->rows; row++)
        out->row_start[row + 1] = out->row_start[row] + pattern_row_length(pattern, order[row]);
    struct indices source = {origin ? *origin : NULL, .wide = true};
    pattern_loop(out, threads, renumber_rows,
                 &(struct renumbering){order, (uint32_t *)inverse, pattern, out, source.array});
    return pattern_put_in_order(out, origin ? &source : NULL, NULL, threads, error);
}
