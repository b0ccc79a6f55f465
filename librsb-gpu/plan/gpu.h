/* The parts of a GPU's planner. */
#ifndef RSBG_PLAN_GPU_H
#define RSBG_PLAN_GPU_H

#include "backend/gpu/gpu.h"
#include "model/gpu_forecast.h"
#include "plan/trainer.h"

struct gpu_forecasts {
    struct gpu_forecast items[MAX_GPU_VARIANTS];
    int count;
};

/* Of the variants that the matrix has on the device; the caller frees them. */
rsbg_status gpu_forecast_all(struct gpu_forecasts **out, const struct problem *problem,
                             rsbg_error *error);

rsbg_status gpu_train(struct trainer *trainer, rsbg_error *error);

/* The last stage of training: fits the weights of the model's terms to irregular matrices. */
rsbg_status gpu_calibrate(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error);

/* The size of a sample that the cache holds well, or not at all. */
int64_t gpu_sample_bytes(const struct device *device, enum regime regime);

#endif
