/* The ways to multiply on a GPU, known by name. */
#ifndef RSBG_BACKEND_GPU_VARIANT_H
#define RSBG_BACKEND_GPU_VARIANT_H

#include "backend/gpu/module.h"

enum shapes {
    SHAPES_SCALAR,
    SHAPES_ALL,
    SHAPES_SQUARE,        /* from 2 x 2 */
    SHAPES_SQUARE_OR_TALL /* r x r and r x 1, from r = 2 */
};

struct gpu_family {
    const char *name;            /* also that of its curves */
    const char *prefix, *suffix; /* of its variants' names, around the shape */
    const char *vendor;          /* whose library it calls; NULL for our kernels */
    enum shapes shapes;
    bool varies; /* the last bits differ from call to call */

    /* Our kernels */
    bool off_grid;  /* block rows are runs of equal rows, and blocks start at any column */
    bool triangle;  /* of a matrix with any of the symmetries */
    bool sorted;    /* rows of like length share a slice */
    bool diagonals; /* slices that lie on a few diagonals have no indices */
    bool hot;       /* x at the most used columns is kept in shared memory */

    /* The vendor's */
    bool transposes; /* it multiplies by the transpose, though with varying bits */
    bool many;       /* it multiplies many vectors at once */
    enum vendor_format format;
    int algorithm;
    rsbg_order block_order;
};

struct gpu_variant {
    const struct gpu_family *family;
    int r, c;
};

enum { MAX_GPU_VARIANTS = 192 };

/* All that a GPU of the kind "hip" or "cuda" can have; returns how many. */
int gpu_variants(struct gpu_variant variants[MAX_GPU_VARIANTS], const char *kind);
bool gpu_variant_find(struct gpu_variant *variant, const char *kind, const char *name);
void gpu_variant_name(char name[NAME_SIZE], struct gpu_variant variant);

/* Whether padding can carry an Inf or NaN in x to rows that do not use it. */
static inline bool gpu_variant_padded(struct gpu_variant variant)
{
    return variant.r * variant.c > 1 || variant.family->diagonals;
}

#endif
