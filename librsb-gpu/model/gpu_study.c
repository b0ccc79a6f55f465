#include "model/gpu_study.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLED_SLICES = 64,
    SAMPLED_GROUPS = 256,
    SAMPLED_STEPS = 32, /* a longer row would be dealt out to several lanes */
    LINE_BYTES = 128,
    SECTOR_BYTES = 32
};

/* ---- Row lengths ---- */

static int length_class(int64_t length)
{
    const int shift = 61 - __builtin_clzll((uint64_t)length | 4);
    return 4 * shift + (int)(length >> shift);
}

static void count_slice(struct row_census *census, const struct pattern *pattern, int64_t first)
{
    int64_t longest = 0, deepest = 0, rows = 0, steps = 0;
    for (int64_t row = first; row < min64(first + SLICE_LANES, pattern->rows); row++) {
        const int64_t length = pattern_row_length(pattern, row);
        census->rows[length_class(length)]++;
        census->entries[length_class(length)] += length;
        longest = max64(longest, length);
        if (length <= SAMPLED_STEPS) {
            deepest = max64(deepest, length);
            steps += length;
            rows++;
        }
    }
    census->longest = max64(census->longest, longest);
    census->padded += SLICE_LANES * longest;
    census->idle += rows * deepest - steps;
}

static void add_census(struct row_census *total, const struct row_census *part)
{
    for (int n = 0; n < LENGTH_CLASSES; n++) {
        total->rows[n] += part->rows[n];
        total->entries[n] += part->entries[n];
    }
    total->longest = max64(total->longest, part->longest);
    total->padded += part->padded;
    total->idle += part->idle;
}

#pragma omp declare reduction(+ : struct row_census : add_census(&omp_out, &omp_in))

static struct row_census take_census(const struct pattern *pattern, int threads)
{
    struct row_census census = {0};
#pragma omp parallel for num_threads(threads) reduction(+ : census) if (pattern->rows > 1 << 15)
    for (int64_t first = 0; first < pattern->rows; first += SLICE_LANES)
        count_slice(&census, pattern, first);
    return census;
}

/* ---- Samples ---- */

/* One entry from the n-th of `strata` equal parts of the matrix. */
static int64_t sampled_entry(const struct pattern *pattern, int64_t n, int64_t strata)
{
    const double place = ((double)n + random_unit(0, (uint64_t)n)) / (double)strata;
    return min64((int64_t)(place * (double)pattern_entries(pattern)), pattern_entries(pattern) - 1);
}

/* How many runs of `unit` columns these fall in. */
static double distinct_runs(const int32_t *columns, int count, size_t unit)
{
    enum { SLOTS = 2 * SLICE_LANES * SAMPLED_STEPS };
    const unsigned slots = count > SLICE_LANES ? SLOTS : 2 * SLICE_LANES;
    uint32_t seen[SLOTS];
    int distinct = 0;
    for (unsigned slot = 0; slot < slots; slot++)
        seen[slot] = UINT32_MAX;
    for (int n = 0; n < count; n++) {
        const uint32_t run = (uint32_t)columns[n] >> __builtin_ctzl(unit);
        unsigned slot = (run * 2654435761U >> 16) & (slots - 1);
        while (seen[slot] != run && seen[slot] != UINT32_MAX)
            slot = (slot + 1) & (slots - 1);
        distinct += seen[slot] != run;
        seen[slot] = run;
    }
    return distinct;
}

/* The columns that the lanes read in one step of the slice that has this row. */
static int read_step(int32_t *columns, const struct pattern *pattern, int32_t row, int64_t step)
{
    int split = 0, count = 0;
    while (split < MAX_SPLIT && pattern_row_length(pattern, row) > SAMPLED_STEPS << split)
        split++;
    const int64_t rows = SLICE_LANES >> split, first = row - row % rows;
    for (int64_t i = first; i < min64(first + rows, pattern->rows); i++)
        for (int64_t k = step << split;
             k < min64((step + 1) << split, pattern_row_length(pattern, i)); k++)
            columns[count++] = pattern->columns[pattern->row_start[i] + k];
    return count;
}

static void sample_reads(struct gpu_study *study, int32_t row, double weight)
{
    const size_t size = type_size(study->type);
    int32_t columns[SLICE_LANES * SAMPLED_STEPS];
    double lines = 0;
    int count = 0;
    for (int step = 0; step < SAMPLED_STEPS; step++) {
        const int lanes = read_step(columns + count, study->pattern, row, step);
        lines += distinct_runs(columns + count, lanes, LINE_BYTES / size);
        count += lanes;
    }
    study->lines += weight * lines / count;
    study->sectors += weight * distinct_runs(columns, count, SECTOR_BYTES / size) / count;
    study->wide += weight * (distinct_runs(columns, count, PAGE_COLUMNS) > MAX_PAGES);
}

