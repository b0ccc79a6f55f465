#include "gpu/model/study.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "features/feature.h"
#include "machine/team.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SAMPLED_SLICES = 64,
    SAMPLED_GROUPS = 256,
    SAMPLED_STEPS = 32, /* a longer row would be dealt out to several lanes */
    WINDOW = 256,
    RUN = CACHE_LINE / sizeof(int32_t)
};

/* ---- Row lengths ---- */

static int length_class(int64_t length)
{
    const int shift = 61 - __builtin_clzll((uint64_t)length | 4);
    return 4 * shift + (int)(length >> shift);
}

static void note_length(struct row_census *census, int64_t row, int64_t length)
{
    if (length > census->longest || (length == census->longest && row < census->longest_row)) {
        census->longest = length;
        census->longest_row = row;
    }
}

static void count_slice(struct row_census *census, const struct pattern *pattern, int64_t first)
{
    int64_t longest = 0, deepest = 0, rows = 0, steps = 0;
    for (int64_t row = first; row < min64(first + SLICE_LANES, pattern->rows); row++) {
        const int64_t length = pattern_row_length(pattern, row);
        census->rows[length_class(length)]++;
        census->entries[length_class(length)] += length;
        longest = max64(longest, length);
        note_length(census, row, length);
        if (length <= SAMPLED_STEPS) {
            deepest = max64(deepest, length);
            steps += length;
            rows++;
        }
    }
    census->padded += SLICE_LANES * longest;
    census->idle += rows * deepest - steps;
}

static void add_census(struct row_census *total, const struct row_census *part)
{
    for (int n = 0; n < LENGTH_CLASSES; n++) {
        total->rows[n] += part->rows[n];
        total->entries[n] += part->entries[n];
    }
    note_length(total, part->longest_row, part->longest);
    total->padded += part->padded;
    total->idle += part->idle;
}

struct census_taking {
    const struct pattern *pattern;
    struct row_census *total;
    pthread_mutex_t *lock;
};

static void count_slices(const void *context, int64_t begin, int64_t end)
{
    const struct census_taking *taking = context;
    struct row_census census = {0};
    for (int64_t slice = begin; slice < end; slice++)
        count_slice(&census, taking->pattern, slice * SLICE_LANES);
    pthread_mutex_lock(taking->lock);
    add_census(taking->total, &census);
    pthread_mutex_unlock(taking->lock);
}

