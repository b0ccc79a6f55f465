/* Fitting a device's curves together, so that each sample informs those of like kernels. */
#ifndef RSBG_MODEL_POOL_H
#define RSBG_MODEL_POOL_H

#include "model/calibration.h"

/* The MFLOPS that a count of a kernel's cycles and bytes gives at this width; 0 if the device has
 * no count for it or for that width. Out of cache it may go by the calibration's curves in cache.
 */
typedef double counted_rate(const struct calibration *calibration, const struct curve_key *key,
                            double width);

/* Fits every curve to those of its samples that have a count. One that has none such, or any if
 * there is no `count`, stands alone with all of its own. */
rsbg_status calibration_fit(struct calibration *calibration, counted_rate *count,
                            rsbg_error *error);

/* Whether each type that has curves has had them fitted together. */
bool calibration_is_pooled(const struct calibration *calibration);

/* How many times longer than counted the typical kernel took; 1 if none was timed. */
double calibration_pace(const struct calibration *calibration, rsbg_type type, enum regime regime);

#endif
