/* A node is cut into quadrants until it suits the caches, but a cut that gains nothing is left out:
 * one between columns would only shorten the rows of a band, and one between rows would only make
 * a sparse node read the same part of x twice. */
#include "cpu/rsb/tree.h"

#include "base/memory.h"

#include <stdlib.h>

enum { SHORTEST_BAND = 2048 };

/* Runs on the stack, which moves as it grows. */
struct node {
    int64_t first, count;
};

static bool walk(struct tree *tree, struct tile tile, struct node node, int64_t top);

/* A band narrows by as many columns as it loses rows. */
static bool narrows_enough(const struct tile *tile, struct limits limits)
{
    int64_t rows = range_size(tile->box.rows), cols = range_size(tile->box.cols);
    return rows >= 2 * (int64_t)SHORTEST_BAND && cols - rows <= limits.cols - SHORTEST_BAND;
}

/* How many runs lie above the cut; 0 if there is no place for one. */
static int64_t runs_above_middle(const struct tile *tile, int grain)
{
    struct range rows = tile->box.rows;
    int64_t middle = round_up(rows.begin + range_size(rows) / 2, grain), above = 0;
    for (int64_t step = tile->count; step > 0;)
        if (above + step <= tile->count && tile->runs[above + step - 1].row < middle)
            above += step;
        else
            step /= 2;
    return above < tile->count ? above : 0;
}

/* Leaves the left parts of the runs in their place, and pushes the right parts. */
static bool walk_left_and_right(struct tree *tree, struct tile tile, struct node node, int64_t top,
                                int64_t cut)
{
    if (!reserve(&tree->stack, &tree->capacity, top + node.count, sizeof(struct run)))
        return false;
    struct node left = {node.first, 0}, right = {top, 0};
    for (int64_t k = 0; k < node.count; k++) {
        struct run run = tree->stack[node.first + k];
        int64_t end = run.begin + run.length;
        int64_t middle = tile.columns[end - 1] < cut ? end
                         : tile.columns[run.begin] >= cut
                             ? run.begin
                             : first_column_from(tile.columns, run.begin, end, cut);
        tree->stack[left.first + left.count] =
            (struct run){run.begin, run.row, (int32_t)(middle - run.begin)};
        tree->stack[right.first + right.count] =
            (struct run){middle, run.row, (int32_t)(end - middle)};
        left.count += middle > run.begin;
        right.count += end > middle;
    }
    top += right.count;
    return walk(tree, tile, left, top) && walk(tree, tile, right, top);
}

static bool walk(struct tree *tree, struct tile tile, struct node node, int64_t top)
{
    if (node.count == 0)
        return true;
    tile_set_runs(&tile, tree->stack + node.first, node.count);
    struct limits limits = tree->limits;
    int64_t across = divide_up(range_size(tile.box.cols), limits.cols);
    bool banded = across > 1 && narrows_enough(&tile, limits);
    int64_t above = 0;
    if (banded || tile.entries / across > limits.entries)
        above = runs_above_middle(&tile, limits.grain);
    struct node upper = {node.first, above}, lower = {node.first + above, node.count - above};
    if (across == 1 || (banded && above))
        return above ? walk(tree, tile, upper, top) && walk(tree, tile, lower, top)
                     : tree->visit(tree->context, &tile);
    /* Columns are cut on a fixed grid, so that the leaves of all panels share windows of x. */
    int64_t first = tile.box.cols.begin / limits.cols, last = (tile.box.cols.end - 1) / limits.cols;
    int64_t cut = (first + last + 1) / 2 * limits.cols;
    return walk_left_and_right(tree, tile, upper, top, cut) &&
           walk_left_and_right(tree, tile, lower, top, cut);
}

static bool renumber(struct tree *tree, struct tile *tile, struct node root,
                     const struct pattern *pattern, const struct panel *panel)
{
    const int64_t entries = panel->end - panel->begin;
    if (!reserve(&tree->columns, &tree->column_capacity, entries, sizeof *tree->columns) ||
        !reserve(&tree->origin, &tree->origin_capacity, entries, sizeof *tree->origin))
        return false;
    for (struct run *run = tree->stack; run < tree->stack + root.count; run++) {
        const int64_t at = run->begin - panel->begin;
        packing_apply_to_row(tree->packing, pattern, run->begin, run->begin + run->length,
                             tree->columns + at, tree->origin + at);
        run->begin = at;
    }
    tile->columns = tree->columns;
    tile->frame.cols.end = tile->matrix.cols.end = tree->packing->cols;
    return true;
}

bool tree_walk(struct tree *tree, const struct pattern *pattern, const struct panel *panel,
               enum part part)
{
    int64_t most = (int64_t)range_size(panel->rows) + 1;
    if (!reserve(&tree->stack, &tree->capacity, most, sizeof(struct run)))
        return false;
    struct node root = {0, panel_runs(tree->stack, pattern, panel, part)};
    struct tile tile = panel_tile(pattern, panel, part);
    return (!tree->packing || renumber(tree, &tile, root, pattern, panel)) &&
           walk(tree, tile, root, root.count);
}

void tree_destroy(struct tree *tree)
{
    free(tree->stack);
    free(tree->columns);
    free(tree->origin);
}
