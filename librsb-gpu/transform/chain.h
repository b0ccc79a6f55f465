/* Transforms one after another: from a problem to its variants' forecasts, and to an engine. */
#ifndef RSBG_TRANSFORM_CHAIN_H
#define RSBG_TRANSFORM_CHAIN_H

#include "transform/transform.h"

/* Appends the variants that the device offers, in any order. Where the option `variant` names one,
 * they are those without transforms, and those with that one's; for a frugal problem, that one. */
rsbg_status transforms_forecast(struct candidates *candidates, const struct problem *problem,
                                rsbg_error *error);

/* Whether the device has a baseline that takes no time to build, and the pins allow it. */
bool problem_may_stay_plain(struct appraisal *appraisal, const struct problem *problem);

/* Those that the device makes for this problem besides a variant's own. */
static inline unsigned transforms_implied(const struct problem *problem)
{
    return problem_view(problem).backward ? problem->device->methods->implied : 0;
}

/* `*out` is to be destroyed after a failure too. */
rsbg_status transforms_build(struct engine **out, struct workshop *workshop,
                             const struct view *view, unsigned transforms, rsbg_error *error);

void transforms_describe(rsbg_record *map, unsigned transforms);

#endif
