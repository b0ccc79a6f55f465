#include "gpu/probe.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "gpu/channel.h"

#include <stdlib.h>

enum { READ_BYTES = 16, READS_PER_THREAD = 8 };

struct probe {
    enum gpu_probe what;
    struct channel channel;
    struct host_items host;
    void *memory;
    const void *kernel;
};

static rsbg_status queue_once(struct probe *probe, rsbg_error *error)
{
    struct channel *channel = &probe->channel;
    if (probe->what == PROBE_UPLOAD)
        return channel_upload(channel, probe->memory, probe->host, error);
    if (probe->what == PROBE_DOWNLOAD)
        return channel_download(channel, probe->host, probe->memory, error);
    struct launch call = {
        .x.base = probe->memory, .y.base = probe->memory, .count = probe->host.count / READ_BYTES};
    const struct grid grid = {1 + call.count / READS_PER_THREAD / BLOCK_THREADS, BLOCK_THREADS, 0};
    return channel->gpu.module->launch(probe->kernel, grid, &call, channel->stream, error);
}

static rsbg_status time_entered(struct probe *probe, int64_t calls, double *seconds,
                                rsbg_error *error)
{
    TRY(queue_once(probe, error));
    TRY(channel_start_clock(&probe->channel, probe->what == PROBE_READ ? calls : 0, error));
    for (int64_t call = 0; call < calls; call++)
        TRY(queue_once(probe, error));
    return channel_stop_clock(&probe->channel, seconds, error);
}

static rsbg_status time_probe(void *context, int64_t calls, double *seconds, rsbg_error *error)
{
    struct probe *probe = context;
    int previous;
    TRY(gpu_enter(&probe->channel.gpu, &previous, error));
    return gpu_leave(&probe->channel.gpu, previous, time_entered(probe, calls, seconds, error));
}

static void close_probe(void *context)
{
    struct probe *probe = context;
    gpu_release(&probe->channel.gpu, RESOURCE_MEMORY, probe->memory);
    channel_close(&probe->channel);
    free(probe->host.base);
    free(probe);
}

static rsbg_status prepare(struct probe *probe, const struct device *device, rsbg_error *error)
{
    const struct gpu_module *module = device->gpu->module;
    const int64_t bytes = probe->host.count + READ_BYTES;
    TRY(channel_open(&probe->channel, device->gpu, bytes, device->threads, error));
    TRY(module->acquire(RESOURCE_MEMORY, &probe->memory, bytes, error));
    TRY(module->clear(probe->memory, bytes, probe->channel.stream, error));
    if (probe->what == PROBE_READ && !device->gpu->properties.own_kernels)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "our kernels were not built for this GPU");
    if (probe->what == PROBE_READ)
        return module->load(&probe->kernel, (struct kernel_key){.which = KERNEL_READ}, 0, error);
    probe->host.base = allocate_zeroed(bytes, 1);
    return probe->host.base ? RSBG_OK : OUT_OF_MEMORY(error, "timing transfers");
}

rsbg_status gpu_probe_open(struct reader *out, const struct device *device, enum gpu_probe what,
                           int64_t bytes, rsbg_error *error)
{
    int previous;
    TRY(gpu_enter(device->gpu, &previous, error));
    struct probe *probe = allocate(1, sizeof *probe);
    if (!probe)
        return gpu_leave(device->gpu, previous, OUT_OF_MEMORY(error, "timing a GPU"));
    *probe = (struct probe){what, .host = {.size = 1, .count = bytes}};
    rsbg_status status = prepare(probe, device, error);
    if (status == RSBG_OK)
        *out = (struct reader){time_probe, NULL, close_probe, probe, bytes};
    else
        close_probe(probe);
    return gpu_leave(device->gpu, previous, status);
}
