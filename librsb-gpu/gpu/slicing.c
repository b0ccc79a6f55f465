/* What slicing suits a matrix. */
#include "gpu/encodings.h"

#include "base/scalar.h"

#include <math.h>

enum { JOIN_BATCHES = 3, DEEPEST = 32 };

_Static_assert(DEEPEST + JOIN_BATCHES * BATCH_STEPS(1) <= MAX_DEPTH,
               "a slice has room for its steps");

/* A lane should read some hundreds of bytes, to outweigh what starting and ending a slice costs.
 * A triangle's slices end with atomic additions, and so are deeper. */
static int usual_depth(struct gpu_variant variant)
{
    const int area = variant.r * variant.c;
    if (area == 1)
        return variant.family->hot ? DEEPEST : 16;
    return (int)max64(is_triangle(variant) ? 5 : 2, 32 / area + 1);
}

/* A small matrix is cut finer, in whole batches, until it has a slice for each place where one can
 * run. The kernels for many vectors have more registers, and so fewer places. */
static int filling_depth(struct gpu_variant variant, const struct slicing *slicing, double blocks,
                         bool many, const struct gpu_properties *gpu)
{
    const double places =
        gpu->multiprocessors * (many ? 8.0 / many_groups(variant.r, slicing->value_size) : 32);
    const double batches = ceil(blocks / SLICE_LANES / places / slicing->batch);
    return (int)fmin(slicing->batch * fmax(batches, 1), DEEPEST);
}

/* Joining a row's pieces takes as long as some batches, so a row that ends sooner stays whole.
 * A triangle's pieces need no joining. */
struct slicing slicing_choose(struct gpu_variant variant, rsbg_type type, double blocks, bool many,
                              const struct gpu_properties *gpu)
{
    const struct gpu_family *family = variant.family;
    const int area = variant.r * variant.c, usual = usual_depth(variant);
    const size_t size = type_size(type);
    struct slicing slicing = {.batch = is_triangle(variant) ? 1 : BATCH_STEPS((size_t)area * size),
                              .window = family->hot ? 4096 : 256,
                              .sorted = family->sorted || area > 1,
                              .diagonals = family->diagonals,
                              .hot_columns = family->hot ? hot_column_room(type, gpu) : 0,
                              .value_size = size};
    const int filling =
        filling_depth(variant, &slicing, blocks, many && !is_triangle(variant), gpu);
    slicing.depth = family->diagonals ? MAX_PAGES : (int)min64(filling, usual);
    slicing.piece_depth =
        (int)clamp64(filling, max64(slicing.depth, 2), area == 1 ? DEEPEST : max64(usual, 4));
    slicing.whole_depth =
        slicing.piece_depth + (is_triangle(variant) ? 0 : JOIN_BATCHES * slicing.batch);
    return slicing;
}
