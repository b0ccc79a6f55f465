/* From a tile to the indices of a leaf, in a given format or the best of a menu. */
#ifndef RSBG_CPU_RSB_ENCODE_H
#define RSBG_CPU_RSB_ENCODE_H

#include "cpu/encodings/encoding.h"

/* A format with the model's seconds for each thing in its tally. */
struct offer {
    struct format format;
    struct tally price;
};

static inline double offer_seconds(const struct offer *offer, struct tally tally)
{
    return offer->price.strips * tally.strips + offer->price.steps * tally.steps +
           offer->price.uneven * tally.uneven + offer->price.strays * tally.strays;
}

enum { MENU_SIZE = 8 };

/* What the leaves of one matrix choose from. */
struct menu {
    int count;
    struct offer offers[MENU_SIZE];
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

#endif
