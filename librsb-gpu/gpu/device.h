/* GPUs as devices. */
#ifndef RSBG_GPU_DEVICE_H
#define RSBG_GPU_DEVICE_H

#include "method/syllabus.h"

extern const struct device_methods gpu_device;

#endif
