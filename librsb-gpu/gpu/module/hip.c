/* AMD's GPUs: which is current, what it can run, and what its memory allows. */
#include "base/error.h"
#include "gpu/module/vendor.h"

#include <stdio.h>
#include <string.h>

rsbg_status enter_device(int device, int *previous, rsbg_error *error)
{
    TRY(runtime_check(hipGetDevice(previous), "asking for the current GPU", error));
    return *previous == device ? RSBG_OK
                               : runtime_check(hipSetDevice(device), "selecting a GPU", error);
}

void leave_device(int previous)
{
    runtime_check(hipSetDevice(previous), "", NULL);
}

bool locate(const void *address, int *device)
{
    hipPointerAttribute_t attributes;
    if (runtime_check(hipPointerGetAttributes(&attributes, address), "", NULL) != RSBG_OK)
        return false;
    *device = attributes.device;
    return attributes.devicePointer;
}

/* hipMalloc gives coarse-grained memory; managed and pinned memory are mostly fine-grained. */
bool takes_atomics(const void *address)
{
    uint32_t mode = hipMemRangeCoherencyModeFineGrain;
    const hipError_t code =
        hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, address, 1);
    return runtime_check(code, "", NULL) == RSBG_OK && mode == hipMemRangeCoherencyModeCoarseGrain;
}

static bool has_part(const char *name, const char *part, size_t length)
{
    for (size_t own; *name; name += own + (name[own] == ':'))
        if ((own = strcspn(name, ":")) == length && strncmp(name, part, length) == 0)
            return true;
    return false;
}

/* A name such as gfx90a:sramecc+:xnack- has a processor and features. Code for a target runs where
 * all of the target's parts are found: a feature that it leaves out may be on or off. */
static bool runs_any(const char *name, const char *targets)
{
    bool fits = true;
    for (size_t length; *targets; targets += length + (targets[length] != '\0')) {
        length = strcspn(targets, ": ");
        fits = fits && has_part(name, targets, length);
        if (targets[length] != ':' && fits)
            return true;
        fits = fits || targets[length] != ':';
    }
    return false;
}

void describe_architecture(struct gpu_properties *out, const device_properties *device)
{
    const char *name = device->gcnArchName;
    snprintf(out->architecture, sizeof out->architecture, "%.*s", (int)strcspn(name, ":"), name);
    snprintf(out->target, sizeof out->target, "%.*s", NAME_SIZE - 1, name);
    out->own_kernels = runs_any(name, ARCHITECTURES);
    out->shared_memory = (int64_t)device->sharedMemPerBlock;
}
