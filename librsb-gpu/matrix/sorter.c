#include "matrix/sorter.h"

#include <string.h>

enum { CHUNK = 2048, LOOK_AHEAD = 64 };

static void find_extents(const void *context, int64_t first, int64_t last)
{
    const struct sorter *sorter = context;
    const int32_t *row_of = sorter->entries.row_of;
    for (int64_t chunk = first; chunk < last; chunk++) {
        int32_t low = INT32_MAX, high = 0;
        int64_t end = min64((chunk + 1) * CHUNK, sorter->entries.count);
#pragma omp simd reduction(min : low) reduction(max : high)
        for (int64_t k = chunk * CHUNK; k < end; k++) {
            low = row_of[k] < low ? row_of[k] : low;
            high = row_of[k] > high ? row_of[k] : high;
        }
        sorter->extents[chunk] = (struct row_range){low, high + 1};
    }
}

/* The threads' rows follow the extents in one allocation. */
bool sorter_create(struct sorter *sorter, struct coordinates entries, int threads)
{
    int64_t chunks = divide_up(entries.count, CHUNK);
    int parts = team_for(threads, entries.count);
    *sorter =
        (struct sorter){entries, chunks, allocate(chunks + parts, sizeof *sorter->extents), parts};
    if (sorter->extents)
        team_loop(parts, chunks, find_extents, sorter);
    return sorter->extents;
}

/* Which of a chunk's entries a thread owns. */
struct picking {
    int count;
    bool all;
    uint16_t places[CHUNK]; /* unless it is all of them */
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
            picking->places[count] = (uint16_t)k;
            count += (uint32_t)(row_of[k] - owned.begin) < (uint32_t)(owned.end - owned.begin);
        }
    }
    picking->count = picking->all ? size : count;
}

static inline int picked(const struct picking *picking, int n)
{
    return picking->all ? n : picking->places[n];
}

struct counting {
    const struct sorter *sorter;
    int64_t *lengths;
};

static void count_owned(const void *context, int64_t begin, int64_t end)
{
    const struct sorter *sorter = ((const struct counting *)context)->sorter;
    int64_t *lengths = ((const struct counting *)context)->lengths;
    struct picking picking = {0};
    memset(lengths + begin, 0, (size_t)(end - begin) * sizeof *lengths);
    for (int64_t chunk = 0; chunk < sorter->chunks; chunk++) {
        const int32_t *row_of = sorter->entries.row_of + chunk * CHUNK;
        pick(&picking, sorter, chunk, (struct row_range){(int32_t)begin, (int32_t)end});
        for (int n = 0; n < picking.count; n++)
            lengths[row_of[picked(&picking, n)]]++;
    }
}

void sorter_count(const struct sorter *sorter, int64_t *lengths)
{
    team_loop(sorter->parts, sorter->entries.rows, count_owned,
              &(struct counting){sorter, lengths});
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

struct placing {
    const struct sorter *sorter;
    const struct row_range *owned; /* by each thread */
    int64_t *next;
    int32_t *columns;
    struct indices origin;
    int64_t flip;
};

static void place_owned(const void *context, int part, __attribute__((unused)) int parts)
{
    const struct placing *placing = context;
    const struct sorter *sorter = placing->sorter;
    const struct row_range owned = placing->owned[part];
    const struct indices origin = placing->origin;
    int64_t *next = placing->next, flip = placing->flip;
    int32_t *columns = placing->columns;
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
    struct row_range *shares = sorter->extents + sorter->chunks;
    int parts = sorter->parts;
    for (int part = 0; part < parts; part++) {
        shares[part] = pattern_share(&all_but_last, part, parts);
        shares[part].end += part == parts - 1;
    }
    team_share(parts, place_owned,
               &(struct placing){sorter, shares, next, columns, origin, -(int64_t)complement});
}
