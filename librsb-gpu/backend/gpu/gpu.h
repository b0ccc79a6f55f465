/* One GPU behind its module. Modules are never unloaded, so copies of this stay good. */
#ifndef RSBG_BACKEND_GPU_GPU_H
#define RSBG_BACKEND_GPU_GPU_H

#include "backend/device.h"
#include "backend/gpu/module.h"

struct gpu {
    const struct gpu_module *module;
    int number;
    struct gpu_properties properties;
};

/* Work with a GPU is bracketed by these two, which leave the caller's current GPU as it was. */
static inline rsbg_status gpu_enter(const struct gpu *gpu, int *previous, rsbg_error *error)
{
    return gpu->module->select(gpu->number, previous, error);
}

/* Passes `status` through. */
static inline rsbg_status gpu_leave(const struct gpu *gpu, int previous, rsbg_status status)
{
    if (previous != gpu->number)
        gpu->module->select(previous, &previous, NULL);
    return status;
}

#endif
