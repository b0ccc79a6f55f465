/* Images, and those in the vendors' formats. */
#include "gpu/image.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "machine/team.h"

#include <stdlib.h>

rsbg_status image_add_array(struct image *image, enum array which, int64_t count, size_t size,
                            rsbg_error *error)
{
    if (!(image->arrays[which] = allocate_zeroed(count, size)))
        return OUT_OF_MEMORY(error, "a GPU's indices");
    image->bytes[which] = count * (int64_t)size;
    return RSBG_OK;
}

static void clear_origins(const void *context, int64_t begin, int64_t end)
{
    uint32_t *origin = ((const struct image *)context)->origin;
    for (int64_t k = begin; k < end; k++)
        origin[k] = NO_ORIGIN;
}

rsbg_status image_add_origin(struct image *image, int64_t stored, int threads, rsbg_error *error)
{
    if (!(image->origin = allocate(stored, sizeof *image->origin)))
        return OUT_OF_MEMORY(error, "the order of a GPU's values");
    image->stored = stored;
    team_loop(threads, stored, clear_origins, image);
    return RSBG_OK;
}

void image_destroy(struct image *image)
{
    for (int i = 0; i < ARRAY_COUNT; i++)
        free(image->arrays[i]);
    free(image->origin);
}

static rsbg_status add_arrays(struct image *image, int64_t rows, int64_t columns, int64_t stored,
                              int threads, rsbg_error *error)
{
    if (stored > INT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "%lld stored values are too many for the vendor's 32-bit indices",
                    (long long)stored);
    TRY(image_add_array(image, ARRAY_ROWS, rows, sizeof(int32_t), error));
    TRY(image_add_array(image, ARRAY_COLUMNS, columns, sizeof(int32_t), error));
    return image_add_origin(image, stored, threads, error);
}

struct row_layout {
    const struct image *image;
    const struct blocking *blocking;
};

/* CSR is block CSR with 1 x 1 blocks, and COO differs from it only in how it names rows. */
static void write_rows(const void *context, int64_t begin, int64_t end)
{
    const struct image *image = ((const struct row_layout *)context)->image;
    const struct blocking *blocking = ((const struct row_layout *)context)->blocking;
    const struct pattern *blocks = &blocking->blocks;
    const int r = blocking->variant.r, c = blocking->variant.c;
    const bool coordinates = blocking->variant.family->format == VENDOR_COO;
    const bool by_rows = blocking->variant.family->block_order == RSBG_ROW_MAJOR;
    int32_t *rows = image->arrays[ARRAY_ROWS], *columns = image->arrays[ARRAY_COLUMNS];
    for (int32_t n = (int32_t)begin; n < end; n++) {
        struct walk walk = walk_begin(blocking, n, 0);
        for (int64_t k = blocks->row_start[n]; k < blocks->row_start[n + 1]; k++) {
            walk_block(&walk, blocks->columns[k], image->origin + k * r * c, by_rows ? c : 1,
                       by_rows ? 1 : r);
            columns[k] = blocks->columns[k] / c;
            if (coordinates)
                rows[k] = n;
        }
        if (!coordinates)
            rows[n + 1] = (int32_t)blocks->row_start[n + 1];
    }
}

static rsbg_status lay_out_rows(struct image *image, const struct blocking *blocking, int threads,
                                rsbg_error *error)
{
    const struct gpu_variant variant = blocking->variant;
    const int64_t count = pattern_entries(&blocking->blocks), rows = blocking->blocks.rows;
    TRY(add_arrays(image, variant.family->format == VENDOR_COO ? count : rows + 1, count,
                   count * variant.r * variant.c, threads, error));
    team_loop_uneven(threads, rows, 256, write_rows, &(struct row_layout){image, blocking});
    return RSBG_OK;
}

static int64_t longest_row(const struct pattern *pattern, int64_t first, int64_t count)
{
    int64_t longest = 0;
    for (int64_t row = first; row < min64(first + count, pattern->rows); row++)
        longest = max64(longest, pattern_row_length(pattern, row));
    return longest;
}

struct ell_layout {
    const struct image *image;
    const struct pattern *pattern;
    int64_t height;
};

static void write_ell_rows(const void *context, int64_t first, int64_t last)
{
    const struct ell_layout *layout = context;
    const struct pattern *pattern = layout->pattern;
    const int64_t height = layout->height;
    int32_t *starts = layout->image->arrays[ARRAY_ROWS];
    int32_t *columns = layout->image->arrays[ARRAY_COLUMNS];
    for (int64_t row = first; row < last; row++) {
        int64_t k = pattern->row_start[min64(row, pattern->rows)];
        const int64_t end = pattern->row_start[min64(row + 1, pattern->rows)];
        const int32_t *start = starts + row / height;
        for (int64_t at = start[0] + row % height; at < start[1]; at += height, k++) {
            columns[at] = k < end ? pattern->columns[k] : -1;
            layout->image->origin[at] = k < end ? (uint32_t)k : NO_ORIGIN;
        }
    }
}

/* ELL is sliced ELL with a single slice. */
static rsbg_status lay_out_ell(struct image *image, const struct pattern *pattern, int64_t height,
                               int threads, rsbg_error *error)
{
    const int64_t slices = divide_up(pattern->rows, height);
    int64_t stored = 0;
    for (int64_t s = 0; s < slices; s++)
        stored += height * longest_row(pattern, s * height, height);
    TRY(add_arrays(image, slices + 1, stored, stored, threads, error));
    int32_t *starts = image->arrays[ARRAY_ROWS];
    for (int64_t s = 0; s < slices; s++)
        starts[s + 1] = starts[s] + (int32_t)(height * longest_row(pattern, s * height, height));
    team_loop(threads, slices * height, write_ell_rows,
              &(struct ell_layout){image, pattern, height});
    return RSBG_OK;
}

rsbg_status image_for_library(struct image *image, const struct blocking *blocking, int threads,
                              rsbg_error *error)
{
    switch (blocking->variant.family->format) {
    case VENDOR_ELL:
        return lay_out_ell(image, blocking->pattern, blocking->pattern->rows, threads, error);
    case VENDOR_SLICED_ELL:
        return lay_out_ell(image, blocking->pattern, SLICE_LANES, threads, error);
    default:
        return lay_out_rows(image, blocking, threads, error);
    }
}
