/* Five points on a square grid, with two unknowns at each, as CSR with values by a rule. */
#ifndef RSBG_TESTSUITE_UNIT_GRID_H
#define RSBG_TESTSUITE_UNIT_GRID_H

#include <rsb-gpu.h>

#include <stdbool.h>

struct grid {
    int32_t rows, entries;
    int32_t *starts, *columns;
    double *values;
    rsbg_matrix *matrix;
};

typedef double rule(int32_t row, int32_t column);
rule constant, few, others_as_few, arbitrary, floats, few_and_a_field, symmetric, nearly_symmetric;

struct grid grid_of(int32_t side, bool shuffled, rule *value_at);
/* Changes the arrays alone. */
void grid_fill(const struct grid *grid, rule *value_at);
rsbg_status grid_import(struct grid *grid, unsigned flags, rsbg_error *error);
void grid_destroy(struct grid *grid);

/* The largest error of a product, each over the sizes of its row's terms. */
double error_of(rsbg_plan *plan, const struct grid *grid);
void assert_right(rsbg_plan *plan, const struct grid *grid);
/* Hands the arrays' values to the matrix and the plan. */
void update(rsbg_plan *plan, const struct grid *grid);

#endif