static struct row_census take_census(const struct pattern *pattern, int threads)
{
    struct row_census census = {0};
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    team_loop(pattern->rows > 1 << 15 ? threads : 1, divide_up(pattern->rows, SLICE_LANES),
              count_slices, &(struct census_taking){pattern, &census, &lock});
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

/* Copies the rows up to the column where one of them would pass WINDOW entries. */
static void copy_window(struct pattern *window, const struct pattern *pattern, int32_t first)
{
    const int64_t *start = pattern->row_start + first;
    int64_t end = pattern->cols, count = 0;
    for (int i = 0; i < window->rows; i++)
        if (start[i + 1] - start[i] > WINDOW)
            end = min64(end, pattern->columns[start[i] + WINDOW]);
    for (int i = 0; i < window->rows; i++) {
        for (int64_t k = start[i]; k < start[i + 1] && pattern->columns[k] < end; k++)
            window->columns[count++] = pattern->columns[k];
        window->row_start[i + 1] = count;
    }
}

/* The blocks of each width in the block row that has this row. A long one is judged by its start.
 */
static void cover_block_row(double by_width[MAX_BLOCK], const struct pattern *pattern, int32_t row,
                            int r)
{
    const int32_t first = row - row % r;
    int64_t row_start[MAX_BLOCK + 1] = {0};
    int32_t columns[MAX_BLOCK * WINDOW], used[MAX_BLOCK * WINDOW];
    struct pattern window = {(int32_t)min64(r, pattern->rows - first), pattern->cols, row_start,
                             columns};
    copy_window(&window, pattern, first);
    const struct gpu_family on_grid = {.off_grid = false};
    const int64_t count =
        cover_rows(used, &window, (struct gpu_variant){&on_grid, r, 1}, 0, window.rows);
    const int64_t entries = pattern->row_start[first + window.rows] - pattern->row_start[first];
    for (int c = 1; c <= MAX_BLOCK; c++) {
        int64_t blocks = 0;
        for (int64_t k = 0, end = 0; k < count; k++)
            if (used[k] >= end) {
                end = round_up((int64_t)used[k] + 1, c);
                blocks++;
            }
        by_width[c - 1] =
            fmin((double)blocks * (double)entries / fmax(1, (double)pattern_entries(&window)),
                 (double)divide_up(pattern->cols, c));
    }
}

/* A small product lasts as long as its longest block row; the last one may be lower than the rest.
 */
static void cover_special_rows(struct gpu_study *study, int r)
{
    const struct pattern *pattern = study->pattern;
    const int32_t longest = (int32_t)study->census.longest_row;
    cover_block_row(study->longest_blocks[r - 1], pattern, longest, r);
    cover_block_row(study->last_blocks[r - 1], pattern, pattern->rows - 1, r);
    study->longest_off_grid[r - 1] =
        (double)study->census.longest * cover_ratio(pattern, longest, r);
}

/* Counts how many columns come up once, twice and so on in runs of entries. Returns the entries. */
static int64_t sample_columns(int64_t columns_with[UINT8_MAX + 1], uint8_t *uses, uint32_t counters,
                              const struct pattern *pattern, int64_t runs)
{
    const int64_t entries = pattern_entries(pattern), lines = divide_up(entries, RUN);
    int64_t samples = 0;
    for (int64_t n = 0; n < runs; n++) {
        const int64_t first = RUN * share_start(lines, n, runs);
        for (int64_t k = first; k < min64(first + RUN, entries); k++, samples++) {
            uint8_t *count = &uses[(uint32_t)pattern->columns[k] % counters];
            columns_with[*count]--;
            *count = (uint8_t)(*count + (*count < UINT8_MAX));
            columns_with[*count]++;
        }
    }
    return samples;
}

/* The columns that a sample has most often are taken to be the hot ones. After Good and Turing,
 * those that it has k times hold as much of the matrix as those with k + 1 hold of the sample. */
static rsbg_status sample_hot_columns(struct gpu_study *study, int64_t room, rsbg_error *error)
{
    const struct pattern *pattern = study->pattern;
    const int64_t runs = clamp64(pattern_entries(pattern) / RUN, 1, max64(room, 1));
    const uint32_t counters = (uint32_t)min64(pattern->cols, 16 * runs * RUN);
    int64_t columns_with[UINT8_MAX + 1] = {counters}, left_out = counters - room;
    uint8_t *uses = allocate_zeroed(counters, 1);
    if (!uses)
        return OUT_OF_MEMORY(error, "counting columns");
    const double samples = (double)sample_columns(columns_with, uses, counters, pattern, runs);
    free(uses);
    study->hot = 1;
    for (int k = 0; k < UINT8_MAX && left_out > 0; left_out -= columns_with[k++])
        study->hot -= fmin(1, (double)left_out / fmax(1, (double)columns_with[k])) * (k + 1) *
                      (double)columns_with[k + 1] / samples;
    study->hot = fmax(0, study->hot);
    return RSBG_OK;
}

static rsbg_status sample_all(struct gpu_study *study, int threads, int64_t hot_room,
                              rsbg_error *error)
{
    const struct pattern *pattern = study->pattern;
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
    for (int r = 1; r <= MAX_BLOCK; r++)
        cover_special_rows(study, r);
    /* Hot columns save nothing where rows share their reads of x anyway. */
    if (study->sectors < 0.25)
        return RSBG_OK;
    return sample_hot_columns(study, hot_room, error);
}

static rsbg_status find_study(void *answer, const struct view *view, const void *hot_room,
                              rsbg_error *error)
{
    struct gpu_study *study = answer;
    study->pattern = &view->pattern;
    study->type = view->matrix->type;
    rsbg_status status = sample_all(study, view->threads, *(const int64_t *)hot_room, error);
    study->pattern = NULL;
    return status;
}

rsbg_status gpu_study_of(struct gpu_study *study, const struct view *view,
                         const struct gpu_properties *gpu, rsbg_error *error)
{
    static const struct feature feature = {sizeof *study, sizeof(int64_t), find_study};
    struct view whole = *view;
    whole.triangle = false;
    TRY(feature_of(study, &feature, view, &(int64_t){hot_column_room(view->matrix->type, gpu)},
                   error));
    study->pattern = &view->pattern;
    study->gpu = gpu;
    return fill_of(&study->fill, &whole, error);
}
