/* A GPU itself: how fast it reads, starts a kernel, and exchanges vectors with the host. */
#ifndef RSBG_GPU_PROBE_H
#define RSBG_GPU_PROBE_H

#include "method/syllabus.h"

enum gpu_probe {
    PROBE_READ, /* by one of our kernels; with no bytes, this is the cost of a launch */
    PROBE_UPLOAD,
    PROBE_DOWNLOAD /* both as a product on host vectors does them */
};

/* Its work `by_all` is one such operation, timed by the device's clock. */
rsbg_status gpu_probe_open(struct reader *out, const struct device *device, enum gpu_probe what,
                           int64_t bytes, rsbg_error *error);

#endif
