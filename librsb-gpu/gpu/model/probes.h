/* The samples that a GPU's model takes of a pattern. They run where the pattern lies: each on one
 * thread of the host, or of the GPU. */
#ifndef RSBG_GPU_MODEL_PROBES_H
#define RSBG_GPU_MODEL_PROBES_H

#include "gpu/blocking.h"
#include "gpu/slicing.h"

enum {
    LENGTH_CLASSES = 128,
    LINE_BYTES = 128,
    SECTOR_BYTES = 32,
    SAMPLED_SLICES = 64,
    SAMPLED_GROUPS = 256,
    SAMPLED_STEPS = 32, /* a longer row would be dealt out to several lanes */
    SAMPLED_ROW = 256,  /* entries, that a longer one is judged by */
    SAMPLED_RUN = 16,   /* entries, where uses of columns are counted */
    PROBE_COUNT = 2 * SAMPLED_SLICES + SAMPLED_GROUPS + 2 * MAX_BLOCK
};

/* Exact. Lengths within a quarter of each other make a class. */
struct row_census {
    uint32_t rows[LENGTH_CLASSES], entries[LENGTH_CLASSES];
    uint64_t longest; /* its length, above the complement of the first such row in 32 bits */
    uint64_t padded;  /* entries, if each row were as long as the longest in its slice */
    uint64_t idle;    /* that padding, but for rows long enough to be given more lanes */
};

struct findings {
    struct row_census census; /* which the probes read */
    struct {
        double lines, sectors, wide;       /* as in a study */
        double diagonal, diagonal_padding; /* likewise */
    } slices[SAMPLED_SLICES];
    struct {
        double rows;             /* that are equal */
        double cover[MAX_BLOCK]; /* blocks of each width, for each entry */
    } groups[SAMPLED_GROUPS];
    /* The blocks of the block row that has the longest row, and of the last, at [r - 1][c - 1] */
    double longest_blocks[MAX_BLOCK][MAX_BLOCK], last_blocks[MAX_BLOCK][MAX_BLOCK];
    double longest_cover[MAX_BLOCK];
};

/* A probe's arrays, which are too large for the stack of a GPU's thread. */
struct probe_room {
    int32_t columns[MAX_BLOCK * SAMPLED_ROW], more[MAX_BLOCK * SAMPLED_ROW];
};

/* ---- Row lengths ---- */

ANYWHERE int length_class(int64_t length)
{
    int shift = 0;
    while (length >> shift >= 8)
        shift++;
    return 4 * shift + (int)(length >> shift);
}

ANYWHERE uint64_t longer_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

ANYWHERE int64_t longest_length(const struct row_census *census)
{
    return (int64_t)(census->longest >> 32);
}

/* The last three of a census, of one slice. */
struct slice_census {
    uint64_t longest, padded, idle;
};

ANYWHERE struct slice_census census_of_slice(const struct pattern *pattern, int64_t first)
{
    struct slice_census census = {0, 0, 0};
    int64_t deepest = 0, rows = 0, steps = 0;
    for (int64_t row = first; row < min64(first + SLICE_LANES, pattern->rows); row++) {
        const int64_t length = pattern_row_length(pattern, row);
        census.longest = longer_of(census.longest, (uint64_t)length << 32 | ~(uint32_t)row);
        if (length <= SAMPLED_STEPS) {
            deepest = max64(deepest, length);
            steps += length;
            rows++;
        }
    }
    census.padded = SLICE_LANES * (census.longest >> 32);
    census.idle = (uint64_t)(rows * deepest - steps);
    return census;
}

/* ---- Reads of x ---- */

/* The row of one entry from the n-th of `strata` equal parts of the matrix. */
ANYWHERE int32_t sampled_row(const struct pattern *pattern, int n, int strata)
{
    const double place = (n + random_unit(0, (uint64_t)n)) / strata;
    const int64_t entries = pattern_entries(pattern);
    return pattern_row_of(pattern, min64((int64_t)(place * (double)entries), entries - 1));
}

/* How many runs of `unit` columns these fall in; that is a power of two. */
ANYWHERE int distinct_runs(const int32_t *columns, int count, size_t unit, int32_t *seen)
{
    const unsigned slots = count > SLICE_LANES ? 2 * SLICE_LANES * SAMPLED_STEPS : 2 * SLICE_LANES;
    int distinct = 0;
    for (unsigned slot = 0; slot < slots; slot++)
        seen[slot] = -1;
    for (int n = 0; n < count; n++) {
        const int32_t run = columns[n] & -(int32_t)unit;
        unsigned slot = ((uint32_t)run * 2654435761U >> 21) & (slots - 1);
        while (seen[slot] != run && seen[slot] >= 0)
            slot = (slot + 1) & (slots - 1);
        distinct += seen[slot] != run;
        seen[slot] = run;
    }
    return distinct;
}

