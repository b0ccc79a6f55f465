#include "matrix/packing.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "machine/team.h"

#include <stdlib.h>
#include <string.h>

/* Each counts a share of the entries in bytes that saturate, which keeps its table in cache. Their
 * number is fixed, so that the ranks do not depend on the threads. */
enum { COUNTERS = 8, EMPTY = PACKING_RANKS, LOOK_AHEAD = 48, PARTS = 64 };

struct numbering {
    const struct pattern *pattern;
    struct packing *packing;
    uint8_t *counts; /* a table for each counter; then the ranks, over the first */
    int32_t (*places)[PACKING_RANKS + 1]; /* for each part of the columns */
};

static void count_columns(const void *context, int64_t first, int64_t last)
{
    const struct numbering *n = context;
    const struct pattern *pattern = n->pattern;
    int64_t entries = pattern_entries(pattern);
    for (int64_t counter = first; counter < last; counter++) {
        uint8_t *own = memset(n->counts + counter * pattern->cols, 0, (size_t)pattern->cols);
        const int32_t *column = pattern->columns + share_start(entries, counter, COUNTERS);
        const int32_t *end = pattern->columns + share_start(entries, counter + 1, COUNTERS);
        for (; column < end; column++)
            own[*column] = (uint8_t)(own[*column] + (own[*column] < UINT8_MAX));
    }
}

static void rank_columns(const void *context, int64_t first, int64_t last)
{
    const struct numbering *n = context;
    const int64_t cols = n->pattern->cols;
    uint8_t *counts = n->counts;
    for (int64_t part = first; part < last; part++) {
        int32_t of_rank[PACKING_RANKS + 1] = {0};
        for (int64_t j = share_start(cols, part, PARTS), end = share_start(cols, part + 1, PARTS);
             j < end; j++) {
            unsigned count = 0;
#pragma GCC unroll 8
            for (int64_t counter = 0; counter < COUNTERS; counter++)
                count += counts[counter * cols + j];
            counts[j] = (uint8_t)(__builtin_clz(2 * count + 1) - (31 - EMPTY));
            of_rank[counts[j]]++;
        }
        memcpy(n->places[part], of_rank, sizeof of_rank);
    }
}

/* A counting sort by rank, in which each part of the columns has its own places. */
static void find_places(const struct numbering *n)
{
    int32_t placed = 0;
    for (int rank = 0; rank <= EMPTY; rank++) {
        for (int part = 0; part < PARTS; part++) {
            const int32_t count = n->places[part][rank];
            n->places[part][rank] = placed;
            placed += count;
        }
        if (rank < EMPTY)
            n->packing->cols = n->packing->rank_end[rank] = placed;
    }
}

static void number_columns(const void *context, int64_t first, int64_t last)
{
    const struct numbering *n = context;
    const struct packing packing = *n->packing;
    const int64_t cols = n->pattern->cols;
    const uint8_t *ranks = n->counts;
    for (int64_t part = first; part < last; part++) {
        int32_t next[PACKING_RANKS + 1];
        memcpy(next, n->places[part], sizeof next);
        for (int64_t j = share_start(cols, part, PARTS), end = share_start(cols, part + 1, PARTS);
             j < end; j++) {
            packing.packed[j] = next[ranks[j]]++;
            packing.original[packing.packed[j]] = (uint32_t)j;
        }
    }
}

rsbg_status packing_create(struct packing *packing, const struct pattern *pattern, int threads,
                           rsbg_error *error)
{
    uint8_t *counts = allocate(pattern->cols, COUNTERS);
    *packing = (struct packing){.original = allocate(pattern->cols, sizeof(uint32_t)),
                                .packed = allocate(pattern->cols, sizeof(int32_t))};
    if (!counts || !packing->original || !packing->packed) {
        free(counts);
        packing_destroy(packing);
        return OUT_OF_MEMORY(error, "packing the columns");
    }
    int32_t places[PARTS][PACKING_RANKS + 1];
    const struct numbering numbering = {pattern, packing, counts, places};
    team_loop(threads, COUNTERS, count_columns, &numbering);
    team_loop(threads, PARTS, rank_columns, &numbering);
    find_places(&numbering);
    team_loop(threads, PARTS, number_columns, &numbering);
    free(counts);
    return RSBG_OK;
}

void packing_destroy(struct packing *packing)
{
    free(packing->original);
    free(packing->packed);
    *packing = (struct packing){0};
}

static int rank_of(const struct packing *packing, int32_t column)
{
    int rank = 0;
#pragma omp simd reduction(+ : rank)
    for (int k = 0; k < PACKING_RANKS; k++)
        rank += column >= packing->rank_end[k];
    return rank;
}

void packing_apply_to_row(const struct packing *packing, const struct pattern *pattern,
                          int64_t begin, int64_t end, int32_t *columns, int64_t *origin)
{
    int32_t next[PACKING_RANKS + 1] = {0};
    for (int64_t k = begin, last = pattern_entries(pattern) - 1; k < end; k++) {
        __builtin_prefetch(&packing->packed[pattern->columns[min64(k + LOOK_AHEAD, last)]]);
        next[rank_of(packing, packing->packed[pattern->columns[k]]) + 1]++;
    }
    for (int rank = 1; rank < PACKING_RANKS; rank++)
        next[rank] += next[rank - 1];
    for (int64_t k = begin; k < end; k++) {
        int32_t column = packing->packed[pattern->columns[k]];
        int32_t place = next[rank_of(packing, column)]++;
        columns[place] = column;
        if (origin)
            origin[place] = k;
    }
}

struct repacking {
    const struct packing *packing;
    const struct pattern *from, *to;
    int64_t *origin;
    const uint32_t *rows; /* the old number of each; NULL if it is the same */
};

static void apply_to_rows(const void *context, int64_t first, int64_t last)
{
    const struct repacking *r = context;
    for (int64_t row = first; row < last; row++) {
        const int64_t *old = r->from->row_start + (r->rows ? r->rows[row] : row),
                      at = r->to->row_start[row];
        if (old[0] < old[1])
            packing_apply_to_row(r->packing, r->from, old[0], old[1], r->to->columns + at,
                                 r->origin + at);
    }
}

rsbg_status packing_apply(struct pattern *out, int64_t **origin, const struct packing *packing,
                          const struct pattern *pattern, bool rows_too, int threads,
                          rsbg_error *error)
{
    const uint32_t *rows = rows_too ? packing->original : NULL;
    TRY(pattern_create(out, rows ? packing->cols : pattern->rows, packing->cols,
                       pattern_entries(pattern), error));
    *origin = allocate(pattern_entries(pattern), sizeof **origin);
    if (!*origin) {
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "packing the columns");
    }
    for (int64_t row = 0, at = 0; row < out->rows; row++) {
        out->row_start[row] = at;
        at += pattern_row_length(pattern, rows ? rows[row] : row);
    }
    team_loop_uneven(threads, out->rows, 4096, apply_to_rows,
                     &(struct repacking){packing, pattern, out, *origin, rows});
    return RSBG_OK;
}
