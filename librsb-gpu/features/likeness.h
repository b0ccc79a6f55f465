/* Symmetries that nobody has declared. */
#ifndef RSBG_FEATURES_LIKENESS_H
#define RSBG_FEATURES_LIKENESS_H

#include "matrix/matrix.h"

/* What a few entries and their images suggest. */
struct likeness {
    unsigned exact;     /* a bit for each symmetry that they bear out exactly */
    enum symmetry near; /* one that they bear out at least to rounding, or else general */
};

rsbg_status likeness_of(struct likeness *likeness, const rsbg_matrix *matrix, rsbg_error *error);

/* The first of these symmetries that every entry bears out exactly, or else general. */
rsbg_status symmetry_prove(enum symmetry *found, const rsbg_matrix *matrix, unsigned symmetries,
                           rsbg_error *error);

#endif
