#include "matrix/packing.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Each counts a share of the entries in bytes that saturate, which keeps its table in cache. Their
 * number is fixed, so that the ranks do not depend on the threads. */
enum { COUNTERS = 8, EMPTY = PACKING_RANKS, LOOK_AHEAD = 48, PARTS = 64 };

static void count_columns(uint8_t *counts, const struct pattern *pattern, int threads)
{
    int64_t entries = pattern_entries(pattern);
#pragma omp parallel for num_threads(threads)
    for (int64_t counter = 0; counter < COUNTERS; counter++) {
        uint8_t *own = memset(counts + counter * pattern->cols, 0, (size_t)pattern->cols);
        const int32_t *column = pattern->columns + share_start(entries, counter, COUNTERS);
        const int32_t *end = pattern->columns + share_start(entries, counter + 1, COUNTERS);
        for (; column < end; column++)
            own[*column] = (uint8_t)(own[*column] + (own[*column] < UINT8_MAX));
    }
}

/* Overwrites the first table. */
static void rank_columns(uint8_t *counts, int64_t cols, int threads)
{
#pragma omp parallel for num_threads(threads)
    for (int64_t j = 0; j < cols; j++) {
        unsigned count = 0;
#pragma GCC unroll 8
        for (int64_t counter = 0; counter < COUNTERS; counter++)
            count += counts[counter * cols + j];
        counts[j] = (uint8_t)(__builtin_clz(2 * count + 1) - (31 - EMPTY));
    }
}

/* A counting sort by rank, in which each part of the columns has its own places. */
static void number_columns(struct packing *packing, const uint8_t *ranks, int32_t cols, int threads)
{
    int32_t places[PARTS][PACKING_RANKS + 1] = {0}, placed = 0;
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < PARTS; part++) {
        int32_t counts[PACKING_RANKS + 1] = {0};
        for (int64_t j = share_start(cols, part, PARTS), end = share_start(cols, part + 1, PARTS);
             j < end; j++)
            counts[ranks[j]]++;
        memcpy(places[part], counts, sizeof counts);
    }
    for (int rank = 0; rank <= EMPTY; rank++) {
        for (int part = 0; part < PARTS; part++) {
            const int32_t count = places[part][rank];
            places[part][rank] = placed;
            placed += count;
        }
        if (rank < EMPTY)
            packing->cols = packing->rank_end[rank] = placed;
    }
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < PARTS; part++) {
        int32_t next[PACKING_RANKS + 1];
        memcpy(next, places[part], sizeof next);
        for (int64_t j = share_start(cols, part, PARTS), end = share_start(cols, part + 1, PARTS);
             j < end; j++) {
            packing->packed[j] = next[ranks[j]]++;
            packing->original[packing->packed[j]] = (uint32_t)j;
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
    count_columns(counts, pattern, threads);
    rank_columns(counts, pattern->cols, threads);
    number_columns(packing, counts, pattern->cols, threads);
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

rsbg_status packing_apply(struct pattern *out, int64_t **origin, const struct packing *packing,
                          const struct pattern *pattern, int threads, rsbg_error *error)
{
    TRY(pattern_create(out, pattern->rows, packing->cols, pattern_entries(pattern), error));
    *origin = allocate(pattern_entries(pattern), sizeof **origin);
    if (!*origin) {
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "packing the columns");
    }
#pragma omp parallel for num_threads(threads) schedule(dynamic, 4096)
    for (int64_t row = 0; row < pattern->rows; row++) {
        int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
        out->row_start[row] = begin;
        if (begin < end)
            packing_apply_to_row(packing, pattern, begin, end, out->columns + begin,
                                 *origin + begin);
    }
    return RSBG_OK;
}
