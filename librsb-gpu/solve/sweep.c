#include "solve/sweep.h"

#include "base/error.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <stdlib.h>

enum { PLACES_AHEAD = 8, VALUES_AHEAD = 64 };

struct packing {
    const struct sweep *sweep;
    const struct dependencies *graph;
    struct indices source;
};

/* Rows come in no order that the hardware could foresee: first their starts, then their entries. */
PREFETCHING void prefetch_row(const struct packing *packing, const int32_t *order, bool entries_too)
{
    const struct pattern *pattern = &packing->graph->pattern;
    __builtin_prefetch(pattern->row_start + order[2 * (ptrdiff_t)PLACES_AHEAD]);
    if (!entries_too)
        return;
    const int64_t k = pattern->row_start[order[PLACES_AHEAD]];
    __builtin_prefetch(pattern->columns + k);
    __builtin_prefetch((const int32_t *)packing->source.array + (k << packing->source.wide));
}

/* The nearest dependency, whose result is ready latest, comes last. */
static int64_t write_row(const void *context, int32_t place, int32_t *columns, int64_t at)
{
    const struct packing *packing = context;
    const struct pattern *pattern = &packing->graph->pattern;
    const int32_t *order = packing->sweep->schedule.order, row = order[place];
    if (place < pattern->rows - 2 * PLACES_AHEAD)
        prefetch_row(packing, order + place, columns != NULL);
    int64_t begin = pattern->row_start[row], length = pattern_row_length(pattern, row);
    for (int64_t n = 0; columns && n < length; n++) {
        int64_t k = packing->graph->backward ? begin + length - 1 - n : begin + n;
        columns[at + n] = pattern->columns[k];
        index_set(packing->sweep->source, at + n, index_get(packing->source, k));
    }
    if (columns) /* the pivot has no source, but is looked ahead at */
        index_set(packing->sweep->source, at + length, 0);
    return put_column(columns, at + length, row);
}

rsbg_status sweep_create(struct sweep *sweep, const struct dependencies *graph,
                         struct indices source, const rsbg_matrix *matrix, int threads,
                         rsbg_error *error)
{
    int32_t rows = graph->pattern.rows;
    int64_t count = pattern_entries(&graph->pattern) + rows;
    *sweep = (struct sweep){.type = matrix->type, .threads = threads};
    TRY(schedule_create(&sweep->schedule, graph, threads, error));
    sweep->values = allocate(count, type_size(matrix->type));
    if (!sweep->values ||
        !indices_allocate(&sweep->source, count, pattern_entries(&matrix->pattern)))
        return OUT_OF_MEMORY(error, "a triangle");
    struct packing packing = {sweep, graph, source};
    return pattern_from_rows(&sweep->rows, rows, rows, write_row, &packing, threads, error);
}

void sweep_destroy(struct sweep *sweep)
{
    schedule_destroy(&sweep->schedule);
    pattern_destroy(&sweep->rows);
    free(sweep->values);
    free(sweep->source.array);
}

TYPED void copy_rows(rsbg_type type, const struct sweep *sweep, const void *values,
                     const void *reciprocals, struct row_range places)
{
    const int64_t last = sweep->rows.row_start[places.end] - 1;
    for (int32_t place = places.begin; place < places.end; place++) {
        int64_t pivot = sweep->rows.row_start[place + 1] - 1;
        for (int64_t k = sweep->rows.row_start[place]; k < pivot; k++) {
            const int64_t later = index_get(sweep->source, min64(k + VALUES_AHEAD, last));
            __builtin_prefetch((const char *)values + later * (int64_t)type_size(type));
            scalar_set(type, sweep->values, k,
                       scalar_get(type, values, index_get(sweep->source, k)));
        }
        scalar_set(type, sweep->values, pivot,
                   scalar_get(type, reciprocals, sweep->rows.columns[pivot]));
    }
}

struct filling {
    const struct sweep *sweep;
    const void *values, *reciprocals;
};

static void copy_share(const void *context, struct row_range places)
{
    const struct filling *f = context;
    CALL_TYPED(copy_rows, f->sweep->type, f->sweep, f->values, f->reciprocals, places);
}

void sweep_set_values(struct sweep *sweep, const rsbg_matrix *matrix, const void *reciprocals,
                      int threads)
{
    pattern_loop(&sweep->rows, threads, copy_share,
                 &(struct filling){sweep, matrix->values, reciprocals});
}