/* The logarithm of the lanes that a probe takes to share a row. */
ANYWHERE int sampled_split(int64_t length)
{
    int split = 0;
    while (split < MAX_SPLIT && length > SAMPLED_STEPS << split)
        split++;
    return split;
}

/* The columns that the lanes read in one step of the slice that has this row. */
ANYWHERE int read_step(int32_t *columns, const struct pattern *pattern, int32_t row, int64_t step)
{
    const int split = sampled_split(pattern_row_length(pattern, row));
    int count = 0;
    const int32_t rows = SLICE_LANES >> split, first = row & -rows;
    for (int64_t i = first; i < min64((int64_t)first + rows, pattern->rows); i++) {
        const int64_t begin = pattern->row_start[i] + (step << split);
        const int64_t end = min64(begin + (1 << split), pattern->row_start[i + 1]);
        for (int64_t k = begin; k < end; k++)
            columns[count++] = pattern->columns[k];
    }
    return count;
}

ANYWHERE void probe_reads(struct findings *found, const struct pattern *pattern, int n, size_t size,
                          struct probe_room *room)
{
    const int32_t row = sampled_row(pattern, n, SAMPLED_SLICES);
    int count = 0, lines = 0;
    for (int step = 0, lanes = 1; step < SAMPLED_STEPS && lanes; step++, count += lanes) {
        lanes = read_step(room->columns + count, pattern, row, step);
        lines += distinct_runs(room->columns + count, lanes, LINE_BYTES / size, room->more);
    }
    found->slices[n].lines = lines / (double)count;
    found->slices[n].sectors =
        distinct_runs(room->columns, count, SECTOR_BYTES / size, room->more) / (double)count;
    found->slices[n].wide =
        distinct_runs(room->columns, count, PAGE_COLUMNS, room->more) > MAX_PAGES;
}

/* ---- Diagonals ---- */

/* Adds to a sorted set, searching on from `*at`. False if there is no room. */
ANYWHERE bool include_diagonal(int32_t *set, int *count, int *at, int32_t diagonal)
{
    while (*at < *count && set[*at] < diagonal)
        ++*at;
    if (*at < *count && set[*at] == diagonal)
        return true;
    if (*count == MAX_PAGES)
        return false;
    for (int k = (*count)++; k > *at; k--)
        set[k] = set[k - 1];
    set[*at] = diagonal;
    return true;
}

ANYWHERE void probe_diagonals(struct findings *found, const struct pattern *pattern, int n,
                              size_t size, int32_t *set)
{
    const int32_t first = sampled_row(pattern, n, SAMPLED_SLICES) & -SLICE_LANES;
    const int64_t *start = pattern->row_start + first;
    int count = 0;
    found->slices[n].diagonal = found->slices[n].diagonal_padding = 0;
    if (first > pattern->rows - SLICE_LANES)
        return;
    for (int lane = 0, at = 0; lane < SLICE_LANES; lane++, at = 0)
        for (int64_t k = start[lane], end = start[lane + 1]; k < end; k++)
            if (!include_diagonal(set, &count, &at, pattern->columns[k] - lane))
                return;
    const int64_t entries = start[SLICE_LANES] - start[0];
    if (!count || !diagonals_pay(count, set[0], set[count - 1], entries, pattern->cols, size))
        return;
    found->slices[n].diagonal = 1;
    found->slices[n].diagonal_padding = count * SLICE_LANES / (double)entries - 1;
}

/* ---- Groups of equal rows ---- */

ANYWHERE bool rows_begin_alike(const struct pattern *pattern, int64_t a, int64_t b)
{
    const int64_t length = pattern_row_length(pattern, a);
    const int32_t *first = pattern->columns + pattern->row_start[a];
    const int32_t *second = pattern->columns + pattern->row_start[b];
    int32_t differ = 0;
    if (length != pattern_row_length(pattern, b) || (length && *first != *second))
        return false;
    for (int k = 0; k < min64(length, SAMPLED_ROW); k++)
        differ |= first[k] ^ second[k];
    return !differ;
}

/* The equal rows next to this one in one direction, as far as they matter. */
ANYWHERE int equal_neighbours(const struct pattern *pattern, int32_t row, int direction)
{
    int count = 0;
    for (int64_t other = (int64_t)row + direction;
         count < 3 * MAX_BLOCK && other >= 0 && other < pattern->rows &&
         rows_begin_alike(pattern, row, other);
         other += direction)
        count++;
    return count;
}

