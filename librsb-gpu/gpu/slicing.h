/* How block rows are dealt out to slices, for the encoder on a GPU and for the model. */
#ifndef RSBG_GPU_SLICING_H
#define RSBG_GPU_SLICING_H

#include "base/arithmetic.h"
#include "gpu/launch.h"

enum { MAX_DEPTH = 64 };

struct slicing {
    int depth;       /* a block row gets as many lanes as keep its steps within this */
    int whole_depth; /* with all lanes, it is cut into pieces only past this */
    int piece_depth; /* of those */
    int batch;       /* steps whose loads are under way together */
    int window;      /* block rows are reordered only within so many */
    bool sorted;
    bool diagonals;      /* slices that lie on a few diagonals have no indices */
    int32_t hot_columns; /* at most */
    size_t value_size;
};

/* The lanes that a block row takes, as a power of two. */
ANYWHERE int slicing_split(const struct slicing *slicing, int64_t blocks)
{
    int split = 0;
    while (split < MAX_SPLIT && blocks > (int64_t)slicing->depth << split)
        split++;
    return split;
}

/* The slices that share a block row; one, unless it is very long. */
ANYWHERE int64_t slicing_pieces(const struct slicing *slicing, int64_t blocks)
{
    const int64_t steps = divide_up(blocks, SLICE_LANES);
    return steps <= slicing->whole_depth ? 1 : divide_up(steps, slicing->piece_depth);
}

/* Whether so many diagonals, from `first` to `last` by their columns in a slice's first row, stay
 * in the matrix and take fewer bytes than its entries with indices. */
ANYWHERE bool diagonals_pay(int count, int32_t first, int32_t last, int64_t entries, int32_t cols,
                            size_t value_size)
{
    return (size_t)count * SLICE_LANES * value_size <
               (size_t)entries * (value_size + sizeof(uint16_t)) &&
           first >= 0 && last <= cols - SLICE_LANES;
}

#endif
