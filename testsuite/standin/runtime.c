/* The HIP runtime, against its real header. Queued work happens at once, and a ledger notes what a
 * real one would have been asked. */
#include "base/clock.h"
#include "standin.h"

#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HOST = -1 };

struct allocation {
    struct allocation *next;
    char *memory;
    size_t bytes;
    int device;
};

struct ledger standin_ledger;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation *allocations;
static _Thread_local int current_device;

long standin_setting(const char *name, long otherwise)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : otherwise;
}

void *standin_allocate(size_t bytes, bool on_device)
{
    struct allocation *new = malloc(sizeof *new);
    char *memory = malloc(bytes);
    pthread_mutex_lock(&lock);
    if (++standin_ledger.allocations != standin_setting("STANDIN_FAIL_AT", 0) && new &&memory) {
        *new = (struct allocation){allocations, memset(memory, 0xff, bytes), bytes,
                                   on_device ? current_device : HOST};
        allocations = new;
        standin_ledger.alive++;
    } else {
        free(new);
        free(memory);
        memory = NULL;
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

void standin_free(void *memory)
{
    pthread_mutex_lock(&lock);
    struct allocation **link = &allocations;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    struct allocation *old = *link;
    if (!old)
        abort();
    *link = old->next;
    standin_ledger.alive--;
    pthread_mutex_unlock(&lock);
    free(old->memory);
    free(old);
}

static int owner_of(const void *memory, size_t bytes)
{
    int device = HOST;
    pthread_mutex_lock(&lock);
    for (const struct allocation *a = allocations; a && device == HOST; a = a->next)
        if ((uintptr_t)memory >= (uintptr_t)a->memory &&
            (uintptr_t)memory + bytes <= (uintptr_t)a->memory + a->bytes)
            device = a->device;
    pthread_mutex_unlock(&lock);
    return device;
}

bool standin_on_device(const void *memory, size_t bytes)
{
    return owner_of(memory, bytes) == current_device;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr)
{
    *attributes = (hipPointerAttribute_t){.device = owner_of(ptr, 1), .devicePointer = (void *)ptr};
    return attributes->device == HOST ? hipErrorInvalidValue : hipSuccess;
}

bool standin_is_fine_grained(const void *address)
{
    return (uintptr_t)address - (uintptr_t)standin_ledger.fine_grained <
           standin_ledger.fine_grained_bytes;
}

hipError_t hipMemRangeGetAttribute(void *data, size_t data_size, hipMemRangeAttribute attribute,
                                   const void *dev_ptr, size_t count)
{
    if (attribute != hipMemRangeAttributeCoherencyMode || data_size != sizeof(uint32_t) || !count)
        return hipErrorInvalidValue;
    *(uint32_t *)data = standin_is_fine_grained(dev_ptr) ? hipMemRangeCoherencyModeFineGrain
                                                         : hipMemRangeCoherencyModeCoarseGrain;
    return hipSuccess;
}

/* A stream belongs to the device that it was made on. */
void standin_queue(void *stream)
{
    if (stream && !standin_on_device(stream, 1))
        abort();
    standin_ledger.launches++;
    standin_ledger.stream_changes += stream != standin_ledger.last_stream;
    standin_ledger.last_stream = stream;
    standin_ledger.last_device = current_device;
}

static hipError_t acquire(void *out, size_t bytes, bool on_device)
{
    void *memory = standin_allocate(bytes, on_device);
    memcpy(out, &memory, sizeof memory);
    return memory ? hipSuccess : hipErrorOutOfMemory;
}

static hipError_t release(void *memory)
{
    standin_free(memory);
    return hipSuccess;
}

static hipError_t answer(int *out, long value)
{
    *out = (int)value;
    return hipSuccess;
}

static hipError_t wait_for_nothing(void)
{
    standin_ledger.waits++;
    return hipSuccess;
}

/* clang-format off */
hipError_t hipMalloc(void **ptr, size_t size) { return acquire(ptr, size, true); }
hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags) { return flags ? hipErrorInvalidValue : acquire(ptr, size, false); }
hipError_t hipStreamCreate(hipStream_t *stream) { return acquire(stream, 1, true); }
hipError_t hipEventCreate(hipEvent_t *event) { return acquire(event, sizeof(double), true); }
hipError_t hipFree(void *ptr) { return release(ptr); }
hipError_t hipHostFree(void *ptr) { return release(ptr); }
hipError_t hipStreamDestroy(hipStream_t stream) { return release(stream); }
hipError_t hipEventDestroy(hipEvent_t event) { return release(event); }
hipError_t hipGetDevice(int *deviceId) { return answer(deviceId, current_device); }
hipError_t hipDriverGetVersion(int *driverVersion) { return answer(driverVersion, 0); }
hipError_t hipRuntimeGetVersion(int *runtimeVersion) { return answer(runtimeVersion, 0); }
hipError_t hipDeviceSynchronize(void) { return wait_for_nothing(); }
hipError_t hipEventSynchronize(hipEvent_t event) { return event ? wait_for_nothing() : hipErrorInvalidHandle; }
hipError_t hipStreamSynchronize(hipStream_t stream) { return !stream || standin_on_device(stream, 1) ? wait_for_nothing() : hipErrorInvalidHandle; }
hipError_t hipGetLastError(void) { return hipSuccess; }
/* clang-format on */

const char *hipGetErrorString(hipError_t hipError)
{
    return hipError == hipErrorNotSupported ? "the stand-in has no clock" : "the stand-in refuses";
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = (int)standin_setting("STANDIN_DEVICES", 2);
    return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipSetDevice(int deviceId)
{
    if (deviceId < 0 || deviceId >= standin_setting("STANDIN_DEVICES", 2))
        return hipErrorInvalidDevice;
    current_device = deviceId;
    return hipSuccess;
}

/* Few multiprocessors and little shared memory, so that small matrices take the ways of large ones.
 */
hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    const char *architecture = getenv("STANDIN_ARCHITECTURE");
    *prop = (hipDeviceProp_t){.name = "Stand-in on the CPU, not a GPU",
                              .totalGlobalMem = 1 << 30,
                              .l2CacheSize = 16 << 10,
                              .sharedMemPerBlock = 512,
                              .multiProcessorCount = 1,
                              .pciDeviceID = deviceId,
                              .warpSize = (int)standin_setting("STANDIN_WAVEFRONT", 64)};
    snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s",
             architecture ? architecture : "standin:xnack-");
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    if (standin_on_device(dst, sizeBytes) != (kind == hipMemcpyHostToDevice) ||
        standin_on_device(src, sizeBytes) != (kind == hipMemcpyDeviceToHost))
        return hipErrorInvalidValue;
    standin_queue(stream);
    memcpy(dst, src, sizeBytes);
    return hipSuccess;
}

hipError_t hipMemsetAsync(void *dst, int value, size_t sizeBytes, hipStream_t stream)
{
    if (!standin_on_device(dst, sizeBytes))
        return hipErrorInvalidValue;
    standin_queue(stream);
    memset(dst, value, sizeBytes);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    standin_queue(stream);
    *(double *)event = clock_seconds();
    return hipSuccess;
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop)
{
    *ms = (float)(1e3 * (*(double *)stop - *(double *)start));
    return standin_setting("STANDIN_CLOCK", 0) ? hipSuccess : hipErrorNotSupported;
}

hipError_t hipFuncGetAttributes(struct hipFuncAttributes *attr, const void *func)
{
    *attr = (struct hipFuncAttributes){0};
    return func && !getenv("STANDIN_ARCHITECTURE") ? hipSuccess : hipErrorInvalidDeviceFunction;
}

hipError_t hipFuncSetAttribute(const void *func, hipFuncAttribute attr, int value)
{
    return func && attr == hipFuncAttributeMaxDynamicSharedMemorySize && value > 0
               ? hipSuccess
               : hipErrorInvalidValue;
}
