/* From a tile to the indices of a leaf. Encoders see the pattern alone: for each value they note
 * the entry that it comes from, and so serve all types, and later updates too. */
#ifndef RSBG_RSB_ENCODE_H
#define RSBG_RSB_ENCODE_H

#include "base/memory.h"
#include "rsb/format.h"
#include "rsb/tile.h"

#define PADDING UINT32_MAX

/* Scratch that is reused from tile to tile; start it at zero. */
struct draft {
    struct format format; /* COO, if the matrix is smaller than the block asked for */
    bool counting;        /* only the tally is wanted, so each strip is forgotten at once */
    struct box box;
    struct tally tally;
    int64_t base; /* sources count from this entry */
    uint16_t *indices;
    int64_t index_count, index_capacity;
    uint32_t *sources;
    int64_t source_count, source_capacity;
    struct run *strays; /* of one entry each */
    int64_t stray_count, stray_capacity;
    struct run *pieces; /* for sorting */
    int64_t piece_capacity;
};

/* These return false when memory runs out. */
bool encode(struct draft *draft, const struct tile *tile, struct format format);

/* Adds the tally of a sample of a leaf, as if it were a part of one with `leaf_entries`. */
bool encode_tally(struct tally *sum, struct draft *draft, const struct tile *sample,
                  struct format format, int64_t leaf_entries);

/* The cheapest offer, judged on a sample of the tile. */
bool encode_choose(const struct offer **choice, struct draft *draft, const struct tile *tile,
                   const struct menu *menu);

void draft_destroy(struct draft *draft);

/* For the encoders themselves */

static inline bool draft_reserve(struct draft *draft, int64_t indices, int64_t sources)
{
    indices += draft->index_count;
    sources += draft->source_count;
    if (indices <= draft->index_capacity && sources <= draft->source_capacity)
        return true;
    return reserve(&draft->indices, &draft->index_capacity, indices, sizeof(uint16_t)) &&
           reserve(&draft->sources, &draft->source_capacity, sources, sizeof(uint32_t));
}

/* `previous` is the length of the strip before, or 0. */
static inline void draft_count_strip(struct draft *draft, int64_t steps, int64_t previous)
{
    draft->tally.strips++;
    draft->tally.steps += (double)steps;
    draft->tally.uneven += previous > 0 && steps != previous;
}

bool encode_blocks(struct draft *draft, const struct tile *tile); /* and diagonals */
bool encode_ell(struct draft *draft, const struct tile *tile);
bool encode_slices(struct draft *draft, const struct tile *tile);
struct tally estimate_slices(const struct tile *sample, int64_t leaf_entries);

#endif
