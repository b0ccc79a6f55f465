/* The first half of making slices: which block rows go together. */
#ifndef RSBG_GPU_CUTTING_H
#define RSBG_GPU_CUTTING_H

#include "gpu/image.h"

/* A slice before it is written. */
struct draft {
    struct slice_head head;
    struct piece piece;
    const int32_t *block_rows;
    int64_t values, words; /* how many it needs; later, where they begin */
};

struct cutting {
    int32_t *order; /* of the block rows */
    struct draft *drafts;
    int64_t count, capacity;
    int64_t slots;
};

/* Sets of each head the block rows, height, split and `partial`. */
rsbg_status cutting_create(struct cutting *cutting, const struct blocking *blocking,
                           const struct slicing *slicing, int threads, rsbg_error *error);
void cutting_destroy(struct cutting *cutting);

/* The blocks that a slice has of its n-th block row. */
struct span {
    int64_t begin, end;
};

struct span draft_span(const struct draft *draft, const struct pattern *blocks, int n);

#endif
