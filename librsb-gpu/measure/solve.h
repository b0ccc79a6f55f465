/* Triangular solves under the timing protocol. */
#ifndef RSBG_MEASURE_SOLVE_H
#define RSBG_MEASURE_SOLVE_H

#include "matrix/matrix.h"
#include "measure/timing.h"

/* Checks and times solves on one thread with the pattern's lower part, under a unit diagonal, for
 * row-major vectors. It overwrites the matrix's values. `*entries` counts the pivots too. */
rsbg_status measure_solve(struct timing *timing, int64_t *entries, rsbg_matrix *matrix, int vectors,
                          struct protocol protocol, rsbg_error *error);

#endif
