/* The CPU as a device. */
#ifndef RSBG_CPU_DEVICE_H
#define RSBG_CPU_DEVICE_H

#include "method/syllabus.h"

extern const struct device_methods cpu_device;

#endif
