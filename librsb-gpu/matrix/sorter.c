#include "matrix/sorter.h"

#include "base/options.h"

#include <string.h>

enum { CHUNK = 4096, LOOK_AHEAD = 64 };

bool sorter_create(struct sorter *sorter, struct coordinates entries, int threads)
{
    int64_t chunks = divide_up(entries.count, CHUNK);
    *sorter = (struct sorter){entries, chunks, allocate(chunks, sizeof *sorter->extents),
                              team_for((int)min64(threads, MAX_THREADS), entries.count)};
    if (!sorter->extents)
        return false;
#pragma omp parallel for num_threads(sorter->parts)
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        int32_t low = INT32_MAX, high = 0;
        int64_t end = min64((chunk + 1) * CHUNK, entries.count);
#pragma omp simd reduction(min : low) reduction(max : high)
        for (int64_t k = chunk * CHUNK; k < end; k++) {
            low = entries.row_of[k] < low ? entries.row_of[k] : low;
            high = entries.row_of[k] > high ? entries.row_of[k] : high;
        }
        sorter->extents[chunk] = (struct row_range){low, high + 1};
    }
    return true;
}

/* Which of a chunk's entries a thread owns. */
struct picking {
    int count;
    bool all;
    int places[CHUNK]; /* unless it is all of them */
};

static void pick(struct picking *picking, const struct sorter *sorter, int64_t chunk,
                 struct row_range owned)
{
    struct row_range extent = sorter->extents[chunk];
    const int32_t *row_of = sorter->entries.row_of + chunk * CHUNK;
    int size = (int)min64(CHUNK, sorter->entries.count - chunk * CHUNK), count = 0;
    picking->all = extent.begin >= owned.begin && extent.end <= owned.end;
    if (!picking->all && extent.begin < owned.end && extent.end > owned.begin) {
        for (int k = 0; k < size; k++) { /* with no branch to mispredict */
            picking->places[count] = k;
            count += (uint32_t)(row_of[k] - owned.begin) < (uint32_t)(owned.end - owned.begin);
        }
    }
    picking->count = picking->all ? size : count;
}

static inline int picked(const struct picking *picking, int n)
{
    return picking->all ? n : picking->places[n];
}

void sorter_count(const struct sorter *sorter, int64_t *lengths)
{
    int parts = sorter->parts;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        struct row_range owned = {(int32_t)share_start(sorter->entries.rows, part, parts),
                                  (int32_t)share_start(sorter->entries.rows, part + 1, parts)};
        struct picking picking = {0};
        memset(lengths + owned.begin, 0, (size_t)(owned.end - owned.begin) * sizeof *lengths);
        for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
            const int32_t *row_of = sorter->entries.row_of + chunk * CHUNK;
            pick(&picking, sorter, chunk, owned);
            for (int n = 0; n < picking.count; n++)
                lengths[row_of[picked(&picking, n)]]++;
        }
    }
}

/* Rows are spelled out four entries at a time, so `room` has three to spare. */
static const int32_t *columns_of_chunk(int32_t room[CHUNK + 3], const struct coordinates *entries,
                                       int64_t chunk)
{
    int64_t begin = chunk * CHUNK, size = min64(CHUNK, entries->count - begin);
    if (!entries->transposed)
        return entries->column_of + begin;
    int32_t column = pattern_row_of(entries->transposed, begin);
    for (int64_t k = 0; k < size; column++) {
        int64_t stop = min64(entries->transposed->row_start[column + 1] - begin, size);
        for (; k < stop; k += 4)
            room[k] = room[k + 1] = room[k + 2] = room[k + 3] = column;
        k = stop;
    }
    return room;
}

static void place_owned(const struct sorter *sorter, struct row_range owned, int64_t *next,
                        int32_t *columns, struct indices origin, int64_t flip)
{
    struct picking picking = {0};
    int32_t room[CHUNK + 3] = {0};
    for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
        pick(&picking, sorter, chunk, owned);
        if (!picking.count)
            continue;
        const int32_t *row_of = sorter->entries.row_of + chunk * CHUNK;
        const int32_t *column_of = columns_of_chunk(room, &sorter->entries, chunk);
        for (int n = 0; n < picking.count; n++) {
            if (n + LOOK_AHEAD < picking.count) {
                int64_t later = next[row_of[picked(&picking, n + LOOK_AHEAD)]];
                __builtin_prefetch(columns + later, 1);
                if (origin.array)
                    __builtin_prefetch((int32_t *)origin.array + (later << origin.wide), 1);
            }
            int k = picked(&picking, n);
            int64_t at = next[row_of[k]]++;
            columns[at] = column_of[k];
            index_set(origin, at, (chunk * CHUNK + k) ^ flip);
        }
    }
}

void sorter_place(const struct sorter *sorter, int64_t *next, int32_t *columns,
                  struct indices origin, bool complement)
{
    if (sorter->entries.count == 0)
        return;
    const struct pattern all_but_last = {.rows = sorter->entries.rows - 1, .row_start = next};
    struct row_range shares[MAX_THREADS];
    int parts = sorter->parts;
    for (int part = 0; part < parts; part++) {
        shares[part] = pattern_share(&all_but_last, part, parts);
        shares[part].end += part == parts - 1;
    }
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++)
        place_owned(sorter, shares[part], next, columns, origin, -(int64_t)complement);
}
