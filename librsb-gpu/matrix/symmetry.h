/* Whether a matrix's triangles mirror each other. */
#ifndef RSBG_MATRIX_SYMMETRY_H
#define RSBG_MATRIX_SYMMETRY_H

#include "matrix/matrix.h"

/* These two compare a 64-bit hash of each triangle, which takes one pass and no transposition. */
bool matrix_has_symmetry(const rsbg_matrix *matrix, enum symmetry symmetry);
bool pattern_is_symmetric(const struct pattern *pattern, int threads);

/* Whether the diagonal is real if `symmetry` is Hermitian, and zero if it is skew. */
bool matrix_diagonal_allows(const rsbg_matrix *matrix, enum symmetry symmetry);

/* Sets `symmetry` to the declared one if the values bear it out. Triangles that agree only to
 * rounding are made to agree exactly, in values of the matrix's own. */
rsbg_status matrix_settle_symmetry(rsbg_matrix *matrix, rsbg_error *error);

#endif
