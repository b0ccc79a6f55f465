/* How fast a device reads. */
#ifndef RSBG_MEASURE_BANDWIDTH_H
#define RSBG_MEASURE_BANDWIDTH_H

#include "measure/timing.h"

/* Over a working set of about `bytes`, which the threads share out. */
rsbg_status measure_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                              struct protocol protocol, rsbg_error *error);

/* Once the caches that a CPU declares are nearly full, threads read no faster than so many single
 * ones. Where they do, a virtual machine's cores lie on several dies, until its host moves them. */
struct bandwidth bandwidth_to_rely_on(struct bandwidth point, const struct device *device);

#endif
