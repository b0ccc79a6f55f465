/* Reading a leaf's values, a step at a time. */
#ifndef RSBG_CPU_KERNELS_STREAM_H
#define RSBG_CPU_KERNELS_STREAM_H

#include "cpu/kernels/vector.h"

/* How far prefetching runs ahead, in all streams together. */
enum { BYTES_AHEAD = 2048 };

INLINE void prefetch_at(const void *stream, int distance, int bytes)
{
    enum { LINE = 64 };
    UNROLLED (line, (bytes + LINE - 1) / LINE)
        __builtin_prefetch((const char *)stream + (distance + line * LINE));
}

/* The streams queue up: the one in front gives a step, and goes to the back. */
struct streams {
    const scalar *queue[STREAMS];
};

INLINE struct streams streams_of(const struct leaf *leaf)
{
    struct streams streams;
    UNROLLED (k, STREAMS)
        streams.queue[k] = (const scalar *)((const char *)leaf->values + k * leaf->stride);
    return streams;
}

/* The `size` values of the next step; `dealt` as is_dealt says. */
INLINE const scalar *next_step(struct streams *streams, int size, bool dealt)
{
    const scalar *step = streams->queue[0];
    int last = dealt ? STREAMS - 1 : 0;
    UNROLLED (k, last)
        streams->queue[k] = streams->queue[k + 1];
    streams->queue[last] = step + size;
    return step;
}

INLINE void prefetch_step(const scalar *step, int size, bool dealt)
{
    prefetch_at(step, dealt ? BYTES_AHEAD / STREAMS : BYTES_AHEAD, size * SCALAR_BYTES);
}

#endif
