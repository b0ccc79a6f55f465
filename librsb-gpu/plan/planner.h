/* What ranking, tuning and training ask of a kind of device. */
#ifndef RSBG_PLAN_PLANNER_H
#define RSBG_PLAN_PLANNER_H

#include "backend/engine.h"
#include "model/calibration.h"
#include "model/candidate.h"

struct problem {
    const rsbg_matrix *matrix;
    const rsbg_options *options;
    const struct device *device;
    const struct calibration *calibration; /* NULL: the built-in model */
};

struct trainer;

struct planner {
    /* Appends the variants in any order, the one named by the option `variant` among them if it
     * exists. The option `threads` is obeyed here; the caller applies the other pins. */
    rsbg_status (*predict)(const struct problem *problem, struct candidates *candidates,
                           rsbg_error *error);
    /* Needs only `name` and `threads` of the candidate. */
    rsbg_status (*build)(const struct problem *problem, const struct candidate *candidate,
                         struct engine **out, rsbg_error *error);
    rsbg_status (*train)(struct trainer *trainer, rsbg_error *error);
};

extern const struct planner cpu_planner, gpu_planner;

#endif
