/* Order within rows: sorted columns, each of them once. */
#include "matrix/rows.h"

#include "base/error.h"

/* Whether some column is less than `step` past the one before it in its row. */
static bool has_step_below(const struct pattern *pattern, int step, int threads)
{
    int parts = team_for(threads, pattern_entries(pattern)), found = 0;
#pragma omp parallel for num_threads(parts) reduction(| : found)
    for (int part = 0; part < parts; part++) {
        struct row_range share = pattern_share(pattern, part, parts);
        for (int32_t row = share.begin; row < share.end && !found; row++)
            for (int64_t k = pattern->row_start[row] + 1; k < pattern->row_start[row + 1]; k++)
                found |= pattern->columns[k] - pattern->columns[k - 1] < step;
    }
    return found;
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

rsbg_status pattern_sort_rows(struct pattern *pattern, struct indices *source, int threads,
                              rsbg_error *error)
{
    if (!has_step_below(pattern, 0, threads))
        return RSBG_OK;
    int64_t entries = pattern_entries(pattern);
    bool fresh = source && !source->array;
    if (fresh && !indices_allocate(source, entries, entries))
        return OUT_OF_MEMORY(error, "the order of a matrix's entries");
    struct indices along = source ? *source : (struct indices){0};
    int parts = team_for(threads, entries);
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        struct row_range share = pattern_share(pattern, part, parts);
        const int64_t *start = pattern->row_start;
        for (int64_t k = start[share.begin]; fresh && k < start[share.end]; k++)
            index_set(along, k, k);
        for (int32_t row = share.begin; row < share.end; row++)
            sort_row(pattern->columns, along, start[row], start[row + 1]);
    }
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

rsbg_status pattern_merge_duplicates(struct pattern *pattern, struct indices *first, int threads,
                                     rsbg_error *error)
{
    if (!has_step_below(pattern, 1, threads))
        return RSBG_OK;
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
