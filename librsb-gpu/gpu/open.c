/* Finding the GPUs behind the modules. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/record.h"
#include "gpu/gpu.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char *const vendors[] = {"hip", "cuda"};

static rsbg_status load_module(const struct gpu_module **out, int *devices, const char *vendor,
                               rsbg_error *error)
{
    TRY(module_load((const void **)out, vendor, "rsbg_gpu_module", GPU_MODULE_VERSION, error));
    return (*out)->count(devices, error);
}

static rsbg_status open_gpu(struct gpu *gpu, const char *vendor, long number, rsbg_error *error)
{
    int devices, previous;
    TRY(load_module(&gpu->module, &devices, vendor, error));
    if (number >= devices)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "there is no %s:%ld; the last is %s:%d", vendor,
                    number, vendor, devices - 1);
    gpu->number = (int)number;
    TRY(gpu_enter(gpu, &previous, error));
    return gpu_leave(gpu, previous, gpu->module->describe(gpu->number, &gpu->properties, error));
}

static rsbg_status open_any(struct gpu *gpu, const char **vendor, rsbg_error *error)
{
    rsbg_error reasons[COUNT_OF(vendors)];
    for (int i = 0; i < COUNT_OF(vendors); i++) {
        *vendor = vendors[i];
        if (open_gpu(gpu, *vendor, 0, &reasons[i]) == RSBG_OK)
            return RSBG_OK;
    }
    return FAIL(error, RSBG_ERROR_UNAVAILABLE, "no GPU is available: %s; %s", reasons[0].message,
                reasons[1].message);
}

static rsbg_status open_named(struct gpu *gpu, const char **vendor, const char *name,
                              rsbg_error *error)
{
    if (strcmp(name, "gpu") == 0)
        return open_any(gpu, vendor, error);
    for (int i = 0; i < COUNT_OF(vendors); i++) {
        size_t length = strlen(*vendor = vendors[i]);
        if (strncmp(name, *vendor, length) != 0)
            continue;
        char *end = (char *)name + length;
        long number = *end == ':' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : 0;
        if (!*end)
            return open_gpu(gpu, *vendor, number, error);
    }
    return FAIL(error, RSBG_ERROR_ARGUMENT, "'%s' names no GPU: use gpu, hip:N or cuda:N", name);
}

rsbg_status gpu_open_owner(struct gpu *gpu, char name[NAME_SIZE], const void *address,
                           rsbg_error *error)
{
    rsbg_error reasons[COUNT_OF(vendors)];
    bool any = false;
    for (int i = 0, devices, number; i < COUNT_OF(vendors); i++) {
        if (load_module(&gpu->module, &devices, vendors[i], &reasons[i]) != RSBG_OK)
            continue;
        any = true;
        if (gpu->module->locate(address, &number)) {
            snprintf(name, NAME_SIZE, "%s:%d", vendors[i], number);
            return open_gpu(gpu, vendors[i], number, error);
        }
    }
    return any ? FAIL(error, RSBG_ERROR_ARGUMENT, "the arrays are not in a GPU's memory")
               : FAIL(error, RSBG_ERROR_UNAVAILABLE, "no GPU is available: %s; %s",
                      reasons[0].message, reasons[1].message);
}

static struct identity identify(const struct gpu_properties *properties, const char *vendor)
{
    const int64_t sizes[] = {properties->multiprocessors, properties->cache, properties->wavefront};
    struct identity identity = {.kernel_version = GPU_KERNEL_VERSION};
    snprintf(identity.kind, sizeof identity.kind, "%s", vendor);
    memcpy(identity.model, properties->model, sizeof identity.model);
    memcpy(identity.software, properties->software, sizeof identity.software);
    identity.fingerprint = XXH3_64bits_withSeed(identity.model, strlen(identity.model),
                                                XXH3_64bits(sizes, sizeof sizes));
    return identity;
}

rsbg_status gpu_open(struct device *device, const char *name, const rsbg_options *options,
                     rsbg_error *error)
{
    struct gpu gpu;
    const char *vendor;
    *device = (struct device){device->methods, .threads = machine_threads(options)};
    TRY(open_named(&gpu, &vendor, name, error));
    if (!(device->gpu = allocate(1, sizeof gpu)))
        return OUT_OF_MEMORY(error, "a device");
    *device->gpu = gpu;
    snprintf(device->name, sizeof device->name, "%s:%d", vendor, gpu.number);
    device->identity = identify(&gpu.properties, vendor);
    device->memory = gpu.properties.memory;
    return RSBG_OK;
}

void gpu_close(struct device *device)
{
    free(device->gpu);
    device->gpu = NULL;
}

static rsbg_record *add_device(rsbg_record *list, const char *name, const char *vendor,
                               const rsbg_error *failure)
{
    rsbg_record *map = record_add_map(list, NULL);
    record_add_text(map, "name", name);
    record_add_text(map, "kind", vendor);
    record_add_boolean(map, "available", !failure);
    if (failure)
        record_add_text(map, "reason", failure->message);
    return map;
}

static void describe_gpu(rsbg_record *list, const char *vendor, int number)
{
    struct gpu gpu;
    rsbg_error error;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s:%d", vendor, number);
    if (open_gpu(&gpu, vendor, number, &error) != RSBG_OK) {
        add_device(list, name, vendor, &error);
        return;
    }
    rsbg_record *map = add_device(list, name, vendor, NULL);
    record_add_text(map, "model", gpu.properties.model);
    record_add_text(map, "software", gpu.properties.software);
    record_add_text(map, "architecture", gpu.properties.architecture);
    record_add_text(map, "target", gpu.properties.target);
    record_add_integer(map, "memory", gpu.properties.memory);
    record_add_integer(map, "cache", gpu.properties.cache);
    record_add_integer(map, "multiprocessors", gpu.properties.multiprocessors);
    record_add_integer(map, "wavefront", gpu.properties.wavefront);
    record_add_boolean(map, "own_kernels", gpu.properties.own_kernels);
}

rsbg_status gpu_describe(rsbg_record *list, __attribute__((unused)) rsbg_error *failure)
{
    for (int i = 0; i < COUNT_OF(vendors); i++) {
        const struct gpu_module *module;
        rsbg_error error;
        int devices = 0;
        if (load_module(&module, &devices, vendors[i], &error) != RSBG_OK)
            add_device(list, vendors[i], vendors[i], &error);
        for (int number = 0; number < devices; number++)
            describe_gpu(list, vendors[i], number);
    }
    return RSBG_OK;
}
