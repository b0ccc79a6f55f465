/* The module's table, over either vendor's runtime. */
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/module/vendor.h"

#include <stdio.h>

rsbg_status runtime_check(GPU(Error_t) code, const char *doing, rsbg_error *error)
{
    if (code == GPU(Success))
        return RSBG_OK;
    (void)GPU(GetLastError)(); /* or the caller's next check would find our failure */
    if (code == GPU(ErrorMemoryAllocation))
        return FAIL(error, RSBG_ERROR_MEMORY, "out of GPU memory while %s", doing);
    return FAIL(error, RSBG_ERROR_DEVICE, VENDOR_RUNTIME " failed while %s: %s", doing,
                GPU(GetErrorString)(code));
}

static rsbg_status count(int *devices, rsbg_error *error)
{
    *devices = 0;
    GPU(Error_t) code = GPU(GetDeviceCount)(devices);
    if (code == GPU(Success) && *devices > 0)
        return RSBG_OK;
    (void)GPU(GetLastError)();
    return FAIL(error, RSBG_ERROR_UNAVAILABLE, VENDOR_RUNTIME " finds no GPU (%s)",
                GPU(GetErrorString)(code == GPU(Success) ? GPU(ErrorNoDevice) : code));
}

static rsbg_status describe(int number, struct gpu_properties *out, rsbg_error *error)
{
    device_properties device;
    int driver, runtime;
    TRY(runtime_check(GPU(GetDeviceProperties)(&device, number), "describing a GPU", error));
    TRY(runtime_check(GPU(DriverGetVersion)(&driver), "asking for its version", error));
    TRY(runtime_check(GPU(RuntimeGetVersion)(&runtime), "asking for its version", error));
    *out = (struct gpu_properties){.memory = (int64_t)device.totalGlobalMem,
                                   .cache = device.l2CacheSize,
                                   .multiprocessors = device.multiProcessorCount,
                                   .wavefront = device.warpSize,
                                   .extras = vendor_library.extras};
    describe_architecture(out, &device);
    snprintf(out->model, sizeof out->model, "%.*s", DESCRIPTION_SIZE - 1,
             device.name[0] ? device.name : out->architecture);
    snprintf(out->software, sizeof out->software,
             "driver %d, " VENDOR_RUNTIME " %d, " VENDOR_LIBRARY " %d", driver, runtime,
             vendor_library.version());
    return RSBG_OK;
}

static GPU(Error_t) create(enum resource kind, void **out, size_t bytes)
{
    switch (kind) {
    case RESOURCE_MEMORY:
        return GPU(Malloc)(out, bytes);
    case RESOURCE_PINNED:
        return allocate_pinned(out, bytes);
    case RESOURCE_STREAM:
        return GPU(StreamCreate)((GPU(Stream_t) *)out);
    default:
        return GPU(EventCreate)((GPU(Event_t) *)out);
    }
}

static rsbg_status acquire(enum resource kind, void **out, int64_t bytes, rsbg_error *error)
{
    char doing[64] = "creating a stream or an event";
    GPU(Error_t) code = create(kind, out, bytes ? (size_t)bytes : 1);
    if (code != GPU(Success))
        *out = NULL;
    if (kind == RESOURCE_MEMORY || kind == RESOURCE_PINNED)
        snprintf(doing, sizeof doing, "%s %lld bytes",
                 kind == RESOURCE_MEMORY ? "allocating" : "pinning", (long long)bytes);
    return runtime_check(code, doing, error);
}

static void release(enum resource kind, void *resource)
{
    if (!resource)
        return;
    if (kind == RESOURCE_MEMORY)
        (void)GPU(Free)(resource);
    else if (kind == RESOURCE_PINNED)
        (void)free_pinned(resource);
    else if (kind == RESOURCE_STREAM)
        (void)GPU(StreamDestroy)(resource);
    else
        (void)GPU(EventDestroy)(resource);
}

rsbg_status provide_array(void **array, int64_t count, size_t size, rsbg_error *error)
{
    return *array ? RSBG_OK : acquire(RESOURCE_MEMORY, array, count * (int64_t)size, error);
}

