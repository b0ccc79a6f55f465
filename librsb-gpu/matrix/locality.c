#include "matrix/locality.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEAR_WINDOWS = 8,
    NEAR_ENTRIES = 8192,
    NEAR_LINES = 1024,
    FAR_WINDOWS = 3,
    MOST_FAR_ENTRIES = 1 << 18,
    OVERLAP = 48, /* entries that a core looks ahead */
    RAIL_SAMPLES = 256,
    REACH_ROWS = 2048
};

struct reads {
    const struct pattern *pattern;
    const int32_t *packed;
    int64_t element_bytes;
};

static int64_t line_of(const struct reads *reads, int64_t entry)
{
    int32_t column = reads->pattern->columns[entry];
    int64_t element = reads->packed ? reads->packed[column] : column;
    return (int64_t)((uint64_t)(element * reads->element_bytes) / CACHE_LINE) + 1;
}

/* Window `number` of `count` is in the middle of its share of the entries. */
static int64_t window_start(int64_t entries, int64_t length, int64_t number, int64_t count)
{
    return share_start(entries - length, 2 * number + 1, 2 * count);
}

/* In a direct-mapped cache, which the first half of each window fills. */
static double near_misses(const struct reads *reads)
{
    int64_t entries = pattern_entries(reads->pattern), length = min64(entries, NEAR_ENTRIES);
    int64_t misses = 0, counted = 0, held[NEAR_LINES];
    for (int window = 0; window < NEAR_WINDOWS; window++) {
        int64_t first = window_start(entries, length, window, NEAR_WINDOWS);
        memset(held, -1, sizeof held);
        for (int64_t k = 0; k < length; k++) {
            int64_t line = line_of(reads, first + k);
            bool miss = (held[line & (NEAR_LINES - 1)] != line) &
                        (held[(line - 1) & (NEAR_LINES - 1)] != line - 1);
            held[line & (NEAR_LINES - 1)] = line;
            misses += miss & (2 * k >= length);
        }
        counted += length / 2;
    }
    return (double)misses / (double)max64(counted, 1);
}

/* A rail is a row so much longer than the others that a few windows would misjudge its share. */
static bool is_rail(const struct reads *reads, int64_t row)
{
    const struct pattern *pattern = reads->pattern;
    int64_t length = pattern_row_length(pattern, row);
    return length > NEAR_ENTRIES && !reads->packed &&
           length / 256 > pattern_entries(pattern) / pattern->rows;
}

struct misses {
    double entries, misses, stalls;
};

/* The lines that a panel is the first to touch. */
static void count_window(struct misses *sum, const struct reads *reads, int64_t first,
                         int64_t length, uint8_t *seen)
{
    const struct pattern *pattern = reads->pattern;
    int64_t entries = 0, misses = 0, stalls = 0, covered = 0;
    for (int64_t row = pattern_row_of(pattern, first); row < pattern->rows && entries < length;
         row++) {
        int64_t k = max64(first, pattern->row_start[row]);
        int64_t end = is_rail(reads, row) ? k : min64(pattern->row_start[row + 1], k + length);
        for (entries += end - k; k < end; k++) {
            int64_t line = line_of(reads, k);
            bool miss = !(seen[line] | seen[line - 1]), stall = miss & (k >= covered);
            covered = stall ? k + OVERLAP : covered;
            misses += miss;
            stalls += stall;
            seen[line] = 1;
        }
    }
    *sum = (struct misses){sum->entries + (double)entries, sum->misses + (double)misses,
                           sum->stalls + (double)stalls};
}

/* Per entry of the matrix. A rail has x to itself, and misses with each new line. */
static struct misses count_rails(const struct reads *reads)
{
    const struct pattern *pattern = reads->pattern;
    struct misses rails = {0};
    for (int64_t sample = 0; sample < RAIL_SAMPLES; sample++) {
        int64_t k = window_start(pattern_entries(pattern), 1, sample, RAIL_SAMPLES);
        if (k > 0 && is_rail(reads, pattern_row_of(pattern, k))) {
            rails.entries += 1.0 / RAIL_SAMPLES;
            rails.misses += (line_of(reads, k) > line_of(reads, k - 1)) / (double)RAIL_SAMPLES;
        }
    }
    rails.stalls = rails.misses / OVERLAP;
    return rails;
}

static struct misses far_misses(const struct reads *reads, int64_t length, uint8_t *seen,
                                int64_t lines)
{
    int64_t entries = pattern_entries(reads->pattern);
    struct misses sum = {0}, rails = count_rails(reads);
    length = min64(min64(length, MOST_FAR_ENTRIES), entries);
    for (int window = 0; window < FAR_WINDOWS; window++)
        count_window(&sum, reads, window_start(entries, length, window, FAR_WINDOWS), length,
                     memset(seen, 0, (size_t)lines));
    double weight = (1 - rails.entries) / fmax(sum.entries, 1);
    return (struct misses){1, weight * sum.misses + rails.misses,
                           weight * sum.stalls + rails.stalls};
}

static int64_t reach_of(const struct pattern *pattern)
{
    int64_t reach = 0;
    for (int64_t row = 0; row < pattern->rows; row += pattern->rows / REACH_ROWS + 1) {
        int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
        int64_t diagonal = row * pattern->cols / pattern->rows;
        if (begin < end)
            reach = max64(reach, max64(diagonal - pattern->columns[begin],
                                       pattern->columns[end - 1] - diagonal));
    }
    return reach;
}

/* The share of x that does not fit in half of a cache. */
static double share_outside(int64_t x_bytes, int64_t cache_bytes)
{
    return fmax(0, 1 - (double)cache_bytes / 2 / (double)max64(x_bytes, 1));
}

rsbg_status locality_estimate(struct locality *locality, const struct pattern *pattern,
                              const struct packing *packing, const struct machine *machine,
                              int64_t element_bytes, int64_t panel_entries, rsbg_error *error)
{
    const struct reads reads = {pattern, packing ? packing->packed : NULL, element_bytes};
    int64_t cols = packing ? packing->cols : pattern->cols, x_bytes = cols * element_bytes;
    *locality = (struct locality){.reach = packing ? cols : reach_of(pattern)};
    locality->near_misses = share_outside(x_bytes, machine->l1) * near_misses(&reads);
    if (share_outside(x_bytes, machine->l2) == 0 || locality->near_misses < 1e-3)
        return RSBG_OK;
    int64_t lines = x_bytes / CACHE_LINE + 2;
    uint8_t *seen = allocate(lines, 1);
    if (!seen)
        return OUT_OF_MEMORY(error, "a survey");
    struct misses far = far_misses(&reads, panel_entries, seen, lines);
    locality->far_misses = share_outside(x_bytes, machine->l2) * far.misses;
    locality->stalls = share_outside(x_bytes, machine->l2) * far.stalls;
    free(seen);
    return RSBG_OK;
}
