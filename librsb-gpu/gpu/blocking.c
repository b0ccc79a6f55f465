#include "gpu/blocking.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "machine/team.h"

#include <stdlib.h>
#include <string.h>

bool rows_are_equal(const struct pattern *pattern, int32_t a, int32_t b)
{
    int64_t length = pattern_row_length(pattern, a);
    return length == pattern_row_length(pattern, b) &&
           memcmp(pattern->columns + pattern->row_start[a],
                  pattern->columns + pattern->row_start[b], (size_t)length * sizeof(int32_t)) == 0;
}

/* In a triangle, the rows end with the block on the diagonal. */
static struct walk walk_rows(const struct pattern *pattern, struct gpu_variant variant, int32_t row,
                             int height)
{
    struct walk walk = {.columns = pattern->columns,
                        .row = row,
                        .height = height,
                        .width = variant.c,
                        .triangle = is_triangle(variant)};
    for (int i = 0; i < height; i++) {
        walk.next[i] = pattern->row_start[row + i];
        walk.end[i] = pattern->row_start[row + i + 1];
        if (walk.triangle)
            walk.end[i] = first_column_from(walk.columns, walk.next[i], walk.end[i], row + height);
    }
    return walk;
}

/* In a triangle no block reaches into the one on the diagonal, which alone is not mirrored. */
static int64_t block_end(const struct walk *walk, int32_t column)
{
    int64_t end = (int64_t)column + walk->width;
    return walk->triangle && column < walk->row ? min64(end, walk->row) : end;
}

int64_t cover_rows(int32_t *columns, const struct pattern *pattern, struct gpu_variant variant,
                   int32_t row, int height)
{
    const bool off_grid = variant.family->off_grid;
    struct walk walk = walk_rows(pattern, variant, row, height);
    walk.height = off_grid ? 1 : height; /* equal rows: the first speaks for all */
    for (int64_t count = 0;; count++) {
        int32_t column = INT32_MAX;
        for (int i = 0; i < walk.height; i++)
            if (walk.next[i] < walk.end[i] && walk.columns[walk.next[i]] < column)
                column = walk.columns[walk.next[i]];
        if (column == INT32_MAX)
            return count;
        if (walk.triangle && column >= row)
            column = row;
        else if (!off_grid)
            column -= column % variant.c;
        if (columns)
            columns[count] = column;
        const int64_t end = block_end(&walk, column);
        for (int i = 0; i < walk.height; i++)
            while (walk.next[i] < walk.end[i] && walk.columns[walk.next[i]] < end)
                walk.next[i]++;
    }
}

struct walk walk_begin(const struct blocking *blocking, int64_t block_row, int32_t column)
{
    struct walk walk =
        walk_rows(blocking->pattern, blocking->variant, blocking_first_row(blocking, block_row),
                  blocking_height(blocking, block_row));
    for (int i = 0; i < walk.height; i++)
        if (walk.next[i] < walk.end[i] && walk.columns[walk.next[i]] < column)
            walk.next[i] = first_column_from(walk.columns, walk.next[i], walk.end[i], column);
    return walk;
}

void walk_block(struct walk *walk, int32_t column, uint32_t *origin, int64_t down, int64_t across)
{
    const int64_t end = block_end(walk, column);
    for (int i = 0; i < walk->height; i++) {
        int64_t k = walk->next[i];
        for (; k < walk->end[i] && walk->columns[k] < end; k++)
            origin[i * down + (walk->columns[k] - column) * across] = (uint32_t)k;
        walk->next[i] = k;
    }
}

static void mark_repeats(const void *context, int64_t begin, int64_t end)
{
    const struct blocking *blocking = context;
    for (int32_t row = (int32_t)begin; row < end; row++)
        blocking->first_rows[row] = row > 0 && rows_are_equal(blocking->pattern, row - 1, row);
}

/* Returns the number of groups. The array first says of each row whether it repeats the last. */
static int32_t group_equal_rows(const struct blocking *blocking, int threads)
{
    const struct pattern *pattern = blocking->pattern;
    int32_t *first_rows = blocking->first_rows;
    team_loop(threads, pattern->rows, mark_repeats, blocking);
    int32_t groups = 0;
    for (int32_t row = 0; row < pattern->rows; row++)
        if (!first_rows[row] || row - first_rows[groups - 1] == blocking->variant.r)
            first_rows[groups++] = row;
    first_rows[groups] = pattern->rows;
    return groups;
}

/* Counts each block row's blocks or, once there is room for them, lists them. */
static void cover_block_rows(const void *context, int64_t begin, int64_t end)
{
    const struct blocking *blocking = context;
    const struct pattern *blocks = &blocking->blocks;
    for (int64_t n = begin; n < end; n++) {
        int64_t count = cover_rows(blocks->columns ? blocks->columns + blocks->row_start[n] : NULL,
                                   blocking->pattern, blocking->variant,
                                   blocking_first_row(blocking, n), blocking_height(blocking, n));
        if (!blocks->columns)
            blocks->row_start[n + 1] = count;
    }
}

rsbg_status blocking_create(struct blocking *blocking, const struct pattern *pattern,
                            struct gpu_variant variant, int threads, rsbg_error *error)
{
    struct pattern *blocks = &blocking->blocks;
    *blocking = (struct blocking){pattern, variant, .blocks = *pattern};
    if (variant.r * variant.c == 1)
        return RSBG_OK;
    *blocks = (struct pattern){(int32_t)divide_up(pattern->rows, variant.r), .cols = pattern->cols};
    if (variant.family->off_grid) {
        if (!(blocking->first_rows = allocate((int64_t)pattern->rows + 1, sizeof(int32_t))))
            return OUT_OF_MEMORY(error, "groups of rows");
        blocks->rows = group_equal_rows(blocking, threads);
    }
    if (!(blocks->row_start = allocate_zeroed((int64_t)blocks->rows + 1, sizeof(int64_t))))
        return OUT_OF_MEMORY(error, "block rows");
    team_loop_uneven(threads, blocks->rows, 256, cover_block_rows, blocking);
    for (int32_t n = 0; n < blocks->rows; n++)
        blocks->row_start[n + 1] += blocks->row_start[n];
    if (!(blocks->columns = allocate(pattern_entries(blocks), sizeof(int32_t))))
        return OUT_OF_MEMORY(error, "blocks");
    team_loop_uneven(threads, blocks->rows, 256, cover_block_rows, blocking);
    return RSBG_OK;
}

void blocking_destroy(struct blocking *blocking)
{
    if (blocking->blocks.row_start != blocking->pattern->row_start)
        pattern_destroy(&blocking->blocks);
    free(blocking->first_rows);
}
