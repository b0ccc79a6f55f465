/* Training and prediction for triangular solves, which have no variants to choose from. */
#ifndef RSBG_PLAN_SOLVE_H
#define RSBG_PLAN_SOLVE_H

#include "plan/trainer.h"

/* Adds samples to the trainer's calibration until `deadline`. */
rsbg_status train_solves(struct trainer *trainer, rsbg_type type, double deadline,
                         rsbg_error *error);

/* For a square matrix, and the options `op`, `vectors` and `threads`. */
rsbg_status predict_solve(rsbg_record **out, const rsbg_matrix *matrix, bool upper,
                          const rsbg_profile *profile, const rsbg_options *options,
                          rsbg_error *error);

#endif
