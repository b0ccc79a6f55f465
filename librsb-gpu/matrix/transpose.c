/* A parallel counting sort. Each thread owns a range of the result's rows and picks their entries
 * from the input, so it needs no counters of its own and no atomics. It skips the chunks of input
 * that cannot hold any, which in a banded matrix are nearly all the other threads' chunks. */
#include "matrix/rows.h"

#include "base/error.h"
#include "base/options.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 2048 };

struct sorter {
    const struct coordinates *entries;
    int64_t chunks;
    struct row_range *extents; /* of each chunk */
    int parts;
};

static void find_extents(const struct sorter *sorter)
{
    const struct coordinates *entries = sorter->entries;
#pragma omp parallel for num_threads(sorter->parts)
    for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
        int32_t low = INT32_MAX, high = 0;
        int64_t end = min64((chunk + 1) * CHUNK, entries->count);
#pragma omp simd reduction(min : low) reduction(max : high)
        for (int64_t k = chunk * CHUNK; k < end; k++) {
            low = entries->row_of[k] < low ? entries->row_of[k] : low;
            high = entries->row_of[k] > high ? entries->row_of[k] : high;
        }
        sorter->extents[chunk] = (struct row_range){low, high + 1};
    }
}

/* Lists the chunk's entries that fall in `owned`, with no branch to mispredict. */
static int pick(int picked[CHUNK], const struct sorter *sorter, int64_t chunk,
                struct row_range owned)
{
    if (sorter->extents[chunk].end <= owned.begin || sorter->extents[chunk].begin >= owned.end)
        return 0;
    const int32_t *row_of = sorter->entries->row_of + chunk * CHUNK;
    int size = (int)min64(CHUNK, sorter->entries->count - chunk * CHUNK), count = 0;
    for (int k = 0; k < size; k++) {
        picked[count] = k;
        count += (uint32_t)(row_of[k] - owned.begin) < (uint32_t)(owned.end - owned.begin);
    }
    return count;
}

static const int32_t *columns_of_chunk(int32_t room[CHUNK], const struct coordinates *entries,
                                       int64_t chunk)
{
    int64_t begin = chunk * CHUNK, end = min64(begin + CHUNK, entries->count);
    if (!entries->transposed)
        return entries->column_of + begin;
    int32_t column = pattern_row_of(entries->transposed, begin);
    for (int64_t k = begin; k < end; column++)
        for (int64_t stop = min64(entries->transposed->row_start[column + 1], end); k < stop; k++)
            room[k - begin] = column;
    return room;
}

static void count_owned(int64_t *lengths, const struct sorter *sorter, struct row_range owned)
{
    int picked[CHUNK];
    memset(lengths + owned.begin, 0, (size_t)(owned.end - owned.begin) * sizeof *lengths);
    for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
        const int32_t *row_of = sorter->entries->row_of + chunk * CHUNK;
        for (int n = 0, count = pick(picked, sorter, chunk, owned); n < count; n++)
            lengths[row_of[picked[n]]]++;
    }
}

static void place_owned(const struct pattern *out, struct indices origin,
                        const struct sorter *sorter, struct row_range owned)
{
    int picked[CHUNK];
    int32_t room[CHUNK] = {0};
    int64_t *next = out->row_start + 1;
    for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
        int count = pick(picked, sorter, chunk, owned);
        if (!count)
            continue;
        const int32_t *row_of = sorter->entries->row_of + chunk * CHUNK;
        const int32_t *column_of = columns_of_chunk(room, sorter->entries, chunk);
        for (int n = 0; n < count; n++) {
            int64_t at = next[row_of[picked[n]]]++;
            out->columns[at] = column_of[picked[n]];
            index_set(origin, at, chunk * CHUNK + picked[n]);
        }
    }
}

/* row_start[row + 1] holds first the row's length, then its next free place, and so at last its
 * end. */
static void sort_by_row(const struct pattern *out, struct indices origin,
                        const struct sorter *sorter)
{
    int parts = sorter->parts;
    int64_t *next = out->row_start + 1;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++)
        count_owned(next, sorter,
                    (struct row_range){(int32_t)share_start(out->rows, part, parts),
                                       (int32_t)share_start(out->rows, part + 1, parts)});
    int32_t bounds[MAX_THREADS + 1] = {0};
    int64_t total = 0, quota = sorter->entries->count / parts + 1;
    int bounded = 0;
    for (int32_t row = 0; row < out->rows; row++) {
        int64_t length = next[row];
        next[row] = total;
        total += length;
        bounded += total - length >= (bounded + 1) * quota;
        bounds[bounded + 1] = row + 1;
    }
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part <= bounded; part++)
        place_owned(out, origin, sorter, (struct row_range){bounds[part], bounds[part + 1]});
}

rsbg_status pattern_from_coordinates(struct pattern *out, struct indices *origin,
                                     const struct coordinates *entries, int threads,
                                     rsbg_error *error)
{
    TRY(pattern_create(out, entries->rows, entries->cols, entries->count, error));
    int64_t chunks = divide_up(entries->count, CHUNK);
    struct sorter sorter = {entries, chunks, allocate(chunks, sizeof *sorter.extents),
                            team_for((int)min64(threads, MAX_THREADS), entries->count)};
    if (!sorter.extents || (origin && !indices_allocate(origin, entries->count, entries->count))) {
        free(sorter.extents);
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "sorting a matrix's entries");
    }
    find_extents(&sorter);
    sort_by_row(out, origin ? *origin : (struct indices){0}, &sorter);
    free(sorter.extents);
    return RSBG_OK;
}

rsbg_status pattern_transpose_indexed(struct pattern *out, struct indices *origin,
                                      const struct pattern *pattern, int threads, rsbg_error *error)
{
    struct coordinates entries = {.rows = pattern->cols,
                                  .cols = pattern->rows,
                                  .count = pattern_entries(pattern),
                                  .row_of = pattern->columns,
                                  .transposed = pattern};
    return pattern_from_coordinates(out, origin, &entries, threads, error);
}

rsbg_status pattern_transpose(struct pattern *out, int64_t **origin, const struct pattern *pattern,
                              int threads, rsbg_error *error)
{
    struct indices wide = {.wide = true};
    rsbg_status status =
        pattern_transpose_indexed(out, origin ? &wide : NULL, pattern, threads, error);
    if (origin)
        *origin = wide.array;
    return status;
}
