/* A GPU itself: how fast it reads, starts a kernel, and exchanges vectors with the host. */
#ifndef RSBG_MEASURE_GPU_PROBE_H
#define RSBG_MEASURE_GPU_PROBE_H

#include "backend/device.h"
#include "measure/timing.h"

enum gpu_probe {
    PROBE_READ, /* by one of our kernels; with no bytes, this is the cost of a launch */
    PROBE_UPLOAD,
    PROBE_DOWNLOAD /* both as a product on host vectors does them */
};

/* The seconds of one such operation among many, by the device's clock. */
rsbg_status probe_gpu(double *seconds, const struct device *device, enum gpu_probe what,
                      int64_t bytes, struct protocol protocol, rsbg_error *error);

#endif
