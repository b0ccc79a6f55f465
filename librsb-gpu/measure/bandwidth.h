/* How fast a device reads. */
#ifndef RSBG_MEASURE_BANDWIDTH_H
#define RSBG_MEASURE_BANDWIDTH_H

#include "measure/timing.h"

/* Over a working set of about `bytes`, which the threads share out. */
rsbg_status measure_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                              struct protocol protocol, rsbg_error *error);

/* As measure_work for work that has run once, but before each call the reader pushes its data out
 * of the caches. A small matrix, which is quickly built, then runs as a large one does. */
rsbg_status measure_cold_work(struct timing *timing, timed_work *work, void *context,
                              const struct reader *evictor, int trials, rsbg_error *error);

#endif
