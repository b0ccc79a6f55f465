/* Triangular solves under the timing protocol. */
#ifndef RSBG_MEASURE_SOLVE_H
#define RSBG_MEASURE_SOLVE_H

#include "matrix/matrix.h"
#include "measure/gauge.h"
#include "measure/timing.h"

struct solve_timing {
    struct timing timing;
    int64_t entries; /* with the pivots */
    double span;
};

/* Checks and times solves with the pattern's lower part, under a unit diagonal, for row-major
 * vectors and on the matrix's threads. It overwrites the matrix's values. */
rsbg_status measure_solve(struct solve_timing *result, rsbg_matrix *matrix, int vectors,
                          struct gauge *gauge, rsbg_error *error);

#endif
