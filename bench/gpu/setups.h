/* What it takes to make and update the plan of a race's matrix, through the public interface. */
#ifndef BENCH_GPU_SETUPS_H
#define BENCH_GPU_SETUPS_H

#include "race.h"

/* Seconds by the host's clock, each the median of a few. */
struct setups {
    double from_device, from_host; /* CSR arrays */
    double copy;                   /* of those from the host's pageable memory, by the runtime */
    double update;                 /* from an array on the device */
    double peer;                   /* of the vendor's fastest variant, from the device */
};

/* Checks each plan against the race's workload. */
struct setups setups_time(const struct race *race, const rsbg_profile *profile,
                          const rsbg_options *options);

#endif