rsbg_status provide_values(struct library_matrix *a, int64_t blocks, void *stream,
                           rsbg_error *error)
{
    if ((a->stored = blocks * a->r * a->c) > INT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "%lld stored values are too many for the vendor's 32-bit indices",
                    (long long)a->stored);
    TRY(provide_array(&a->columns, blocks, sizeof(int32_t), error));
    TRY(provide_array(&a->values, a->stored, type_size(a->type), error));
    return runtime_check(
        GPU(MemsetAsync)(a->values, 0, (size_t)a->stored * type_size(a->type), stream), "clearing",
        error);
}

static rsbg_status copy(void *to, const void *from, int64_t bytes, bool to_device, void *stream,
                        rsbg_error *error)
{
    return runtime_check(
        GPU(MemcpyAsync)(to, from, (size_t)bytes,
                         to_device ? GPU(MemcpyHostToDevice) : GPU(MemcpyDeviceToHost), stream),
        "copying", error);
}

static rsbg_status clear(void *memory, int64_t bytes, void *stream, rsbg_error *error)
{
    return runtime_check(GPU(MemsetAsync)(memory, 0, (size_t)bytes, stream), "clearing", error);
}

static rsbg_status record(void *event, void *stream, rsbg_error *error)
{
    return runtime_check(GPU(EventRecord)(event, stream), "recording an event", error);
}

static rsbg_status launch(const void *kernel, struct grid grid, void *argument, void *stream,
                          rsbg_error *error)
{
    void *arguments[] = {argument};
    dim3 blocks = {(unsigned)grid.blocks, 1, 1}, threads = {(unsigned)grid.threads, 1, 1};
    return runtime_check(
        GPU(LaunchKernel)(kernel, blocks, threads, arguments, (size_t)grid.shared_bytes, stream),
        "launching a kernel", error);
}

static rsbg_status wait_for(void *event, rsbg_error *error)
{
    return runtime_check(event ? GPU(EventSynchronize)(event) : GPU(DeviceSynchronize)(),
                         "waiting for the GPU", error);
}

static rsbg_status finish(void *stream, rsbg_error *error)
{
    return runtime_check(GPU(StreamSynchronize)(stream), "waiting for the GPU", error);
}

static rsbg_status elapsed(void *start, void *stop, double *seconds, rsbg_error *error)
{
    float milliseconds;
    TRY(runtime_check(GPU(EventElapsedTime)(&milliseconds, start, stop), "timing", error));
    *seconds = 1e-3 * milliseconds;
    return RSBG_OK;
}

static rsbg_status load(const void **kernel, struct kernel_key key, int64_t shared_bytes,
                        rsbg_error *error)
{
    struct GPU(FuncAttributes) attributes;
    *kernel = kernel_address(key);
    TRY(runtime_check(GPU(FuncGetAttributes)(&attributes, *kernel), "loading a kernel", error));
    if (shared_bytes <= attributes.maxDynamicSharedSizeBytes)
        return RSBG_OK;
    return runtime_check(GPU(FuncSetAttribute)(*kernel,
                                               GPU(FuncAttributeMaxDynamicSharedMemorySize),
                                               (int)shared_bytes),
                         "reserving shared memory", error);
}

RSBG_API const struct gpu_module rsbg_gpu_module = {.version = GPU_MODULE_VERSION,
                                                    .count = count,
                                                    .describe = describe,
                                                    .enter = enter_device,
                                                    .leave = leave_device,
                                                    .locate = locate,
                                                    .takes_atomics = TAKES_ATOMICS,
                                                    .acquire = acquire,
                                                    .release = release,
                                                    .copy = copy,
                                                    .clear = clear,
                                                    .record = record,
                                                    .launch = launch,
                                                    .wait = wait_for,
                                                    .finish = finish,
                                                    .elapsed = elapsed,
                                                    .load = load,
                                                    .stage_address = stage_address,
                                                    .library = &vendor_library};
