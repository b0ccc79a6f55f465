/* The two triangles of a square matrix, compared entry by entry. */
#ifndef RSBG_MATRIX_TRIANGLES_H
#define RSBG_MATRIX_TRIANGLES_H

#include "matrix/matrix.h"

enum strictness {
    AGREE_EXACTLY,
    AGREE_TO_ROUNDING,
    AGREE_OFF_THE_DIAGONAL /* to rounding */
};

enum { NO_DISCORD = -1 };

/* What rounding may leave between an entry and its image, over the largest entry of the smaller of
 * their two rows. */
double rounding_allowance(rsbg_type type);

/* The first entry on or below the diagonal that its image contradicts, or that has none; or the
 * number of entries, if only some above have none. */
rsbg_status triangles_compare(int64_t *discord, const rsbg_matrix *matrix, enum symmetry symmetry,
                              enum strictness strictness, rsbg_error *error);

/* Makes the upper triangle the image of the lower, and the diagonal its own. The pattern must be
 * symmetric, and the values the matrix's own. */
rsbg_status triangles_reconcile(rsbg_matrix *matrix, enum symmetry symmetry, rsbg_error *error);

#endif
