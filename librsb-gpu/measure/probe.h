/* The machine itself: how fast it reads, and what it costs to bring its threads together. */
#ifndef RSBG_MEASURE_PROBE_H
#define RSBG_MEASURE_PROBE_H

#include "measure/timing.h"
#include "model/calibration.h"

/* Memory that is there only to be read, a share by each thread. */
struct ballast {
    const struct kernels *kernels;
    char *array; /* the caller's to free */
    int64_t share;
    int threads;
};

rsbg_status ballast_create(struct ballast *ballast, const struct device *device, int64_t bytes,
                           rsbg_error *error);

/* As measure_work for work that has run once, but before each call the ballast pushes its data out
 * of the caches. A small matrix, which is quickly built, then runs as a large one does. */
rsbg_status measure_cold_work(struct timing *timing, timed_work *work, void *context,
                              const struct ballast *ballast, int trials, rsbg_error *error);

/* Over a working set of `bytes`, which the threads share out. */
rsbg_status probe_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                            struct protocol protocol, rsbg_error *error);

/* The seconds that a job takes beyond its work, with this many barriers between its steps. */
rsbg_status probe_team(double *seconds, int threads, int barriers, struct protocol protocol,
                       rsbg_error *error);

#endif
