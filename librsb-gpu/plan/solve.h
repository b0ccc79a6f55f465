/* Predictions for triangular solves, which have no variants to choose from. */
#ifndef RSBG_PLAN_SOLVE_H
#define RSBG_PLAN_SOLVE_H

#include "plan/site.h"

/* For a square matrix, and the options `op`, `vectors` and `threads`. */
rsbg_status predict_solve(rsbg_record **out, const rsbg_matrix *matrix, bool upper,
                          const struct site *site, const rsbg_options *options, rsbg_error *error);

#endif
