#include "features/locality.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "features/feature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEAR_WINDOWS = 8,
    NEAR_ENTRIES = 8192,
    NEAR_LINES = 512,
    FAR_WINDOWS = 3,
    MOST_FAR_ENTRIES = 1 << 17,
    OVERLAP = 48, /* entries that a core looks ahead */
    LINES_IN_FLIGHT = 10,
    RAIL_SAMPLES = 256,
    REACH_ROWS = 2048,
    MOST_TOUCHES = 1 << 20 /* lines that are told apart */
};

struct reads {
    const struct pattern *pattern;
    const int32_t *packed;
    int64_t element_bytes;
    int64_t thinning; /* windows are so many times fewer, or shorter, than in a full sample */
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

/* A real cache has several ways, so lines that lie a power of two apart must not all collide. */
static int64_t slot_of(int64_t line)
{
    return (line + (int64_t)((uint64_t)line / NEAR_LINES) * 37) & (NEAR_LINES - 1);
}

/* In a direct-mapped cache, which the first half of each window fills. */
static double near_misses(const struct reads *reads)
{
    int64_t entries = pattern_entries(reads->pattern),
            length = min64(entries, NEAR_ENTRIES / divide_up(reads->thinning, NEAR_WINDOWS));
    const int64_t windows = divide_up(NEAR_WINDOWS, reads->thinning);
    int64_t misses = 0, counted = 0, held[NEAR_LINES];
    for (int window = 0; window < windows; window++) {
        int64_t first = window_start(entries, length, window, windows);
        memset(held, -1, sizeof held);
        for (int64_t k = 0; k < length; k++) {
            int64_t line = line_of(reads, first + k);
            const int64_t own = slot_of(line), previous = slot_of(line - 1);
            bool miss = (held[own] != line) & (held[previous] != line - 1);
            held[own] = line;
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

/* Lists the lines that `length` entries read, rails apart, and returns how many it found. */
static int64_t list_lines(uint32_t *lines, const struct reads *reads, int64_t first, int64_t length)
{
    const struct pattern *pattern = reads->pattern;
    int64_t count = 0;
    for (int64_t row = pattern_row_of(pattern, first); row < pattern->rows && count < length; row++)
        if (!is_rail(reads, row))
            for (int64_t k = max64(first, pattern->row_start[row]);
                 k < pattern->row_start[row + 1] && count < length; k++)
                lines[count++] = (uint32_t)((line_of(reads, k) - 1) % MOST_TOUCHES + 1);
    return count;
}

/* A panel misses the lines that it is the first to touch. One that it touches only once is unlikely
 * to be in any cache. `touches` is zero before and after. */
static void count_window(struct misses *sum, const uint32_t *lines, int64_t count, uint8_t *touches)
{
    int64_t misses = 0, stalls = 0;
    for (const uint32_t *line = lines; line < lines + count; line++) {
        misses += !(touches[*line] | touches[*line - 1]);
        touches[*line] = touches[*line] ? 2 : 1;
    }
    for (int64_t k = 0, covered = 0; k < count; k++) {
        if (touches[lines[k]] == 1 && k >= covered) {
            covered = k + OVERLAP;
            stalls++;
        }
        touches[lines[k]] = 0;
    }
    *sum = (struct misses){sum->entries + (double)count, sum->misses + (double)misses,
                           sum->stalls + (double)stalls};
}

/* Per entry of the matrix. A rail has x to itself, and misses with each new line. */
static struct misses count_rails(const struct reads *reads)
{
    const struct pattern *pattern = reads->pattern;
    struct misses rails = {0};
    const int64_t samples = RAIL_SAMPLES / reads->thinning;
    for (int64_t sample = 0; sample < samples; sample++) {
        int64_t k = window_start(pattern_entries(pattern), 1, sample, samples);
        if (k > 0 && is_rail(reads, pattern_row_of(pattern, k))) {
            rails.entries += 1.0 / (double)samples;
            rails.misses += (line_of(reads, k) > line_of(reads, k - 1)) / (double)samples;
        }
    }
    rails.stalls = rails.misses / LINES_IN_FLIGHT;
    return rails;
}

static struct misses far_misses(const struct reads *reads, uint32_t *lines, int64_t length,
                                uint8_t *touches)
{
    struct misses sum = {0}, rails = count_rails(reads);
    const int64_t windows = divide_up(FAR_WINDOWS, reads->thinning);
    for (int window = 0; window < windows; window++) {
        int64_t first = window_start(pattern_entries(reads->pattern), length, window, windows);
        count_window(&sum, lines, list_lines(lines, reads, first, length), touches);
    }
    double weight = (1 - rails.entries) / fmax(sum.entries, 1);
    return (struct misses){1, weight * sum.misses + rails.misses,
                           weight * sum.stalls + rails.stalls};
}

static int64_t reach_of(const struct reads *reads)
{
    const struct pattern *pattern = reads->pattern;
    int64_t reach = 0;
    for (int64_t row = 0; row < pattern->rows;
         row += pattern->rows * reads->thinning / REACH_ROWS + 1) {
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

struct question {
    int64_t element_bytes, l1, l2, panel_entries;
};

static struct reads reads_of(const struct view *view, const struct question *question)
{
    return (struct reads){
        &view->pattern, view->pending ? view->pending->packed : NULL,
        min64(question->element_bytes, CACHE_LINE),
        view->sample ? clamp64((int64_t)NEAR_WINDOWS * NEAR_ENTRIES / view->sample, 1, 32) : 1};
}

static rsbg_status find_near_misses(void *answer, const struct view *view, const void *asked,
                                    __attribute__((unused)) rsbg_error *error)
{
    const struct question *question = asked;
    const struct reads reads = reads_of(view, question);
    const double outside = share_outside(view_cols(view) * question->element_bytes, question->l1);
    *(double *)answer = outside > 0 ? outside * near_misses(&reads) : 0;
    return RSBG_OK;
}

static const struct feature near_feature = {sizeof(double), sizeof(int64_t[2]), find_near_misses};

rsbg_status near_misses_of(double *misses, const struct view *view, const struct machine *machine,
                           int64_t element_bytes, rsbg_error *error)
{
    return feature_of(misses, &near_feature, view,
                      &(struct question){element_bytes, .l1 = machine->l1}, error);
}

static rsbg_status find_locality(void *answer, const struct view *view, const void *asked,
                                 rsbg_error *error)
{
    struct locality *locality = answer;
    const struct question *question = asked;
    const struct reads reads = reads_of(view, question);
    const int64_t cols = view_cols(view);
    const double outside = share_outside(cols * question->element_bytes, question->l2);
    locality->reach = view->scattered ? cols : reach_of(&reads);
    TRY(feature_of(&locality->near_misses, &near_feature, view, question, error));
    if (outside == 0 || locality->near_misses < 1e-3)
        return RSBG_OK;
    int64_t length =
        min64(min64(question->panel_entries, MOST_FAR_ENTRIES), pattern_entries(&view->pattern));
    uint32_t *lines = allocate(length, sizeof *lines);
    uint8_t *touches =
        allocate_zeroed(min64(cols * reads.element_bytes / CACHE_LINE, MOST_TOUCHES) + 2, 1);
    bool allocated = lines && touches;
    struct misses far = allocated ? far_misses(&reads, lines, length, touches) : (struct misses){0};
    locality->far_misses = outside * far.misses;
    locality->stalls = outside * far.stalls;
    free(lines);
    free(touches);
    return allocated ? RSBG_OK : OUT_OF_MEMORY(error, "a survey");
}

rsbg_status locality_of(struct locality *locality, const struct view *view,
                        const struct machine *machine, int64_t element_bytes, int64_t panel_entries,
                        rsbg_error *error)
{
    static const struct feature feature = {sizeof *locality, sizeof(struct question),
                                           find_locality};
    return feature_of(locality, &feature, view,
                      &(struct question){element_bytes, machine->l1, machine->l2, panel_entries},
                      error);
}
