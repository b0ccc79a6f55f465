/* How fast the threads of one process read, given the others on the machine. */
#ifndef RSBG_CPU_MODEL_BANDWIDTH_H
#define RSBG_CPU_MODEL_BANDWIDTH_H

#include "method/device.h"

/* Bytes per second. */
struct bandwidths {
    double far;          /* over the working set */
    double near;         /* over one that fits the second-level caches */
    double memory_share; /* 0 in cache, 1 out of it */
};

/* `calibration` is NULL for the built-in model. */
struct bandwidths bandwidths_for(const struct calibration *calibration, const struct device *device,
                                 double working_set, int threads);

#endif
