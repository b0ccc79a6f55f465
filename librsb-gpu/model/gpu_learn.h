/* Learning the weights of a GPU's terms from products that were timed. */
#ifndef RSBG_MODEL_GPU_LEARN_H
#define RSBG_MODEL_GPU_LEARN_H

#include "model/gpu_forecast.h"

struct gpu_observation {
    struct gpu_forecast forecast;
    double seconds, build_seconds;
    int matrix; /* the same for all observations on one kind of matrix */
};

/* Sets the weights and the spreads of every kernel that was observed. Reorders the observations. */
rsbg_status gpu_learn_weights(struct calibration *calibration, rsbg_type type,
                              struct gpu_observation *observations, int64_t count,
                              rsbg_error *error);

#endif
