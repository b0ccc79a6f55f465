/* Whether a matrix's triangles mirror each other. */
#ifndef RSBG_MATRIX_SYMMETRY_H
#define RSBG_MATRIX_SYMMETRY_H

#include "matrix/matrix.h"

/* These two compare a 64-bit hash of each triangle, which takes one pass and no transposition. */
bool matrix_has_symmetry(const rsbg_matrix *matrix, enum symmetry symmetry);
bool pattern_is_symmetric(const struct pattern *pattern, int threads);

/* Whether the diagonal is real if `symmetry` is Hermitian, and zero if it is skew. */
bool matrix_diagonal_allows(const rsbg_matrix *matrix, enum symmetry symmetry);

/* The first entry that breaks the declared symmetry of a matrix with a symmetric pattern. */
bool matrix_find_asymmetry(const rsbg_matrix *matrix, bool on_diagonal_too, int32_t *row,
                           int32_t *column);

#endif
