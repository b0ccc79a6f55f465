/* CSR with no copy: each leaf is some rows of the matrix's own arrays. */
#include "base/error.h"
#include "base/scalar.h"
#include "cpu/rsb/rsb.h"
#include "machine/team.h"

#include <stdlib.h>

/* A leaf that is a part of one long row has the starts of that part to itself. */
static bool add_leaf(struct leaves *leaves, struct range rows, int32_t cols, int64_t begin,
                     int64_t end)
{
    if (!reserve(&leaves->items, &leaves->capacity, leaves->count + 1, sizeof *leaves->items))
        return false;
    leaves->items[leaves->count++] =
        (struct stored_leaf){{rows, {0, cols}, csr_kernels, 1, 1, .strips = range_size(rows)},
                             .encoding = &csr_encoding,
                             .entries = end - begin,
                             .slots = end - begin,
                             .base = begin,
                             .bounds = {begin, end}};
    return true;
}

static bool cut_panel(struct leaves *leaves, const struct pattern *pattern,
                      const struct panel *panel, int64_t most_entries)
{
    for (int64_t begin = panel->begin, end; begin < panel->end; begin = end) {
        const int32_t row = pattern_row_of(pattern, begin);
        int32_t stop = pattern_row_of(pattern, min64(begin + most_entries, panel->end));
        stop = (int32_t)min64(stop, panel->rows.end);
        if (stop <= row || begin > pattern->row_start[row])
            stop = row + 1;
        end = min64(pattern->row_start[stop], panel->end);
        if (!add_leaf(leaves, (struct range){row, stop}, pattern->cols, begin, end))
            return false;
    }
    return true;
}

bool rsb_cut_in_place(struct rsb *rsb, const struct pattern *pattern)
{
    rsb->loose = rsb->layout.threads > 1;
    for (int64_t p = 0; p < rsb->panel_count; p++)
        if (!cut_panel(&rsb->leaves[p], pattern, &rsb->panels[p], rsb->layout.limits.entries))
            return false;
    return true;
}

/* By a leaf's first few entries. A core by itself keeps too few such misses under way, the fewer
 * the shorter the rows are. */
static bool is_scattered(const struct stored_leaf *stored, const rsbg_matrix *matrix)
{
    enum { SAMPLED = 48, FAR_BYTES = 4 << 20 };
    const int32_t *columns = stored->leaf.indices;
    const int64_t far = FAR_BYTES / (int64_t)type_size(matrix->type);
    int jumps = 0;
    for (int k = 0; k < SAMPLED && stored->entries > SAMPLED && matrix->pattern.cols > far; k++)
        jumps += llabs((int64_t)columns[k + 1] - columns[k]) > far;
    return jumps > SAMPLED / 4;
}

rsbg_status rsb_show(struct rsb *rsb, const rsbg_matrix *matrix, rsbg_error *error)
{
    rsbg_matrix *kept = matrix_snapshot(matrix);
    if (!kept)
        return OUT_OF_MEMORY(error, "a plan");
    matrix_destroy(rsb->engine.kept);
    rsb->engine.kept = kept;
    struct stored_leaf *stored;
    EACH_LEAF (stored, rsb, p) {
        struct leaf *leaf = &stored->leaf;
        leaf->starts =
            leaf->strips > 1 ? kept->pattern.row_start + leaf->rows.begin : stored->bounds;
        leaf->indices = kept->pattern.columns + stored->base;
        leaf->values = (char *)kept->values + (size_t)stored->base * type_size(kept->type);
        leaf->scattered = is_scattered(stored, kept);
    }
    return RSBG_OK;
}

static void tighten_leaf(struct leaf *leaf)
{
    const int32_t *columns = leaf->indices;
    int64_t first = INT32_MAX, last = 0;
    for (const int64_t *start = leaf->starts; start < leaf->starts + leaf->strips; start++)
        if (start[0] < start[1]) {
            first = min64(first, columns[start[0] - leaf->starts[0]]);
            last = max64(last, columns[start[1] - leaf->starts[0] - 1]);
        }
    leaf->cols = (struct range){(int32_t)first, (int32_t)last + 1};
}

static void tighten_panels(const void *context, int64_t begin, int64_t end)
{
    const struct rsb *rsb = context;
    for (int64_t p = begin; p < end; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++)
            tighten_leaf(&rsb->leaves[p].items[k].leaf);
}

void rsb_tighten(struct rsb *rsb)
{
    team_loop(rsb->layout.threads, rsb->panel_count, tighten_panels, rsb);
    rsb_route(rsb);
    rsb->loose = false;
}
