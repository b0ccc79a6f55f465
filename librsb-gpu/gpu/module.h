/* All that the library asks of a vendor's module, which exports one symbol: a struct gpu_module
 * named rsbg_gpu_module. Unless they take a device's number, calls work on the current device. */
#ifndef RSBG_GPU_MODULE_H
#define RSBG_GPU_MODULE_H

#include "gpu/setup.h"
#include "machine/machine.h"

#include <stddef.h>

/* The first changes with this header, launch.h and setup.h. The second changes with the kernels'
 * speed, and older measurements are then flagged. */
enum { GPU_MODULE_VERSION = 6, GPU_KERNEL_VERSION = 2 };

/* What only later versions of a vendor's library have. */
enum library_extra { EXTRA_NONE, EXTRA_LRB, EXTRA_NNZSPLIT, EXTRA_SELL, EXTRA_COUNT };

struct gpu_properties {
    char model[DESCRIPTION_SIZE];
    char software[DESCRIPTION_SIZE];
    char architecture[NAME_SIZE];
    char target[NAME_SIZE]; /* what to tell configure, to have our kernels built for it */
    int64_t memory, cache, shared_memory; /* bytes; the L2, and for one block of threads */
    int multiprocessors, wavefront;
    bool own_kernels; /* they were built for this architecture */
    unsigned extras;  /* a bit for each that the library has */
};

struct grid {
    int64_t blocks;
    int threads;
    int64_t shared_bytes;
};

/* The formats of the vendors' libraries, with 32-bit indices from 0. */
enum vendor_format {
    VENDOR_CSR,
    VENDOR_COO,
    VENDOR_ELL,        /* column-major, padded with column -1 */
    VENDOR_SLICED_ELL, /* the same for every SLICE_LANES rows */
    VENDOR_BLOCKS      /* block CSR */
};

/* Device pointers; `rows` holds row starts, row indices or slice starts. */
struct library_matrix {
    enum vendor_format format;
    int algorithm; /* 0 or 1, where the library has two */
    enum library_extra extra;
    rsbg_type type;
    int32_t block_rows, block_cols;
    int r, c;
    rsbg_order block_order;
    int64_t entries, stored; /* without and with padding */
    void *rows, *columns, *values;
    bool transposes; /* be ready for the transposed operations */
    int vectors;     /* if above 1, be ready for plain products with just that many */
};

/* The vectors are padded to whole blocks. Several lie row-major in x, and as `many_order` says
 * in y, with no gaps. */
struct library_product {
    rsbg_transpose op;
    int vectors;
    const void *alpha, *beta;
    void *x, *y;
    void *stream;
};

struct library_plan;

struct gpu_library {
    rsbg_order many_order;
    unsigned extras;
    /* Whether y must be cleared for beta = 0 to overwrite NaN. */
    bool (*keeps_nan)(const struct library_matrix *matrix, rsbg_transpose op, int vectors);
    /* Sets `stored`, allocates those arrays that the format has and `to` lacks, and queues their
     * filling. They are the caller's to release, after a failure too. */
    rsbg_status (*convert)(struct library_matrix *to, const struct library_matrix *csr,
                           void *stream, rsbg_error *error);
    /* `sample` has vectors large enough for any of the products to come, and the stream to use. */
    rsbg_status (*create)(struct library_plan **out, const struct library_matrix *matrix,
                          const struct library_product *sample, rsbg_error *error);
    rsbg_status (*multiply)(struct library_plan *plan, const struct library_product *product,
                            rsbg_error *error);
    void (*destroy)(struct library_plan *plan);
    int (*version)(void);
};

enum resource { RESOURCE_MEMORY, RESOURCE_PINNED, RESOURCE_STREAM, RESOURCE_EVENT };

struct gpu_module {
    int version;
    rsbg_status (*count)(int *devices, rsbg_error *error);
    rsbg_status (*describe)(int device, struct gpu_properties *properties, rsbg_error *error);
    /* The second undoes the first, if that succeeded and changed the current device. */
    rsbg_status (*enter)(int device, int *previous, rsbg_error *error);
    void (*leave)(int previous);
    /* False if no GPU can read this address. */
    bool (*locate)(const void *address, int *device);
    /* False if the hardware's atomic additions may be lost there. NULL if they never are. */
    bool (*takes_atomics)(const void *address);

    rsbg_status (*acquire)(enum resource kind, void **out, int64_t bytes, rsbg_error *error);
    void (*release)(enum resource kind, void *resource);

    /* These are queued on the stream. */
    rsbg_status (*copy)(void *to, const void *from, int64_t bytes, bool to_device, void *stream,
                        rsbg_error *error);
    rsbg_status (*clear)(void *memory, int64_t bytes, void *stream, rsbg_error *error);
    rsbg_status (*record)(void *event, void *stream, rsbg_error *error);
    rsbg_status (*launch)(const void *kernel, struct grid grid, void *argument, void *stream,
                          rsbg_error *error);

    /* For an event; with NULL, for all work on the device. */
    rsbg_status (*wait)(void *event, rsbg_error *error);
    rsbg_status (*finish)(void *stream, rsbg_error *error);
    rsbg_status (*elapsed)(void *start, void *stop, double *seconds, rsbg_error *error);
    /* Loads a kernel, so that its first launch need not. */
    rsbg_status (*load)(const void **kernel, struct kernel_key key, int64_t shared_bytes,
                        rsbg_error *error);
    const void *(*stage_address)(enum setup_stage stage);

    const struct gpu_library *library;
};

#endif
