/* Values reach their leaves by one gather, at first and in every update. */
#include "base/scalar.h"
#include "cpu/rsb/encode.h"
#include "cpu/rsb/rsb.h"
#include "machine/team.h"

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
        memcpy(to, padded && sources[k] == PADDING ? (const char *)zero : from + sources[k] * size, size);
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
            __builtin_prefetch(from + (int32_t)sources[done + SLOTS_AHEAD + (n & (STRIP - 1))] * (int64_t)size);
        gather_sized(to + (n & (STREAMS - 1)) * stride, from, sources + done, step, padded, size);
        to += (n & (STREAMS - 1)) == STREAMS - 1 ? advance : 0;
    }
    gather_sized(to + (n & (STREAMS - 1)) * stride, from, sources + done, slots - done, padded, size);
}

/* A single stream is filled as if its steps had STRIP values. */
SIZED void gather_steps(const struct stored_leaf *stored, const void *from, const uint32_t *sources, size_t size)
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

void gather_into_leaf(const struct stored_leaf *stored, const rsbg_matrix *matrix, const uint32_t *sources)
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


struct update {
    const struct rsb *rsb;
    const rsbg_matrix *matrix;
};

static void update_band(const void *context, __attribute__((unused)) int step, int band)
{
    const struct update *update = context;
    const struct rsb *rsb = update->rsb;
    for (int64_t p = rsb->bands[band].first; p < rsb->bands[band].end; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++)
            gather_into_leaf(&rsb->leaves[p].items[k], update->matrix, rsb->leaves[p].items[k].sources);
}

void rsb_update(const struct rsb *rsb, const rsbg_matrix *matrix)
{
    team_run(&(struct job){update_band, &(struct update){rsb, matrix}, 1, rsb->layout.threads,
                           rsb->layout.team});
}
