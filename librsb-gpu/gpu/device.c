#include "gpu/device.h"

#include "gpu/engine.h"
#include "gpu/gpu.h"
#include "gpu/model/forecast.h"
#include "gpu/syllabus.h"

/* Atomic additions are so slow that the transpose is stored whenever it is what products want. */
const struct device_methods gpu_device = {.open = gpu_open,
                                          .close = gpu_close,
                                          .describe = gpu_describe,
                                          .encodings = gpu_encodings,
                                          .weighed = TRANSFORM_REORDER | TRANSFORM_MIRROR,
                                          .implied = TRANSFORM_TRANSPOSE,
                                          .forecast = gpu_forecast,
                                          .build = gpu_build,
                                          .syllabus = &gpu_syllabus};
