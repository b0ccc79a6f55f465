/* NVIDIA's GPUs: which is current, and what it can run.
 *
 * The runtime opens a context, of some hundred megabytes, on any GPU that it is told to go back to
 * or that is current when it is asked about an address. For a caller who never chose one that is
 * GPU 0. The driver does both without, so this file goes to it. */
#include "base/error.h"
#include "gpu/module/vendor.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#ifndef DRIVER_LIBRARY
#define DRIVER_LIBRARY "libcuda.so.1"
#endif

#define DRIVER_FUNCTIONS(EACH)                                                                     \
    EACH(cuDeviceGet)                                                                              \
    EACH(cuDevicePrimaryCtxRetain)                                                                 \
    EACH(cuDevicePrimaryCtxRelease)                                                                \
    EACH(cuCtxPushCurrent)                                                                         \
    EACH(cuCtxPopCurrent)                                                                          \
    EACH(cuPointerGetAttributes)
#define QUOTED(name) #name /* with the version that cuda.h adds to it */
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) *(void **)&functions.name = dlsym(library, QUOTED(name));

static struct driver {
    DRIVER_FUNCTIONS(DECLARE)
} functions;

static void find_functions(void)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    DRIVER_FUNCTIONS(FIND)
}

/* Only once the runtime has counted a GPU, and so has started the driver. */
static const struct driver *driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return &functions;
}

/* The runtime's own hold on the context keeps it alive after ours. */
static rsbg_status push_context(int number, rsbg_error *error)
{
    CUdevice device;
    CUcontext context;
    TRY(runtime_check(cudaInitDevice(number, 0, 0), "selecting a GPU", error));
    CUresult code = driver()->cuDeviceGet(&device, number);
    if (code == CUDA_SUCCESS)
        code = driver()->cuDevicePrimaryCtxRetain(&context, device);
    if (code == CUDA_SUCCESS) {
        code = driver()->cuCtxPushCurrent(context);
        driver()->cuDevicePrimaryCtxRelease(device);
    }
    return code == CUDA_SUCCESS
               ? RSBG_OK
               : FAIL(error, RSBG_ERROR_DEVICE,
                      "CUDA's driver failed while selecting a GPU: code %d", (int)code);
}

rsbg_status enter_device(int device, int *previous, rsbg_error *error)
{
    TRY(runtime_check(cudaGetDevice(previous), "asking for the current GPU", error));
    return *previous == device ? RSBG_OK : push_context(device, error);
}

void leave_device(__attribute__((unused)) int previous)
{
    CUcontext context;
    driver()->cuCtxPopCurrent(&context);
}

/* An address that the driver does not know has no type of memory. */
bool locate(const void *address, int *device)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    void *answers[] = {&type, device};
    return driver()->cuPointerGetAttributes(2, asked, answers, (uintptr_t)address) ==
               CUDA_SUCCESS &&
           type;
}

/* The driver compiles our kernels for any architecture later than the first that was built. */
void describe_architecture(struct gpu_properties *out, const device_properties *device)
{
    snprintf(out->architecture, sizeof out->architecture, "sm_%d%d", device->major, device->minor);
    snprintf(out->target, sizeof out->target, "%d%d", device->major, device->minor);
    out->own_kernels = 10 * device->major + device->minor >= OLDEST_ARCHITECTURE;
    out->shared_memory = (int64_t)device->sharedMemPerBlockOptin;
}