static void sample_diagonals(struct gpu_study *study, int32_t row, double weight)
{
    int32_t diagonals[MAX_PAGES];
    const int32_t first = row - row % SLICE_LANES;
    const int count = find_diagonals(diagonals, study->pattern, first, type_size(study->type));
    if (count == 0)
        return;
    const int64_t *start = study->pattern->row_start + first;
    study->diagonal += weight;
    study->diagonal_padding +=
        weight * (count * SLICE_LANES / (double)(start[SLICE_LANES] - start[0]) - 1);
}

/* The equal rows next to this one in one direction, as far as they matter. */
static int equal_neighbours(const struct pattern *pattern, int32_t row, int direction)
{
    int count = 0;
    for (int64_t other = (int64_t)row + direction;
         count < 3 * MAX_BLOCK && other >= 0 && other < pattern->rows &&
         rows_are_equal(pattern, row, (int32_t)other);
         other += direction)
        count++;
    return count;
}

/* Blocks of this width for each entry, at the start of a row. */
static double cover_ratio(const struct pattern *pattern, int32_t row, int width)
{
    const int32_t *columns = pattern->columns + pattern->row_start[row];
    const int64_t length = min64(pattern_row_length(pattern, row), 120);
    int blocks = 0;
    for (int64_t k = 0, end = 0; k < length; k++)
        if (columns[k] >= end) {
            end = (int64_t)columns[k] + width;
            blocks++;
        }
    return blocks / (double)length;
}

static void sample_group(struct gpu_study *study, int32_t row, double weight)
{
    const struct pattern *pattern = study->pattern;
    const int run = equal_neighbours(pattern, row, -1) + 1 + equal_neighbours(pattern, row, 1);
    for (int r = 1; r <= MAX_BLOCK; r++) {
        const double share = weight * (double)divide_up(run, r) / run;
        study->group_share[r - 1] += share;
        study->off_grid[r - 1][0] += share;
        study->off_grid[r - 1][r - 1] += r > 1 ? share * cover_ratio(pattern, row, r) : 0;
    }
}

/* After Good and Turing: the share of a sample whose column comes up again is about the share of
 * the columns that are more frequent than one in the sample's size. */
static rsbg_status sample_hot_columns(struct gpu_study *study, int64_t room, rsbg_error *error)
{
    const struct pattern *pattern = study->pattern;
    const int64_t samples = min64(room * 3 / 2 + 1, pattern_entries(pattern));
    const uint32_t counters = (uint32_t)min64(pattern->cols, 64 * samples);
    uint8_t *uses = allocate_zeroed(counters, 1);
    if (!uses)
        return OUT_OF_MEMORY(error, "counting columns");
    int64_t repeats = 0;
    for (int64_t n = 0; n < samples; n++) {
        uint8_t *count =
            &uses[(uint32_t)pattern->columns[sampled_entry(pattern, n, samples)] % counters];
        repeats += *count == 1 ? 2 : *count > 1;
        *count = *count ? 2 : 1;
    }
    free(uses);
    study->hot = pattern->cols <= room ? 1 : (double)repeats / (double)samples;
    return RSBG_OK;
}

rsbg_status gpu_study_run(struct gpu_study *study, int threads, rsbg_error *error)
{
    const struct pattern *pattern = study->pattern;
    fill_estimate(&study->fill, pattern, false, threads);
    study->census = take_census(pattern, threads);
    if (pattern_entries(pattern) == 0)
        return RSBG_OK;
    for (int n = 0; n < SAMPLED_SLICES; n++) {
        const int32_t row = pattern_row_of(pattern, sampled_entry(pattern, n, SAMPLED_SLICES));
        sample_reads(study, row, 1.0 / SAMPLED_SLICES);
        sample_diagonals(study, row, 1.0 / SAMPLED_SLICES);
    }
    for (int n = 0; n < SAMPLED_GROUPS; n++)
        sample_group(study, pattern_row_of(pattern, sampled_entry(pattern, n, SAMPLED_GROUPS)),
                     1.0 / SAMPLED_GROUPS);
    /* Hot columns save nothing where rows share their reads of x anyway. */
    if (study->sectors < 0.25)
        return RSBG_OK;
    return sample_hot_columns(study, hot_column_room(study->type, study->gpu), error);
}

/* ---- Layouts ---- */

