/* One GPU behind its module. Modules are never unloaded, so copies of this stay good. */
#ifndef RSBG_GPU_GPU_H
#define RSBG_GPU_GPU_H

#include "gpu/module.h"
#include "method/device.h"

struct gpu {
    const struct gpu_module *module;
    int number;
    struct gpu_properties properties;
};

/* The methods of these names. */
rsbg_status gpu_open(struct device *device, const char *name, const rsbg_options *options,
                     rsbg_error *error);
void gpu_close(struct device *device);
rsbg_status gpu_describe(rsbg_record *list, rsbg_error *failure);

/* The GPU that has this address, and its name. */
rsbg_status gpu_open_owner(struct gpu *gpu, char name[NAME_SIZE], const void *address,
                           rsbg_error *error);

/* Work with a GPU is bracketed by these two, which leave the caller's current GPU as it was. */
static inline rsbg_status gpu_enter(const struct gpu *gpu, int *previous, rsbg_error *error)
{
    return gpu->module->enter(gpu->number, previous, error);
}

/* Passes `status` through. */
static inline rsbg_status gpu_leave(const struct gpu *gpu, int previous, rsbg_status status)
{
    if (previous != gpu->number)
        gpu->module->leave(previous);
    return status;
}

static inline bool gpu_takes_atomics(const struct gpu *gpu, const void *address)
{
    return !gpu->module->takes_atomics || gpu->module->takes_atomics(address);
}

/* With any GPU current. Accepts NULL. */
static inline void gpu_release(const struct gpu *gpu, enum resource kind, void *resource)
{
    int previous;
    if (!resource || gpu_enter(gpu, &previous, NULL) != RSBG_OK)
        return;
    gpu->module->release(kind, resource);
    gpu_leave(gpu, previous, RSBG_OK);
}

#endif
