/* Values reach their leaves by one gather, at first and in every update. */
#include "base/scalar.h"
#include "cpu/rsb/encode.h"
#include "cpu/rsb/rsb.h"
#include "machine/team.h"

#include <stdatomic.h>
#include <string.h>

#define SIZED static inline __attribute__((always_inline))

/* Values are asked for this many slots ahead. */
enum { SLOTS_AHEAD = 256 };

SIZED void gather_sized(char *to, const char *from, const uint32_t *sources, int64_t count,
                        bool padded, size_t size)
{
    static const double zero[2];
#pragma GCC unroll 8
    for (int64_t k = 0; k < count; k++, to += size)
        memcpy(to, padded && sources[k] == PADDING ? (const char *)zero : from + sources[k] * size,
               size);
}

/* Each step asks for another of the lanes ahead. To ask for padding does no harm. */
SIZED void deal_sized(const struct leaf *leaf, const char *from, const uint32_t *sources,
                      int64_t slots, int64_t step, bool padded, size_t size)
{
    const int64_t bytes = step * (int64_t)size, stride = leaf->stride ? leaf->stride : bytes;
    const int64_t advance = leaf->stride ? bytes : STREAMS * bytes;
    char *to = leaf->values;
    int64_t done = 0, n = 0;
    for (; done + step <= slots; done += step, n++) {
        if (done + SLOTS_AHEAD + STRIP <= slots)
            __builtin_prefetch(from + (int32_t)sources[done + SLOTS_AHEAD + (n & (STRIP - 1))] *
                                          (int64_t)size);
        gather_sized(to + (n & (STREAMS - 1)) * stride, from, sources + done, step, padded, size);
        to += (n & (STREAMS - 1)) == STREAMS - 1 ? advance : 0;
    }
    gather_sized(to + (n & (STREAMS - 1)) * stride, from, sources + done, slots - done, padded,
                 size);
}

/* A single stream is filled as if its steps had STRIP values. */
SIZED void gather_steps(const struct stored_leaf *stored, const void *from, const uint32_t *sources,
                        size_t size)
{
    const struct leaf *leaf = &stored->leaf;
    const int64_t step = leaf->stride ? leaf->r * leaf->c : STRIP;
    if (step == STRIP)
        deal_sized(leaf, from, sources, stored->slots, STRIP, true, size);
    else if (stored->slots > stored->entries)
        deal_sized(leaf, from, sources, stored->slots, step, true, size);
    else
        deal_sized(leaf, from, sources, stored->slots, step, false, size);
}

void gather_into_leaf(const struct stored_leaf *stored, const rsbg_matrix *matrix,
                      const uint32_t *sources)
{
    const size_t size = type_size(matrix->type);
    const char *from = (const char *)matrix->values + (size_t)stored->base * size;
    if (size == 4)
        gather_steps(stored, from, sources, 4);
    else if (size == 8)
        gather_steps(stored, from, sources, 8);
    else
        gather_steps(stored, from, sources, 16);
}

struct plain_values gather_into_room(const struct band *band, const struct stored_leaf *stored,
                                     const rsbg_matrix *matrix, const uint32_t *sources)
{
    struct stored_leaf plain = *stored;
    plain.leaf.values = band->room;
    plain.leaf.stride = 0;
    gather_into_leaf(&plain, matrix, sources);
    return (struct plain_values){band->room, stored->slots, matrix->type};
}

struct update {
    const struct rsb *rsb;
    const rsbg_matrix *matrix;
    atomic_bool *misfit;
};

static void update_leaf(const struct update *update, const struct band *band,
                        const struct stored_leaf *stored)
{
    if (stored->leaf.storage == STORAGE_WHOLE) {
        gather_into_leaf(stored, update->matrix, stored->sources);
        return;
    }
    const struct plain_values plain =
        gather_into_room(band, stored, update->matrix, stored->sources);
    if (coding_may_narrow(plain, update->rsb->layout.codec))
        coding_narrow(&stored->leaf, plain);
    else
        *update->misfit = true;
}

static void update_band(const void *context, __attribute__((unused)) int step, int share)
{
    const struct update *update = context;
    const struct rsb *rsb = update->rsb;
    const struct band *band = &rsb->bands[share];
    for (int64_t p = band->first; p < band->end; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++)
            update_leaf(update, band, &rsb->leaves[p].items[k]);
}

bool rsb_update(const struct rsb *rsb, const rsbg_matrix *matrix)
{
    atomic_bool misfit = false;
    team_run(&(struct job){update_band, &(struct update){rsb, matrix, &misfit}, 1,
                           rsb->layout.threads, rsb->layout.team});
    return !misfit;
}
