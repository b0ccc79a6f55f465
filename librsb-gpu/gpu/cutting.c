#include "gpu/cutting.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "machine/team.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW_BITS = 13, DEPTH_BITS = 8, SPLIT_BITS = 3, JOIN_BATCHES = 3, DEEPEST = 32 };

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

/* Block rows can share a slice if they are of one kind. */
static int kind_of(const struct blocking *blocking, const struct slicing *slicing,
                   int32_t block_row)
{
    return blocking_height(blocking, block_row) << SPLIT_BITS |
           slicing_split(slicing, pattern_row_length(&blocking->blocks, block_row));
}

static int compare_keys(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* By kind and, if asked, by depth; the heaviest first, and otherwise as they were. */
static void order_window(int32_t *order, const struct blocking *blocking,
                         const struct slicing *slicing, int32_t first, int count)
{
    bool in_order = true;
    for (int n = 0; n < count; n++) {
        int64_t length = pattern_row_length(&blocking->blocks, first + n);
        int64_t depth = min64(divide_up(length, 1 << slicing_split(slicing, length)), UINT8_MAX);
        int weight = kind_of(blocking, slicing, first + n) << DEPTH_BITS |
                     (slicing->sorted ? (int)depth : 0);
        order[n] = (UINT16_MAX - weight) << WINDOW_BITS | n;
        in_order = in_order && (n == 0 || order[n - 1] < order[n]);
    }
    if (!in_order)
        qsort(order, (size_t)count, sizeof *order, compare_keys);
    for (int n = 0; n < count; n++)
        order[n] = first + order[n] % (1 << WINDOW_BITS);
}

struct ordering {
    int32_t *order;
    const struct blocking *blocking;
    const struct slicing *slicing;
};

static void order_windows(const void *context, int64_t begin, int64_t end)
{
    const struct ordering *o = context;
    const int64_t window = o->slicing->window;
    for (int64_t first = begin * window; first < end * window; first += window)
        order_window(o->order + first, o->blocking, o->slicing, (int32_t)first,
                     (int)min64(window, o->blocking->blocks.rows - first));
}

/* Adds the slice that begins at order[*position], or all pieces of the long block row there. */
static bool cut_next(struct cutting *cutting, const struct blocking *blocking,
                     const struct slicing *slicing, int64_t *position, int64_t end)
{
    const int32_t *block_rows = cutting->order + *position;
    const int64_t length = pattern_row_length(&blocking->blocks, block_rows[0]);
    const int64_t pieces = slicing_pieces(slicing, length);
    const int kind = kind_of(blocking, slicing, block_rows[0]);
    const int split = slicing_split(slicing, length);
    int count = 1;
    while (count < min64(SLICE_LANES >> split, end - *position) &&
           kind_of(blocking, slicing, block_rows[count]) == kind)
        count++;
    if (!reserve(&cutting->drafts, &cutting->capacity, cutting->count + pieces,
                 sizeof(struct draft)))
        return false;
    for (uint32_t number = 0; number < pieces; number++)
        cutting->drafts[cutting->count++] =
            (struct draft){.head = {.block_rows = (uint8_t)count,
                                    .height = (unsigned)(kind >> SPLIT_BITS) & 15,
                                    .split = (unsigned)split & 7,
                                    .partial = pieces > 1},
                           .piece = {(uint32_t)cutting->slots, number, (uint32_t)pieces},
                           .block_rows = block_rows};
    cutting->slots += pieces > 1 ? pieces : 0;
    *position += count;
    return true;
}

rsbg_status cutting_create(struct cutting *cutting, const struct blocking *blocking,
                           const struct slicing *slicing, int threads, rsbg_error *error)
{
    const int64_t block_rows = blocking->blocks.rows, window = slicing->window;
    *cutting = (struct cutting){.order = allocate(block_rows, sizeof(int32_t))};
    if (!cutting->order)
        return OUT_OF_MEMORY(error, "the order of rows");
    team_loop(threads, divide_up(block_rows, window), order_windows,
              &(struct ordering){cutting->order, blocking, slicing});
    for (int64_t position = 0; position < block_rows;)
        if (!cut_next(cutting, blocking, slicing, &position,
                      min64(round_up(position + 1, window), block_rows)))
            return OUT_OF_MEMORY(error, "slices");
    return RSBG_OK;
}

void cutting_destroy(struct cutting *cutting)
{
    free(cutting->order);
    free(cutting->drafts);
}

/* Pieces share whole steps, as evenly as they can. */
struct span draft_span(const struct draft *draft, const struct pattern *blocks, int n)
{
    const int64_t *start = blocks->row_start + draft->block_rows[n];
    if (!draft->head.partial)
        return (struct span){start[0], start[1]};
    const int64_t steps = divide_up(start[1] - start[0], SLICE_LANES);
    const int64_t begin = share_start(steps, draft->piece.number, draft->piece.count);
    const int64_t end = share_start(steps, draft->piece.number + 1, draft->piece.count);
    return (struct span){start[0] + begin * SLICE_LANES,
                         min64(start[0] + end * SLICE_LANES, start[1])};
}
