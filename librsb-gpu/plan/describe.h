/* Rankings as records. */
#ifndef RSBG_PLAN_DESCRIBE_H
#define RSBG_PLAN_DESCRIBE_H

#include "plan/ranking.h"
#include "store/cache.h"

/* With the advice; the rival is the other kind of device, and may have no candidates. */
void describe_prediction(rsbg_record *map, const struct ranking *ranking,
                         const struct ranking *rival);

/* The parts, which have the same keys for figures that are predicted and for those that are
 * measured. */
void describe_problem(rsbg_record *map, const struct ranking *ranking);
void describe_variant(rsbg_record *map, const struct candidate *candidate);
void describe_speed(rsbg_record *map, const struct ranking *ranking, const struct traffic *traffic,
                    const struct measurement *figures, double csr_seconds);
void describe_bandwidth(rsbg_record *map, const struct traffic *traffic, double seconds,
                        const struct calibration *calibration);

#endif
