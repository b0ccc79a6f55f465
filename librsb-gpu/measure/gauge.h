/* Whether the cores are at full speed just now. On a shared machine, a stranger on a core's other
 * hardware thread slows it by a third or more for a second at a time, which neither the scheduler
 * nor the spread of a few trials shows. So timings wait for a calm moment. */
#ifndef RSBG_MEASURE_GAUGE_H
#define RSBG_MEASURE_GAUGE_H

#include "model/calibration.h"

struct gauge {
    double calm[2];  /* the fastest reading yet, on one thread and on several */
    double patience; /* the share of the time since `start` that may go to waiting */
    double start, waited;
    double visits, squares; /* of the logarithm of the slowdown that each wait began with */
    double unsettled;       /* visits that ended with no calm */
};

/* It starts from the readings of `known`, which may be NULL. With no patience it is always calm. */
struct gauge gauge_create(const struct calibration *known, double patience);

/* The share by which the slowest core is slower than it can be; 0 if it is calm. A reading costs a
 * tenth of a millisecond, and leaves the caches alone. */
double gauge_disturbance(struct gauge *gauge, int threads);

/* Returns when it is calm, or out of patience, or after a quarter of a second. */
void gauge_await(struct gauge *gauge, int threads);

rsbg_status gauge_record(const struct gauge *gauge, struct calibration *calibration,
                         rsbg_error *error);

#endif
