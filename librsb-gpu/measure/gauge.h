/* Whether the cores are ours, and at full speed, just now. Another process may hold one of them, or
 * a stranger on a core's other hardware thread may slow it by a third. Either lasts longer than a
 * few trials, whose spread does not show it. So timings wait for a calm moment. */
#ifndef RSBG_MEASURE_GAUGE_H
#define RSBG_MEASURE_GAUGE_H

#include "model/calibration.h"

struct gauge {
    double calm[2];  /* the reading of calm cores, on one thread and on several */
    double patience; /* the share of the time since `start` that may go to waiting */
    double start, waited;
    double briskest, rested; /* the shortest time of a fixed number of cycles; waits for that */
    double visits, squares;  /* of the logarithm of the slowdown that each wait began with */
    double unsettled;        /* visits that ended with no calm */
};

/* It starts from the readings of `known`, which may be NULL. With no patience it is always calm. */
struct gauge gauge_create(const struct calibration *known, double patience);

/* The share by which the threads together are slower than they can be; 0 if it is calm. A reading
 * costs a tenth of a millisecond, and leaves the caches alone. */
double gauge_disturbance(struct gauge *gauge, int threads);

/* Returns when it is calm, or out of patience, or after a quarter of a second, with the
 * disturbance that remains. */
double gauge_await(struct gauge *gauge, int threads);

/* On some processors wide vectors lower the clock rate for milliseconds, and so slow whatever is
 * timed next. Waits for that to pass, within the same patience. */
void gauge_rest(struct gauge *gauge);

rsbg_status gauge_record(const struct gauge *gauge, struct calibration *calibration,
                         rsbg_error *error);

#endif
