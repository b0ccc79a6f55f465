/* Engines on the CPU. */
#ifndef RSBG_CPU_ENGINE_H
#define RSBG_CPU_ENGINE_H

#include "method/device.h"

rsbg_status cpu_build(struct engine **out, const struct problem *problem, struct variant variant,
                      double fill, rsbg_error *error);

#endif
