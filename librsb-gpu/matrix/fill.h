/* The fill of all 64 block shapes, from one sample of the entries. */
#ifndef RSBG_MATRIX_FILL_H
#define RSBG_MATRIX_FILL_H

#include "base/options.h"
#include "matrix/matrix.h"

/* At [r - 1][c - 1], for the r x c blocks of the grid that starts at row 0 and column 0. */
struct fill {
    double ratio[MAX_BLOCK][MAX_BLOCK]; /* r c blocks / entries */
    int64_t samples;
    bool exact; /* every entry was visited */
};

/* With `triangle`, of the entries below the diagonal; the pattern must then be symmetric. */
void fill_estimate(struct fill *fill, const struct pattern *pattern, bool triangle, int threads);

#endif
