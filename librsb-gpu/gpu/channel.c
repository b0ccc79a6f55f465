#include "gpu/channel.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "machine/team.h"

#include <string.h>

enum { MOST_BUFFER_BYTES = 4 << 20, LARGEST_ITEM = 16, THREAD_BYTES = 64 << 10 };

rsbg_status channel_open(struct channel *channel, const struct gpu *gpu, int64_t bytes, int threads,
                         rsbg_error *error)
{
    const struct gpu_module *module = gpu->module;
    *channel = (struct channel){
        *gpu, threads, .buffer_bytes = min64(round_up(bytes + 1, LARGEST_ITEM), MOST_BUFFER_BYTES)};
    if (gpu->properties.own_kernels)
        TRY(module->load(&channel->idle, (struct kernel_key){.which = KERNEL_IDLE}, 0, error));
    TRY(module->acquire(RESOURCE_STREAM, &channel->stream, 0, error));
    TRY(module->acquire(RESOURCE_EVENT, &channel->start, 0, error));
    TRY(module->acquire(RESOURCE_EVENT, &channel->stop, 0, error));
    return RSBG_OK;
}

static rsbg_status provide_buffers(struct channel *channel, rsbg_error *error)
{
    const struct gpu_module *module = channel->gpu.module;
    for (int i = 0; i < 2; i++) {
        if (!channel->buffers[i])
            TRY(module->acquire(RESOURCE_PINNED, &channel->buffers[i], channel->buffer_bytes,
                                error));
        if (!channel->moved[i])
            TRY(module->acquire(RESOURCE_EVENT, &channel->moved[i], 0, error));
    }
    return RSBG_OK;
}

void channel_close(struct channel *channel)
{
    for (int i = 0; i < 2; i++) {
        gpu_release(&channel->gpu, RESOURCE_PINNED, channel->buffers[i]);
        gpu_release(&channel->gpu, RESOURCE_EVENT, channel->moved[i]);
    }
    gpu_release(&channel->gpu, RESOURCE_EVENT, channel->start);
    gpu_release(&channel->gpu, RESOURCE_EVENT, channel->stop);
    gpu_release(&channel->gpu, RESOURCE_STREAM, channel->stream);
}

/* Inlined for each size, so that the copies become single moves. */
static inline __attribute__((always_inline)) void
gather_sized(char *to, const char *from, const int64_t *origin, int64_t count, size_t size)
{
    for (int64_t k = 0; k < count; k++, to += size)
        memcpy(to, from + (size_t)origin[k] * size, size);
}

static void gather(char *to, const struct host_items *from, int64_t begin, int64_t end)
{
    if (from->size == sizeof(float))
        gather_sized(to, from->base, from->origin + begin, end - begin, sizeof(float));
    else if (from->size == sizeof(double))
        gather_sized(to, from->base, from->origin + begin, end - begin, sizeof(double));
    else
        gather_sized(to, from->base, from->origin + begin, end - begin, LARGEST_ITEM);
}

static void narrow(int32_t *to, const int64_t *from, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        to[k] = (int32_t)from[k];
}

static void copy_lines(char *packed, const struct host_items *items, int64_t begin, int64_t end,
                       bool pack)
{
    const bool has_gaps = items->line > 0 && items->pitch != items->line;
    const int64_t line = has_gaps ? items->line : items->count, size = (int64_t)items->size;
    for (int64_t k = begin, count; k < end; k += count, packed += count * size) {
        char *place = (char *)items->base + (k / line * items->pitch + k % line) * size;
        count = min64(end - k, line - k % line);
        memcpy(pack ? packed : place, pack ? place : packed, (size_t)(count * size));
    }
}

struct exchange {
    char *buffer;
    const struct host_items *items;
    int64_t first;
    bool pack;
};

static void exchange_range(const void *context, int64_t begin, int64_t end)
{
    const struct exchange *e = context;
    char *place = e->buffer + begin * (int64_t)e->items->size;
    if (e->items->origin)
        gather(place, e->items, e->first + begin, e->first + end);
    else if (e->items->narrows)
        narrow((int32_t *)place, (const int64_t *)e->items->base + e->first + begin, end - begin);
    else
        copy_lines(place, e->items, e->first + begin, e->first + end, e->pack);
}

/* Between a buffer and `count` items from number `first`. */
static void exchange(const struct channel *channel, char *buffer, const struct host_items *items,
                     int64_t first, int64_t count, bool pack)
{
    const int64_t parts = divide_up(count * (int64_t)items->size, THREAD_BYTES);
    team_loop((int)min64(channel->threads, parts), count, exchange_range,
              &(struct exchange){buffer, items, first, pack});
}

rsbg_status channel_upload(struct channel *channel, void *to, struct host_items from,
                           rsbg_error *error)
{
    const struct gpu_module *module = channel->gpu.module;
    const int64_t size = (int64_t)from.size, batch = channel->buffer_bytes / size;
    TRY(provide_buffers(channel, error));
    for (int64_t first = 0, turn = 0; first < from.count; first += batch, turn ^= 1) {
        const int64_t count = min64(batch, from.count - first);
        TRY(module->wait(channel->moved[turn], error));
        exchange(channel, channel->buffers[turn], &from, first, count, true);
        TRY(module->copy((char *)to + first * size, channel->buffers[turn], count * size, true,
                         channel->stream, error));
        TRY(module->record(channel->moved[turn], channel->stream, error));
    }
    return RSBG_OK;
}

rsbg_status channel_download(struct channel *channel, struct host_items to, const void *from,
                             rsbg_error *error)
{
    const struct gpu_module *module = channel->gpu.module;
    const int64_t size = (int64_t)to.size, batch = channel->buffer_bytes / size;
    TRY(provide_buffers(channel, error));
    for (int64_t next = 0, turn = 0; next - batch < to.count; next += batch, turn ^= 1) {
        if (next < to.count) {
            TRY(module->copy(channel->buffers[turn], (const char *)from + next * size,
                             min64(batch, to.count - next) * size, false, channel->stream, error));
            TRY(module->record(channel->moved[turn], channel->stream, error));
        }
        if (next > 0) {
            TRY(module->wait(channel->moved[turn ^ 1], error));
            exchange(channel, channel->buffers[turn ^ 1], &to, next - batch,
                     min64(batch, to.count - (next - batch)), false);
        }
    }
    return RSBG_OK;
}

rsbg_status channel_finish(struct channel *channel, rsbg_error *error)
{
    return channel->gpu.module->finish(channel->stream, error);
}

rsbg_status channel_start_clock(struct channel *channel, int64_t calls, rsbg_error *error)
{
    enum { CYCLES_TO_QUEUE = 16000, LONGEST_QUEUE = 1000 };
    struct launch wait = {.count = min64(calls, LONGEST_QUEUE) * CYCLES_TO_QUEUE};
    if (channel->idle && calls > 0)
        TRY(channel->gpu.module->launch(channel->idle, (struct grid){1, BLOCK_THREADS, 0}, &wait,
                                        channel->stream, error));
    return channel->gpu.module->record(channel->start, channel->stream, error);
}

rsbg_status channel_stop_clock(struct channel *channel, double *seconds, rsbg_error *error)
{
    TRY(channel->gpu.module->record(channel->stop, channel->stream, error));
    TRY(channel_finish(channel, error));
    return channel->gpu.module->elapsed(channel->start, channel->stop, seconds, error);
}
