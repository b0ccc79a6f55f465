/* The one encoder: from CSR arrays on the device to a layout for our kernels, or to sliced ELL. */
#ifndef RSBG_GPU_ENCODE_H
#define RSBG_GPU_ENCODE_H

#include "gpu/encodings.h"
#include "gpu/queue.h"

struct order {
    struct device_csr source;
    int64_t entries;
    struct gpu_variant variant;
    rsbg_type type;
    bool many;      /* vectors are expected in a product */
    bool updatable; /* each value's origin is kept */
};

/* Device pointers, all within `memory` but for a codec's values. */
struct image {
    void *memory, *coded_memory;
    int64_t bytes;
    void *values;
    uint32_t *origin; /* or NULL */
    int64_t stored;
    int64_t gaps;  /* stored values that are only there for alignment and for idle lanes to read */
    int64_t slots; /* for partial sums */
    struct sliced_matrix sliced;
    int32_t *vendor_starts, *vendor_columns;
};

/* Waits until it is done. The image is the caller's to release, after a failure too. */
rsbg_status encode_image(struct image *image, struct queue *queue, const struct order *order);
void image_release(const struct image *image, const struct gpu *gpu);

#endif
