/* Values reach their leaves by one gather, at first and in every update. */
#include "base/scalar.h"
#include "cpu/rsb/encode.h"
#include "cpu/rsb/rsb.h"
#include "machine/team.h"

#include <string.h>

static inline __attribute__((always_inline)) void
gather_sized(char *to, const char *from, const uint32_t *sources, int64_t count, size_t size)
{
    static const double zero[2];
    for (int64_t k = 0; k < count; k++, to += size)
        memcpy(to, sources[k] == PADDING ? (const char *)zero : from + sources[k] * size, size);
}

void gather_scalars(void *to, const void *from, const uint32_t *sources, int64_t count, size_t size)
{
    if (size == 4)
        gather_sized(to, from, sources, count, 4);
    else if (size == 8)
        gather_sized(to, from, sources, count, 8);
    else
        gather_sized(to, from, sources, count, 16);
}

static inline __attribute__((always_inline)) void deal_sized(const struct leaf *leaf,
                                                             const char *from,
                                                             const uint32_t *sources, int64_t slots,
                                                             size_t size)
{
    const int64_t step = (int64_t)leaf->r * leaf->c, stride = leaf->stride;
    const uint32_t *end = sources + slots;
    for (char *to = leaf->values; sources < end; to += (size_t)step * size)
        for (int k = 0; k < STREAMS && sources < end; k++, sources += step)
            gather_sized(to + k * stride, from, sources, step, size);
}

void gather_into_leaf(const struct leaf *leaf, const void *from, const uint32_t *sources,
                      int64_t slots, size_t size)
{
    if (!leaf->stride)
        gather_scalars(leaf->values, from, sources, slots, size);
    else if (size == 4)
        deal_sized(leaf, from, sources, slots, 4);
    else if (size == 8)
        deal_sized(leaf, from, sources, slots, 8);
    else
        deal_sized(leaf, from, sources, slots, 16);
}

static void update_panel(const struct leaves *leaves, const rsbg_matrix *matrix)
{
    size_t size = type_size(matrix->type);
    for (int64_t k = 0; k < leaves->count; k++) {
        const struct stored_leaf *stored = &leaves->items[k];
        gather_into_leaf(&stored->leaf, (const char *)matrix->values + (size_t)stored->base * size,
                         stored->sources, stored->slots, size);
    }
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
        update_panel(&rsb->leaves[p], update->matrix);
}

void rsb_update(const struct rsb *rsb, const rsbg_matrix *matrix)
{
    team_run(&(struct job){update_band, &(struct update){rsb, matrix}, 1, rsb->layout.threads,
                           rsb->layout.team});
}
