/* A stream of our own on a GPU, and the way there and back for data on the host. Transfers go
 * through two pinned buffers: all threads fill or empty one while the other travels. They take
 * milliseconds to allocate, and so wait for the first transfer. */
#ifndef RSBG_GPU_CHANNEL_H
#define RSBG_GPU_CHANNEL_H

#include "gpu/gpu.h"

struct channel {
    struct gpu gpu;
    int threads;
    void *stream;
    void *start, *stop; /* events for timing */
    const void *idle;   /* our kernel, if the GPU has ours */
    void *buffers[2], *moved[2];
    int64_t buffer_bytes;
};

/* Items on the host, which lie side by side on the device. */
struct host_items {
    void *base;
    size_t size;
    int64_t count;
    int64_t line, pitch;   /* if line > 0: runs of `line` items, `pitch` apart */
    const int64_t *origin; /* for uploads, if not NULL: which item is next */
    bool narrows;          /* for uploads: the items are indices of 64 bits, which arrive with 32 */
};

/* All but the second need the GPU entered. No transfer will be much above `bytes`. */
rsbg_status channel_open(struct channel *channel, const struct gpu *gpu, int64_t bytes, int threads,
                         rsbg_error *error);
void channel_close(struct channel *channel);

/* An upload may still be under way on the stream when this returns; a download is complete. */
rsbg_status channel_upload(struct channel *channel, void *to, struct host_items from,
                           rsbg_error *error);
rsbg_status channel_download(struct channel *channel, struct host_items to, const void *from,
                             rsbg_error *error);

/* Waits for all that is on the stream. */
rsbg_status channel_finish(struct channel *channel, rsbg_error *error);

/* The time on the device between the two. The device first idles while the host queues a number of
 * `calls`: a short kernel takes longer to queue than to run, and that time varies with the host's
 * other work. */
rsbg_status channel_start_clock(struct channel *channel, int64_t calls, rsbg_error *error);
rsbg_status channel_stop_clock(struct channel *channel, double *seconds, rsbg_error *error);

#endif
