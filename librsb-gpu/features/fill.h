/* The fill of all 64 block shapes, from one sample of the entries. */
#ifndef RSBG_FEATURES_FILL_H
#define RSBG_FEATURES_FILL_H

#include "base/constants.h"
#include "features/view.h"

enum { MOST_STRATA = 1 << 14 }; /* that are sampled at once */

/* At [r - 1][c - 1], for the r x c blocks of the grid that starts at row 0 and column 0. */
struct fill {
    double ratio[MAX_BLOCK][MAX_BLOCK]; /* r c blocks / entries */
    int64_t samples;
    bool exact; /* every entry was visited */
};

/* In a triangle, of the entries below the diagonal. */
rsbg_status fill_of(struct fill *fill, const struct view *view, rsbg_error *error);

#endif
