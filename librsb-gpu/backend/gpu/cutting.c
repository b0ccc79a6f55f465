#include "backend/gpu/cutting.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW_BITS = 13, DEPTH_BITS = 8, SPLIT_BITS = 3 };

/* A lane should read some hundreds of bytes, to outweigh what starting and ending a slice costs.
 * A triangle's slices end with atomic additions, and so are deeper. */
static int usual_depth(struct gpu_variant variant)
{
    const int area = variant.r * variant.c;
    if (area == 1)
        return variant.family->hot ? 32 : 16;
    return (int)max64(variant.family->triangle ? 5 : 2, 32 / area + 1);
}

/* A small matrix is cut finer, until it has a slice for each place where one can run. */
struct slicing slicing_choose(struct gpu_variant variant, rsbg_type type, double blocks,
                              const struct gpu_properties *gpu)
{
    const struct gpu_family *family = variant.family;
    const int area = variant.r * variant.c;
    const double places = 32.0 * gpu->multiprocessors;
    const double filling_depth = fmax(blocks / SLICE_LANES / places, area > 4 ? 1 : 4);
    struct slicing slicing = {.depth = (int)fmin(filling_depth, usual_depth(variant)),
                              .window = family->hot ? 4096 : 256,
                              .sorted = family->sorted || area > 1,
                              .value_size = type_size(type)};
    if (family->diagonals)
        slicing.depth = MAX_PAGES;
    if (family->hot)
        slicing.hot_columns = hot_column_room(type, gpu);
    slicing.piece_depth = (int)max64(slicing.depth, area > 4 ? 4 : 8);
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

/* Adds the slice that begins at order[*position], or all pieces of the long block row there. */
static bool cut_next(struct cutting *cutting, const struct blocking *blocking,
                     const struct slicing *slicing, int64_t *position, int64_t end)
{
    const int32_t *block_rows = cutting->order + *position;
    const int64_t length = pattern_row_length(&blocking->blocks, block_rows[0]);
    const int64_t pieces = max64(1, divide_up(length, (int64_t)slicing->piece_depth * SLICE_LANES));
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
#pragma omp parallel for num_threads(threads)
    for (int64_t first = 0; first < block_rows; first += window)
        order_window(cutting->order + first, blocking, slicing, (int32_t)first,
                     (int)min64(window, block_rows - first));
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