/* Blocks of each width for each entry, at the start of a row. */
ANYWHERE void cover_start(double by_width[MAX_BLOCK], const struct pattern *pattern, int32_t row)
{
    const int32_t *columns = pattern->columns + pattern->row_start[row];
    const int64_t length = min64(pattern_row_length(pattern, row), 120);
    uint32_t blocks[MAX_BLOCK] = {0}, ends[MAX_BLOCK] = {0};
    for (int64_t k = 0; k < length; k++)
        for (uint32_t n = 0, column = (uint32_t)columns[k]; n < MAX_BLOCK; n++) {
            blocks[n] += column >= ends[n];
            ends[n] = column >= ends[n] ? column + n + 1 : ends[n];
        }
    for (int n = 0; n < MAX_BLOCK; n++)
        by_width[n] = blocks[n] / (double)length;
}

ANYWHERE void probe_group(struct findings *found, const struct pattern *pattern, int n)
{
    const int32_t row = sampled_row(pattern, n, SAMPLED_GROUPS);
    found->groups[n].rows =
        equal_neighbours(pattern, row, -1) + 1 + equal_neighbours(pattern, row, 1);
    cover_start(found->groups[n].cover, pattern, row);
}

/* ---- Special block rows ---- */

/* Copies the rows up to the column where one of them would pass SAMPLED_ROW entries. */
ANYWHERE void copy_beginnings(const struct pattern *window, const struct pattern *pattern,
                              int32_t first)
{
    const int64_t *start = pattern->row_start + first;
    int64_t limit = pattern->cols, count = 0;
    for (int i = 0; i < window->rows; i++)
        if (start[i + 1] - start[i] > SAMPLED_ROW)
            limit = min64(limit, pattern->columns[start[i] + SAMPLED_ROW]);
    for (int i = 0; i < window->rows; i++) {
        const int64_t end = first_column_from(pattern->columns, start[i],
                                              min64(start[i + 1], start[i] + SAMPLED_ROW), limit);
        for (int64_t k = start[i]; k < end; k++)
            window->columns[count++] = pattern->columns[k];
        window->row_start[i + 1] = count;
    }
}

/* The blocks of each width in the block row that has this row. */
ANYWHERE void cover_block_row(double by_width[MAX_BLOCK], const struct pattern *pattern,
                              int32_t row, int r, struct probe_room *room)
{
    const int32_t first = row - row % r;
    int64_t row_start[MAX_BLOCK + 1] = {0};
    const struct pattern window = {(int32_t)min64(r, pattern->rows - first), pattern->cols,
                                   row_start, room->columns};
    const struct blocking columnwise = {r, 1, false, false};
    const struct block_row all = {0, window.rows};
    copy_beginnings(&window, pattern, first);
    const int64_t count = cover_rows(room->more, &window, columnwise, all, false);
    const double scale =
        (double)(pattern->row_start[first + window.rows] - pattern->row_start[first]) /
        (double)max64(1, pattern_entries(&window));
    int32_t blocks[MAX_BLOCK] = {0};
    for (int64_t k = 0; k < count; k++)
        for (int c = 1; c <= MAX_BLOCK; c++)
            blocks[c - 1] += k == 0 || room->more[k] / c != room->more[k - 1] / c;
    for (int c = 1; c <= MAX_BLOCK; c++) {
        const double most = (double)divide_up(pattern->cols, c);
        by_width[c - 1] = blocks[c - 1] * scale < most ? blocks[c - 1] * scale : most;
    }
}

/* A small product lasts as long as its longest block row; the last may be lower than the rest. */
ANYWHERE void probe_special_rows(struct findings *found, const struct pattern *pattern, int n,
                                 struct probe_room *room)
{
    const int32_t longest = (int32_t) ~(uint32_t)found->census.longest;
    const int r = n / 2 + 1;
    if (n % 2)
        cover_block_row(found->last_blocks[r - 1], pattern, pattern->rows - 1, r, room);
    else
        cover_block_row(found->longest_blocks[r - 1], pattern, longest, r, room);
    if (n == 0)
        cover_start(found->longest_cover, pattern, longest);
}

/* Number n of PROBE_COUNT, on a pattern that has entries, for values of `size` bytes. */
ANYWHERE void run_probe(struct findings *found, const struct pattern *pattern, int n, size_t size,
                        struct probe_room *room)
{
    if (n < 2 * MAX_BLOCK)
        probe_special_rows(found, pattern, n, room);
    else if ((n -= 2 * MAX_BLOCK) < SAMPLED_SLICES)
        probe_reads(found, pattern, n, size, room);
    else if ((n -= SAMPLED_SLICES) < SAMPLED_SLICES)
        probe_diagonals(found, pattern, n, size, room->more);
    else
        probe_group(found, pattern, n - SAMPLED_SLICES);
}

/* ---- Uses of columns ---- */

/* The first entry of run number n, of `runs` that leave a large matrix mostly unread. */
ANYWHERE int64_t sampled_run(int64_t entries, int64_t n, int64_t runs)
{
    return SAMPLED_RUN * share_start(divide_up(entries, SAMPLED_RUN), n, runs);
}

#endif
