/* The encodings of GPUs. Ours share one layout and one set of kernels, so a row says all of one. */
#ifndef RSBG_GPU_ENCODINGS_H
#define RSBG_GPU_ENCODINGS_H

#include "base/scalar.h"
#include "gpu/module.h"
#include "method/variant.h"

struct gpu_family {
    struct encoding encoding;
    bool varies; /* the last bits differ from call to call */

    /* Our kernels */
    bool off_grid;  /* block rows are runs of equal rows, and blocks start at any column */
    bool sorted;    /* rows of like length share a slice */
    bool diagonals; /* slices that lie on a few diagonals have no indices */
    bool hot;       /* x at the most used columns is kept in shared memory */

    /* The vendor's */
    bool transposes; /* it multiplies by the transpose, though with varying bits */
    bool many;       /* it multiplies many vectors at once */
    enum vendor_format format;
    int algorithm;
    enum library_extra extra;
    bool analyses_on_host;
    rsbg_order block_order;
};

extern const struct encoding *const gpu_encodings[];

/* What of a variant a layout depends on. */
struct gpu_variant {
    const struct gpu_family *family;
    int r, c;
    enum codec codec;
};

static inline struct gpu_variant gpu_variant_of(struct variant variant)
{
    return (struct gpu_variant){(const struct gpu_family *)variant.encoding, variant.r, variant.c,
                                variant.codec};
}

static inline bool is_vendors(struct gpu_variant variant)
{
    return variant.family->encoding.vendor;
}

/* Whether the vendor's library makes its arrays, and not our encoder. */
static inline bool is_converted(struct gpu_variant variant)
{
    return is_vendors(variant) && variant.family->format != VENDOR_SLICED_ELL;
}

/* Whether this GPU has the kernels: ours if they were built for it, or the vendor's. */
static inline bool is_present(struct gpu_variant variant, const struct gpu_properties *gpu)
{
    const enum library_extra extra = variant.family->extra;
    return (gpu->own_kernels || is_converted(variant)) && (!extra || gpu->extras >> extra & 1);
}

static inline bool is_triangle(struct gpu_variant variant)
{
    return variant.family->encoding.triangles == TRIANGLES_ONE;
}

/* Whether padding can carry an Inf or NaN in x to rows that do not use it. */
static inline bool gpu_variant_padded(struct gpu_variant variant)
{
    return variant.r * variant.c > 1 || variant.family->diagonals;
}

/* A quarter of the shared memory is left to serve as cache. */
static inline int32_t hot_column_room(rsbg_type type, const struct gpu_properties *gpu)
{
    return (int32_t)(gpu->shared_memory * 3 / 4 / (int64_t)type_size(type));
}

/* What suits so many blocks on a GPU, for products with one vector or with `many`. */
struct slicing slicing_choose(struct gpu_variant variant, rsbg_type type, double blocks, bool many,
                              const struct gpu_properties *gpu);

#endif
