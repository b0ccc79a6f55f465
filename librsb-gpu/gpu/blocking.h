/* A pattern covered with r x c blocks: what every GPU layout is made from. */
#ifndef RSBG_GPU_BLOCKING_H
#define RSBG_GPU_BLOCKING_H

#include "gpu/encodings.h"
#include "matrix/matrix.h"

struct blocking {
    const struct pattern *pattern;
    struct gpu_variant variant;
    struct pattern blocks; /* a row for each block row; a block is known by its first column */
    int32_t *first_rows;   /* off the grid: of each block row, and one more */
};

/* With 1 x 1 blocks it shares the pattern's arrays. */
rsbg_status blocking_create(struct blocking *blocking, const struct pattern *pattern,
                            struct gpu_variant variant, int threads, rsbg_error *error);
void blocking_destroy(struct blocking *blocking);

static inline int32_t blocking_first_row(const struct blocking *blocking, int64_t block_row)
{
    if (blocking->first_rows)
        return blocking->first_rows[block_row];
    int64_t row = block_row * blocking->variant.r;
    return row < blocking->pattern->rows ? (int32_t)row : blocking->pattern->rows;
}

static inline int blocking_height(const struct blocking *blocking, int64_t block_row)
{
    return blocking_first_row(blocking, block_row + 1) - blocking_first_row(blocking, block_row);
}

bool rows_are_equal(const struct pattern *pattern, int32_t a, int32_t b);

/* Covers `height` rows from `row` with blocks and counts them. `columns` may be NULL. */
int64_t cover_rows(int32_t *columns, const struct pattern *pattern, struct gpu_variant variant,
                   int32_t row, int height);

/* Hands out the entries of one block row, block by block from the left. */
struct walk {
    const int32_t *columns;
    int64_t next[MAX_BLOCK], end[MAX_BLOCK];
    int32_t row;
    int height, width;
    bool triangle;
};

/* From the block that starts at `column`. */
struct walk walk_begin(const struct blocking *blocking, int64_t block_row, int32_t column);

/* Notes the number of the entry (i, j) of the block at origin[i · down + j · across]. */
void walk_block(struct walk *walk, int32_t column, uint32_t *origin, int64_t down, int64_t across);

#endif
