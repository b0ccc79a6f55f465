/* What a pattern would become in each GPU variant, from its row lengths and from samples. */
#ifndef RSBG_MODEL_GPU_STUDY_H
#define RSBG_MODEL_GPU_STUDY_H

#include "backend/gpu/image.h"
#include "matrix/fill.h"

enum { LENGTH_CLASSES = 128 };

struct gpu_study {
    const struct pattern *pattern;
    rsbg_type type;
    const struct gpu_properties *gpu;
    struct fill fill;

    /* Exact. Lengths within a quarter of each other make a class. */
    struct row_census {
        int64_t rows[LENGTH_CLASSES], entries[LENGTH_CLASSES];
        int64_t longest;
        int64_t padded; /* entries, if each row were as long as the longest in its slice */
        int64_t idle;   /* that padding, but for rows long enough to be given more lanes */
    } census;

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

/* Set the first three. */
rsbg_status gpu_study_run(struct gpu_study *study, int threads, rsbg_error *error);

struct gpu_layout {
    double stored, blocks; /* values, padding included */
    double fill;
    double width; /* stored values in a row */
    double bytes;
    double wide_bytes; /* of those, what 32-bit indices add to a sliced layout */
    double slices;
    double idle;   /* the values that lanes with nothing to do could have multiplied */
    double depth;  /* steps of the deepest slice; for the vendor, blocks of the longest row */
    double pieces; /* of the longest row */
    bool reordered;
};

struct gpu_layout gpu_study_layout(const struct gpu_study *study, struct gpu_variant variant);

#endif
