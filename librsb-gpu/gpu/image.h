/* A pattern laid out on the host as one variant wants it on the GPU. It has no values, only their
 * origin, so that the first values and all later ones take the same way. */
#ifndef RSBG_GPU_IMAGE_H
#define RSBG_GPU_IMAGE_H

#include "base/arithmetic.h"
#include "gpu/blocking.h"

/* The origin of padding. Entries are counted in 32 bits, which limits a matrix on a GPU. */
#define NO_ORIGIN UINT32_MAX

enum array {
    ARRAY_SLICES,
    ARRAY_WORDS,
    ARRAY_HOT_COLUMNS,
    ARRAY_ROWS, /* these two for the vendors' formats */
    ARRAY_COLUMNS,
    ARRAY_COUNT
};

struct image {
    void *arrays[ARRAY_COUNT];
    int64_t bytes[ARRAY_COUNT];
    uint32_t *origin; /* for each stored value, the entry that it is */
    int64_t stored;
    int64_t gaps;  /* stored values that are only there for alignment and for idle lanes to read */
    int64_t slots; /* for partial sums */
};

enum { MAX_DEPTH = 64 };

/* How to cut a pattern into slices. */
struct slicing {
    int depth;       /* a block row gets as many lanes as keep its steps within this */
    int whole_depth; /* with all lanes, it is cut into pieces only past this */
    int piece_depth; /* of those */
    int batch;       /* steps whose loads are under way together */
    int window;      /* block rows are reordered only within so many */
    bool sorted;
    int32_t hot_columns; /* at most */
    size_t value_size;
};

/* A quarter of the shared memory is left to serve as cache. */
static inline int32_t hot_column_room(rsbg_type type, const struct gpu_properties *gpu)
{
    return (int32_t)(gpu->shared_memory * 3 / 4 / (int64_t)type_size(type));
}

/* What suits so many blocks on a GPU, for products with one vector or with `many`. */
struct slicing slicing_choose(struct gpu_variant variant, rsbg_type type, double blocks, bool many,
                              const struct gpu_properties *gpu);

/* The lanes that a block row takes, as a power of two. */
static inline int slicing_split(const struct slicing *slicing, int64_t blocks)
{
    int split = 0;
    while (split < MAX_SPLIT && blocks > (int64_t)slicing->depth << split)
        split++;
    return split;
}

/* The slices that share a block row; one, unless it is very long. */
static inline int64_t slicing_pieces(const struct slicing *slicing, int64_t blocks)
{
    const int64_t steps = divide_up(blocks, SLICE_LANES);
    return steps <= slicing->whole_depth ? 1 : divide_up(steps, slicing->piece_depth);
}

/* Lists the diagonals that SLICE_LANES rows from `row` lie on, by their columns in the first row.
 * Returns 0 if they are too many, leave the matrix, or would take more bytes than indices. */
int find_diagonals(int32_t diagonals[MAX_PAGES], const struct pattern *pattern, int32_t row,
                   size_t value_size);

rsbg_status image_of_slices(struct image *image, const struct blocking *blocking,
                            const struct slicing *slicing, int threads, rsbg_error *error);
rsbg_status image_for_library(struct image *image, const struct blocking *blocking, int threads,
                              rsbg_error *error);

/* Zeroed. */
rsbg_status image_add_array(struct image *image, enum array which, int64_t count, size_t size,
                            rsbg_error *error);
/* All padding, to begin with. */
rsbg_status image_add_origin(struct image *image, int64_t stored, int threads, rsbg_error *error);
void image_destroy(struct image *image);

#endif
