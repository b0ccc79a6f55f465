/* One direction of substitution: a triangle's rows, stored in the order in which they are solved.
 * Each ends with its own number and the reciprocal of its pivot. */
#ifndef RSBG_SOLVE_SWEEP_H
#define RSBG_SOLVE_SWEEP_H

#include "matrix/product.h"
#include "solve/schedule.h"

struct sweep {
    rsbg_type type;
    int threads;
    struct schedule schedule;
    struct pattern rows;
    void *values;
    struct indices source; /* of each value among the matrix's entries; not of the pivots */
};

/* Entry k of the graph is entry source[k] of the matrix. Destroy the sweep after a failure too. */
rsbg_status sweep_create(struct sweep *sweep, const struct dependencies *graph,
                         struct indices source, const rsbg_matrix *matrix, int threads,
                         rsbg_error *error);
void sweep_destroy(struct sweep *sweep);

/* `reciprocals` are by row. */
void sweep_set_values(struct sweep *sweep, const rsbg_matrix *matrix, const void *reciprocals,
                      int threads);

/* Solves with `x` as the right-hand sides and `y`, which may be the same, as the solutions. Of the
 * operation it heeds only whether to conjugate; alpha and beta are not read. */
void sweep_solve(struct sweep *sweep, const struct product *system);

#endif
