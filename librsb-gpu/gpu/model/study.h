/* What a GPU's model needs to know of a pattern, from its row lengths and from samples. */
#ifndef RSBG_GPU_MODEL_STUDY_H
#define RSBG_GPU_MODEL_STUDY_H

#include "features/fill.h"
#include "gpu/encodings.h"

struct gpu_study {
    double rows, cols, entries;
    rsbg_type type;
    const struct gpu_properties *gpu;
    struct fill fill;

    struct row_census census;

    /* The blocks of the block row that has the longest row, and of the last, at [r - 1][c - 1] */
    double longest_blocks[MAX_BLOCK][MAX_BLOCK], last_blocks[MAX_BLOCK][MAX_BLOCK];
    double longest_off_grid[MAX_BLOCK];

    /* For each entry */
    double lines;    /* of cache, that the lanes of a slice ask for in one read of x */
    double sectors;  /* of x, that the whole slice reads */
    double wide;     /* the share in slices whose columns are too far apart for short indices */
    double hot;      /* the share in hot columns */
    double diagonal; /* the share in slices of diagonals */
    double diagonal_padding;
    double off_grid[MAX_BLOCK][MAX_BLOCK]; /* blocks of a group of equal rows, at [r - 1][c - 1] */
    double group_share[MAX_BLOCK];         /* one over the height of its group */
};

/* A triangle is judged by the whole pattern. */
rsbg_status gpu_study_of(struct gpu_study *study, const struct view *view,
                         const struct gpu_properties *gpu, rsbg_error *error);

/* Of one of training's bands, of about so many bytes, in which the variant stores `width` values a
 * row. It is known without drawing the band. */
struct gpu_study gpu_study_of_band(struct gpu_variant variant, rsbg_type type, double width,
                                   double bytes, const struct gpu_properties *gpu);

#endif
