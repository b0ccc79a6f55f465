/* The time of a product on a GPU: its launches, its transfers, and a weighted sum of terms. */
#ifndef RSBG_MODEL_GPU_FORECAST_H
#define RSBG_MODEL_GPU_FORECAST_H

#include "model/gpu_weights.h"

struct gpu_forecast {
    struct candidate candidate;
    struct gpu_variant variant;
    bool many;     /* it multiplies many vectors at once */
    double passes; /* over the matrix; the rest is for one of them */
    double launch_seconds;
    struct gpu_terms terms;
};

struct gpu_forecaster {
    const struct calibration *calibration; /* NULL: the built-in model */
    const rsbg_options *options;
    const struct device *device;
    const struct gpu_study *study;
    struct gpu_weights weights; /* zero at first; kept, as most variants share those of the last */
};

/* There are two `copies` of the matrix if the transpose is kept as well. */
struct gpu_forecast gpu_forecast(struct gpu_forecaster *forecaster, struct gpu_variant variant,
                                 int copies);

#endif
