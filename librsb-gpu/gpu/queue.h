/* The stages of a set-up, as the host sees them. All of this needs the GPU entered. */
#ifndef RSBG_GPU_QUEUE_H
#define RSBG_GPU_QUEUE_H

#include "gpu/gpu.h"

/* Work on one stream. After a failure all that follows is skipped, so that a set-up reads as a list
 * of stages, checked where the host needs an answer. */
struct queue {
    const struct gpu *gpu;
    void *stream;
    rsbg_error *error;
    rsbg_status status;
};

void queue_stage(struct queue *queue, enum setup_stage stage, const struct setup *setup,
                 int64_t count);
void queue_clear(struct queue *queue, void *memory, int64_t bytes);
/* NULL after a failure. */
void *queue_allocate(struct queue *queue, int64_t bytes);

/* These two wait for the stream, and return the status. */
rsbg_status queue_read(struct queue *queue, void *to, const void *from, int64_t bytes);
rsbg_status queue_finish(struct queue *queue);

/* How many numbers a scan of `length` needs room for. */
static inline int64_t scan_room(int64_t length)
{
    return length + length / (SCAN_RUN / 2) + 2 * (int64_t)SCAN_RUN;
}

/* Each number becomes the sum of those before it, and one more follows. Reads that total. */
rsbg_status queue_scan(struct queue *queue, int64_t *numbers, int64_t length, int64_t *total);

/* Fills setup.sample.columns_with, from so many runs of entries. */
void queue_column_uses(struct queue *queue, const struct setup *setup, int64_t runs);

/* One allocation costs as much as a product, whatever its size, so arrays share one. They are
 * carved from it twice: the first time, with no memory, only to add their sizes up. */
struct carving {
    char *memory;
    int64_t bytes;
};

static inline void *carve(struct carving *carving, int64_t count, size_t size)
{
    enum { ALIGNMENT = 256 };
    const int64_t at = carving->bytes;
    carving->bytes += round_up(count * (int64_t)size, ALIGNMENT);
    return carving->memory ? carving->memory + at : NULL;
}

/* Allocates, and has `lay_out` carve what it needs. */
typedef void carver(struct carving *carving, void *context);
struct carving queue_carve(struct queue *queue, carver *lay_out, void *context);

#endif
