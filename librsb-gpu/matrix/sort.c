/* Order within rows: sorted columns, each of them once. */
#include "matrix/rows.h"

#include "base/error.h"

/* Counts over all neighbours, in one loop that vectorises, and takes back those that straddle two
 * rows. */
static int64_t count_short_steps(const struct pattern *pattern, struct row_range rows, int step)
{
    const int32_t *columns = pattern->columns;
    const int64_t *start = pattern->row_start;
    int64_t count = 0;
    for (int64_t block = start[rows.begin] + 1; block < start[rows.end]; block += INT32_MAX) {
        int32_t in_block = 0;
        int64_t end = min64(block + INT32_MAX, start[rows.end]);
#pragma omp simd reduction(+ : in_block)
        for (int64_t k = block; k < end; k++)
            in_block += columns[k] - columns[k - 1] < step;
        count += in_block;
    }
    for (int32_t row = rows.begin; row < rows.end; row++)
        if (start[row] > start[rows.begin] && start[row] < start[row + 1])
            count -= columns[start[row]] - columns[start[row] - 1] < step;
    return count;
}

struct step_search {
    const struct pattern *pattern;
    int step, parts;
};

static uint64_t search_parts(const void *context, int64_t begin, int64_t end)
{
    const struct step_search *s = context;
    for (int64_t part = begin; part < end; part++)
        if (count_short_steps(s->pattern, pattern_share(s->pattern, (int)part, s->parts), s->step))
            return 1;
    return 0;
}

/* Whether some column is less than `step` past the one before it in its row. */
static bool has_step_below(const struct pattern *pattern, int step, int threads)
{
    const int64_t cached_entries = 1 << 15;
    int parts = (int)min64(pattern_entries(pattern) / cached_entries + 1, 1 << 20);
    return team_sum(team_of(pattern, threads), parts, search_parts,
                    &(struct step_search){pattern, step, parts});
}

static void insert_at_gap(int32_t *columns, struct indices source, int64_t begin, int64_t k,
                          int64_t gap)
{
    int32_t column = columns[k];
    int64_t from = index_get(source, k);
    for (; k - gap >= begin && columns[k - gap] >= column; k -= gap) {
        if (columns[k - gap] == column && index_get(source, k - gap) < from)
            break;
        columns[k] = columns[k - gap];
        index_set(source, k, index_get(source, k - gap));
    }
    columns[k] = column;
    index_set(source, k, from);
}

/* Shell's sort with Gonnet and Baeza-Yates's gaps: it needs no workspace, and on the short rows
 * that most matrices have it is an insertion sort. */
static void sort_row(int32_t *columns, struct indices source, int64_t begin, int64_t end)
{
    for (int64_t gap = end - begin; gap > 1;) {
        gap = gap < 24 ? 1 : (5 * gap - 1) / 11;
        for (int64_t k = begin + gap; k < end; k++)
            insert_at_gap(columns, source, begin, k, gap);
    }
}

struct sorting {
    const struct pattern *pattern;
    struct indices source;
    bool fresh; /* `source` is yet to be filled */
};

static void sort_share(const void *context, struct row_range rows)
{
    const struct sorting s = *(const struct sorting *)context;
    const int64_t *start = s.pattern->row_start;
    for (int64_t k = start[rows.begin]; s.fresh && k < start[rows.end]; k++)
        index_set(s.source, k, k);
    for (int32_t row = rows.begin; row < rows.end; row++)
        sort_row(s.pattern->columns, s.source, start[row], start[row + 1]);
}

static rsbg_status sort_rows(struct pattern *pattern, struct indices *source, int threads,
                             rsbg_error *error)
{
    int64_t entries = pattern_entries(pattern);
    bool fresh = source && !source->array;
    if (fresh && !indices_allocate(source, entries, entries))
        return OUT_OF_MEMORY(error, "the order of a matrix's entries");
    pattern_loop(pattern, threads, sort_share,
                 &(struct sorting){pattern, source ? *source : (struct indices){0}, fresh});
    return RSBG_OK;
}

struct merging {
    const struct pattern *pattern;
    struct indices first;
};

static int64_t write_distinct(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct merging *merging = context;
    const struct pattern *old = merging->pattern;
    for (int64_t k = old->row_start[row]; k < old->row_start[row + 1]; k++) {
        if (k > old->row_start[row] && old->columns[k] == old->columns[k - 1])
            continue;
        if (columns)
            index_set(merging->first, at, k);
        at = put_column(columns, at, old->columns[k]);
    }
    return at;
}

static rsbg_status merge_duplicates(struct pattern *pattern, struct indices *first, int threads,
                                    rsbg_error *error)
{
    int64_t entries = pattern_entries(pattern);
    if (first && !indices_allocate(first, entries, entries))
        return OUT_OF_MEMORY(error, "a matrix's duplicate entries");
    struct merging merging = {pattern, first ? *first : (struct indices){0}};
    struct pattern distinct;
    TRY(pattern_from_rows(&distinct, pattern->rows, pattern->cols, write_distinct, &merging,
                          threads, error));
    index_set(merging.first, pattern_entries(&distinct), entries);
    pattern_replace(pattern, distinct);
    return RSBG_OK;
}

rsbg_status pattern_put_in_order(struct pattern *pattern, struct indices *source,
                                 struct indices *first, int threads, rsbg_error *error)
{
    if (!has_step_below(pattern, 1, threads))
        return RSBG_OK;
    if (has_step_below(pattern, 0, threads))
        TRY(sort_rows(pattern, source, threads, error));
    return has_step_below(pattern, 1, threads) ? merge_duplicates(pattern, first, threads, error)
                                               : RSBG_OK;
}
