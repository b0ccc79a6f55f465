/* A plan is the chosen variant's engine, and what it must remember of the choice. */
#ifndef RSBG_PLAN_PLAN_H
#define RSBG_PLAN_PLAN_H

#include "plan/rental.h"

struct rsbg_plan {
    struct engine *engine;
    int64_t entries;
    uint64_t pattern_hash; /* 0 while the engine keeps the pattern itself */
    bool by_places;        /* it is matrix_place_hash, and not matrix_hash */

    struct site site; /* borrows nothing: it has no calibration and no path */
    bool from_profile;
    rsbg_options options;
    struct candidate choice;
    double measured_seconds; /* 0 if it was not timed */
    /* What it falls back on; nameless if the pins allow none. */
    struct candidate uncoded; /* takes any values that have the declared symmetry */
    struct candidate general; /* takes any at all */
    double products, updates; /* since it was built */
    struct rental *rental;    /* while it may yet convert itself */
};

/* Builds the ranking's first or, if the values belie its codec, the best that has none. */
rsbg_status plan_build_best(struct engine **out, struct candidate *choice,
                            const struct ranking *ranking, rsbg_error *error);
/* Takes over the engine, even if it fails, and the ranking's device. `measured_seconds` may be 0.
 */
rsbg_status plan_create(rsbg_plan **out, struct ranking *ranking, const struct candidate *choice,
                        struct engine *engine, double measured_seconds, rsbg_error *error);
rsbg_status plan_multiply(rsbg_plan *plan, const struct product *product, rsbg_error *error);
rsbg_status plan_update(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error);
rsbg_status plan_describe(rsbg_record *map, const rsbg_plan *plan, rsbg_error *error);
void plan_destroy(rsbg_plan *plan);

#endif
