/* The ways to encode a tile, and what each comes to. */
#ifndef RSBG_RSB_FORMAT_H
#define RSBG_RSB_FORMAT_H

#include "kernels/leaf.h"

struct format {
    enum encoding encoding;
    int r, c;     /* a step holds r c values */
    bool grouped; /* blocks leave the grid: they start at a group of like rows, and at any column */
};

#define FORMAT_COO ((struct format){ENCODING_COO, 1, 1, false})
#define FORMAT_CSR ((struct format){ENCODING_CSR, 1, 1, false})
#define FORMAT_SLICES ((struct format){ENCODING_SLICES, STRIP, 1, false})
#define FORMAT_ELL ((struct format){ENCODING_ELL, STRIP, 1, false})
#define FORMAT_DIAGONALS ((struct format){ENCODING_DIAGONALS, STRIP, 1, false})
#define FORMAT_GRID(r, c) ((struct format){ENCODING_BLOCKS, r, c, false})
#define FORMAT_GROUPS(r, c) ((struct format){ENCODING_BLOCKS, r, c, true})

/* "blocks", "diagonals", "ell", "slices", "coo", "csr" */
extern const char *const encoding_names[ENCODING_COUNT];

static inline const char *format_name(struct format format)
{
    return format.grouped ? "groups" : encoding_names[format.encoding];
}

static inline bool format_equals(struct format a, struct format b)
{
    return a.encoding == b.encoding && a.r == b.r && a.c == b.c && a.grouped == b.grouped;
}

/* Real numbers, because a sample's tally is scaled up to the whole. */
struct tally {
    double strips, steps;
    double uneven; /* strips whose length differs from the one before */
    double strays; /* entries that the format leaves to a COO leaf */
};

static inline void tally_add(struct tally *sum, struct tally term, double weight)
{
    sum->strips += weight * term.strips;
    sum->steps += weight * term.steps;
    sum->uneven += weight * term.uneven;
    sum->strays += weight * term.strays;
}

static inline double tally_values(struct tally tally, struct format format)
{
    return tally.steps * format.r * format.c + tally.strays;
}

static inline double tally_index_bytes(struct tally tally, struct format format)
{
    static const int of_strip[ENCODING_COUNT] = {4, 4, 4, 2 * STRIP + 2, 2, 8};
    static const int of_step[ENCODING_COUNT] = {2, 2, 2 * STRIP, 2 * STRIP, 2, 4};
    return tally.strips * of_strip[format.encoding] + tally.steps * of_step[format.encoding] +
           tally.strays * 4;
}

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

#endif
