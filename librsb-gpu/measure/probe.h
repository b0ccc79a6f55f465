/* The machine itself: how fast it reads, and what it costs to bring its threads together. */
#ifndef RSBG_MEASURE_PROBE_H
#define RSBG_MEASURE_PROBE_H

#include "measure/timing.h"
#include "model/calibration.h"

/* Over a working set of `bytes`, which the threads share out. */
rsbg_status probe_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                            struct protocol protocol, rsbg_error *error);

/* The seconds of a parallel region that does nothing but meet at this many barriers. */
rsbg_status probe_team(double *seconds, int threads, int barriers, struct protocol protocol,
                       rsbg_error *error);

#endif
