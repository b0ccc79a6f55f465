#include "gpu/model/layout.h"

#include <math.h>

/* Sorted rows leave so many times fewer lanes idle. */
static const double sorting_gain = 6;

static void count_blocks(struct gpu_layout *layout, const struct gpu_study *study,
                         struct gpu_variant v)
{
    const double entries = study->entries, rows = study->rows;
    layout->block_rows = ceil(rows / v.r);
    layout->stored = entries * study->fill.ratio[v.r - 1][v.c - 1];
    layout->blocks = layout->stored / (v.r * v.c);
    layout->longest = study->longest_blocks[v.r - 1][v.c - 1];
    /* We store no rows past the matrix's last. */
    const double missing_rows = is_vendors(v) ? 0 : layout->block_rows * v.r - rows;
    layout->stored =
        fmax(entries, layout->stored - missing_rows * v.c * study->last_blocks[v.r - 1][v.c - 1]);
    if (v.family->off_grid && entries > 0) {
        layout->block_rows = rows * study->group_share[v.r - 1];
        layout->blocks = entries * study->off_grid[v.r - 1][v.c - 1];
        layout->stored = fmax(entries, layout->blocks * v.c / study->group_share[v.r - 1]);
        layout->longest = study->longest_off_grid[v.c - 1];
    }
    if (v.family->diagonals)
        layout->stored += entries * study->diagonal_padding;
    if (is_vendors(v) && v.family->format == VENDOR_SLICED_ELL)
        layout->stored = layout->blocks = (double)study->census.padded;
    if (is_vendors(v) && v.family->format == VENDOR_ELL)
        layout->stored = layout->blocks = rows * (double)longest_length(&study->census);
    layout->fill = entries > 0 ? layout->stored / entries : 1;
    layout->longest = fmax(layout->longest, layout->blocks / fmax(1, layout->block_rows));
    if (is_triangle(v) && entries > 0) {
        const double kept = fmin(1, (1 + layout->block_rows / layout->blocks) / 2);
        layout->blocks *= kept;
        layout->stored *= kept;
        layout->fill = fmax(1, layout->stored / fmin(entries, (entries + rows) / 2));
    }
}

/* What one block row takes. */
struct deal {
    int split;
    double pieces, depth;
};

static struct deal deal_of(const struct slicing *slicing, double length)
{
    const int split = slicing_split(slicing, (int64_t)length);
    const double pieces = (double)slicing_pieces(slicing, (int64_t)length);
    return (struct deal){split, pieces, ceil(length / pieces / (1 << split))};
}

/* Adds `count` such block rows to the lanes of their split. */
static void add_rows(struct gpu_layout *layout, double lanes[MAX_SPLIT + 1], struct deal deal,
                     double count)
{
    const double slices = count * deal.pieces * (1 << deal.split) / SLICE_LANES;
    lanes[deal.split] += slices * SLICE_LANES;
    layout->steps += slices * deal.depth;
    layout->batches += slices * ceil(deal.depth / layout->batch);
    layout->shuffles += slices * deal.split;
    layout->depth = fmax(layout->depth, deal.depth);
}

/* Block rows are taken to be as uneven as the rows, up to the longest. */
static void count_slices(struct gpu_layout *layout, const struct gpu_study *study,
                         const struct slicing *slicing)
{
    const struct row_census *census = &study->census;
    const double entries = fmax(1, study->entries);
    const double per_row = layout->block_rows / fmax(1, study->rows);
    const double shrink = layout->blocks / entries / fmax(per_row, 1e-9);
    const double longest = ceil(layout->longest - 0.01);
    double lanes[MAX_SPLIT + 1] = {0}, all_lanes = 0;
    for (int n = 0; n < LENGTH_CLASSES; n++)
        if (census->rows[n]) {
            const double length = shrink * (double)census->entries[n] / (double)census->rows[n];
            add_rows(layout, lanes, deal_of(slicing, fmin(longest, ceil(length - 0.01))),
                     per_row * (double)census->rows[n]);
        }
    /* A row in pieces ends last, as it has yet to be joined. */
    const struct deal last = deal_of(slicing, longest);
    layout->joins = last.pieces > 1;
    layout->depth = layout->joins ? last.depth : fmax(layout->depth, last.depth);
    /* A window's last slice of each kind is half empty, unless there is but one kind. */
    for (int split = 0; split <= MAX_SPLIT; split++)
        all_lanes += lanes[split];
    layout->slices = ceil(all_lanes / SLICE_LANES);
    for (int split = 0; split < MAX_SPLIT; split++)
        if (lanes[split] < all_lanes - SLICE_LANES)
            layout->slices +=
                fmin(ceil(layout->block_rows / slicing->window) / 2, lanes[split] / (1 << split));
}

static void lay_out_slices(struct gpu_layout *layout, const struct gpu_study *study,
                           struct gpu_variant v, bool many)
{
    const struct slicing slicing = slicing_choose(v, study->type, layout->blocks, many, study->gpu);
    const double diagonal = v.family->diagonals ? study->diagonal : 0;
    const double unevenness = (double)study->census.idle * (1 - diagonal) / fmax(1, study->entries);
    const double index_bytes =
        sizeof(uint16_t) * (1 - diagonal + (v.family->hot ? 1 : study->wide));
    layout->batch = slicing.batch;
    count_slices(layout, study, &slicing);
    const double idle_steps =
        layout->blocks / SLICE_LANES * unevenness / (slicing.sorted ? sorting_gain : 1);
    layout->steps += idle_steps;
    layout->batches += idle_steps / slicing.batch;
    const bool reordered = slicing.sorted && unevenness > 0.02;
    layout->bytes += layout->blocks * index_bytes + layout->slices * (sizeof(struct slice) + 16) +
                     sizeof(uint16_t) * layout->block_rows * reordered;
}

/* A slice's table has the few values, and those of its piece of the diagonal. */
static double bytes_saved(const struct gpu_layout *layout, const struct gpu_study *study,
                          struct gpu_variant v, const struct variety *variety)
{
    const double size = (double)type_size(study->type);
    if (!codec_has_tables(v.codec))
        return layout->stored * size / 2 *
               (v.codec == CODEC_FLOAT ? variety->floats : v.codec == CODEC_ROUNDED);
    const double codes = variety->constant && !v.family->diagonals ? 0 : layout->stored;
    const double words =
        layout->slices * (variety->distinct + 2) + layout->stored * variety->on_diagonal;
    return variety->few * fmax(0, (layout->stored - words) * size - codes);
}

struct gpu_layout gpu_layout_of(const struct gpu_study *study, struct gpu_variant variant,
                                const struct variety *variety, bool many)
{
    const enum vendor_format format = variant.family->format;
    const bool by_rows = format == VENDOR_CSR || format == VENDOR_BLOCKS;
    struct gpu_layout layout = {0};
    count_blocks(&layout, study, variant);
    layout.width = layout.stored / fmax(1, study->rows);
    layout.bytes = layout.stored * (double)type_size(study->type);
    if (is_vendors(variant))
        layout.bytes += sizeof(int32_t) * (layout.blocks * (1 + (format == VENDOR_COO)) +
                                           layout.block_rows * by_rows);
    else
        lay_out_slices(&layout, study, variant, many);
    layout.saved = bytes_saved(&layout, study, variant, variety);
    layout.bytes -= layout.saved;
    return layout;
}
