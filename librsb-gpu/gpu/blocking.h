/* Covering rows with r x c blocks, for the encoder on a GPU and for the model. */
#ifndef RSBG_GPU_BLOCKING_H
#define RSBG_GPU_BLOCKING_H

#include "base/arithmetic.h"
#include "base/constants.h"
#include "matrix/pattern.h"

#include <stdbool.h>

struct blocking {
    int r, c;
    bool off_grid; /* block rows are runs of equal rows, and blocks start at any column */
    bool triangle; /* rows end with the block on the diagonal */
};

/* Some consecutive rows. */
struct block_row {
    int32_t row;
    int height;
};

/* The column after a block's last. In a triangle no block reaches into the one on the diagonal,
 * which alone is not mirrored. */
ANYWHERE int64_t block_end(struct blocking blocking, struct block_row rows, int32_t column)
{
    const int64_t end = (int64_t)column + blocking.c;
    return blocking.triangle ? min64(end, rows.row + (column < rows.row ? 0 : rows.height)) : end;
}

/* The first of a row's entries from `next` on that is past a block. Most blocks are full. */
ANYWHERE int64_t pass_block(const int32_t *columns, int64_t next, int64_t end, int width,
                            int64_t limit)
{
    if (next + width <= end && columns[next + width - 1] < limit)
        return next + width;
    while (next < end && columns[next] < limit)
        next++;
    return next;
}

/* Counts the blocks and, unless `firsts` is NULL, lists their first columns. Where the rows are
 * `equal`, the first speaks for all. */
ANYWHERE int64_t cover_rows(int32_t *firsts, const struct pattern *pattern,
                            struct blocking blocking, struct block_row rows, bool equal)
{
    const int32_t *columns = pattern->columns;
    const int64_t *end = pattern->row_start + rows.row + 1;
    const int64_t beyond = blocking.triangle ? rows.row + rows.height : pattern->cols;
    const int height = equal ? 1 : rows.height;
    int64_t next[MAX_BLOCK];
    for (int i = 0; i < height; i++)
        next[i] = end[i - 1];
    for (int64_t count = 0;; count++) {
        int32_t column = INT32_MAX;
        for (int i = 0; i < height; i++)
            if (next[i] < end[i] && columns[next[i]] < column)
                column = columns[next[i]];
        if (column >= beyond)
            return count;
        if (blocking.triangle && column >= rows.row)
            column = rows.row;
        else if (!blocking.off_grid)
            column -= column % blocking.c;
        if (firsts)
            firsts[count] = column;
        for (int i = 0; i < height; i++)
            next[i] =
                pass_block(columns, next[i], end[i], blocking.c, block_end(blocking, rows, column));
    }
}

#endif