static void count_blocks(struct gpu_layout *layout, double *block_rows,
                         const struct gpu_study *study, struct gpu_variant v)
{
    const double entries = (double)pattern_entries(study->pattern), rows = study->pattern->rows;
    *block_rows = ceil(rows / v.r);
    layout->stored = entries * study->fill.ratio[v.r - 1][v.c - 1];
    layout->blocks = layout->stored / (v.r * v.c);
    if (v.family->off_grid && entries > 0) {
        *block_rows = rows * study->group_share[v.r - 1];
        layout->blocks = entries * study->off_grid[v.r - 1][v.c - 1];
        layout->stored = fmax(entries, layout->blocks * v.c / study->group_share[v.r - 1]);
    }
    if (v.family->diagonals)
        layout->stored += entries * study->diagonal_padding;
    if (v.family->vendor && v.family->format == VENDOR_SLICED_ELL)
        layout->stored = layout->blocks = (double)study->census.padded;
    if (v.family->vendor && v.family->format == VENDOR_ELL)
        layout->stored = layout->blocks = rows * (double)study->census.longest;
    layout->fill = entries > 0 ? layout->stored / entries : 1;
    if (v.family->triangle && entries > 0) {
        const double kept = fmin(1, (1 + *block_rows / layout->blocks) / 2);
        layout->blocks *= kept;
        layout->stored *= kept;
        layout->fill = fmax(1, layout->stored / fmin(entries, (entries + rows) / 2));
    }
}

/* Block rows are taken to be as uneven as the rows. */
static void count_slices(struct gpu_layout *layout, double block_rows,
                         const struct gpu_study *study, struct gpu_variant v)
{
    const struct row_census *census = &study->census;
    const struct slicing slicing = slicing_choose(v, study->type, layout->blocks, study->gpu);
    const double entries = fmax(1, (double)pattern_entries(study->pattern));
    const double per_row = block_rows / fmax(1, study->pattern->rows);
    const double shrink = layout->blocks / entries / fmax(per_row, 1e-9);
    const double windows = ceil(block_rows / slicing.window);
    double lanes[MAX_SPLIT + 1] = {0};
    for (int n = 0; n < LENGTH_CLASSES; n++) {
        if (!census->rows[n])
            continue;
        const double length =
            ceil(shrink * (double)census->entries[n] / (double)census->rows[n] - 0.01);
        const int split = slicing_split(&slicing, (int64_t)length);
        layout->pieces = fmax(1, ceil(length / (slicing.piece_depth * SLICE_LANES)));
        layout->depth = fmax(layout->depth, ceil(length / layout->pieces / (1 << split)));
        lanes[split] += per_row * (double)census->rows[n] * layout->pieces * (1 << split);
    }
    /* A window's last slice of each kind is half empty, unless there is but one kind. */
    double all_lanes = 0;
    for (int split = 0; split <= MAX_SPLIT; split++)
        all_lanes += lanes[split];
    layout->slices = ceil(all_lanes / SLICE_LANES);
    for (int split = 0; split < MAX_SPLIT; split++)
        if (lanes[split] < all_lanes)
            layout->slices += fmin(windows / 2, lanes[split] / (1 << split));

    const double diagonal = v.family->diagonals ? study->diagonal : 0;
    const double unevenness = (double)census->idle / entries * (1 - diagonal);
    const double room = layout->blocks * v.r * v.c;
    layout->reordered = slicing.sorted && unevenness > 0.02;
    layout->idle = fmax(0, room - layout->stored) + room * unevenness / (slicing.sorted ? 6 : 1);
    layout->wide_bytes = 2 * layout->blocks * (v.family->hot ? 1 : study->wide);
    layout->bytes += 2 * layout->blocks * (1 - diagonal) + layout->wide_bytes +
                     layout->slices * (sizeof(struct slice) + 16) +
                     2 * block_rows * layout->reordered;
}

struct gpu_layout gpu_study_layout(const struct gpu_study *study, struct gpu_variant variant)
{
    struct gpu_layout layout = {0};
    double block_rows;
    count_blocks(&layout, &block_rows, study, variant);
    layout.width = layout.stored / fmax(1, study->pattern->rows);
    layout.bytes = layout.stored * (double)type_size(study->type);
    if (!variant.family->vendor) {
        count_slices(&layout, block_rows, study, variant);
        return layout;
    }
    const enum vendor_format format = variant.family->format;
    const bool by_rows = format == VENDOR_CSR || format == VENDOR_BLOCKS;
    layout.bytes +=
        sizeof(int32_t) * (layout.blocks * (1 + (format == VENDOR_COO)) + block_rows * by_rows);
    layout.depth =
        (double)study->census.longest * (format == VENDOR_BLOCKS ? layout.fill / variant.c : 1);
    layout.depth = fmin(layout.depth, ceil((double)study->pattern->cols / variant.c));
    return layout;
}
