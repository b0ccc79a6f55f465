/* The time of a product on a GPU: its launches, its transfers, and a weighted sum of terms. */
#ifndef RSBG_GPU_MODEL_FORECAST_H
#define RSBG_GPU_MODEL_FORECAST_H

#include "method/device.h"

/* The method `forecast`. */
rsbg_status gpu_forecast(struct candidates *candidates, const struct problem *problem,
                         const struct view *view, struct variants variants,
                         const struct variant *pin, rsbg_error *error);

#endif
