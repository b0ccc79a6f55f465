/* What a product on a GPU spends its time on. Each term counts one thing, in seconds for a weight
 * of one; a product takes its launches and the weighted sum. */
#ifndef RSBG_GPU_MODEL_TERMS_H
#define RSBG_GPU_MODEL_TERMS_H

#include "gpu/model/known.h"
#include "gpu/model/layout.h"
#include "method/candidate.h"

/* What a kernel does with any matrix, shared between the multiprocessors. */
enum gpu_work {
    WORK_BYTES,
    WORK_SLICES, /* which count for more where few can run at once */
    WORK_ROUNDS, /* of waiting for loads; likewise */
    WORK_VALUES, /* multiplied, by idle lanes too */
    WORK_COLUMNS,
    WORK_SHUFFLES,
    WORK_COUNT
};

enum gpu_term {
    /* All that work */
    GPU_TERM_CACHED_KERNEL,
    GPU_TERM_MEMORY_KERNEL,

    /* Gathering x */
    GPU_TERM_CACHED_LINES, /* a load takes a turn for each line of cache that its lanes touch */
    GPU_TERM_MEMORY_LINES,
    GPU_TERM_SECTORS,   /* from the shared cache */
    GPU_TERM_SCATTERED, /* those from all over x, while the matrix streams through that cache */
    GPU_TERM_FAR,       /* those that it cannot hold */

    /* The tail: the slice that ends last, which is all of a small product */
    GPU_TERM_START,
    GPU_TERM_HEIGHT,
    GPU_TERM_WIDTH,
    GPU_TERM_CHAIN, /* loads that wait for each other */
    GPU_TERM_DEPTH, /* a lane's values */
    GPU_TERM_JOIN,
    GPU_TERM_COUNT,
    GPU_TAIL = GPU_TERM_START
};

/* Each term, with its name, its meaning, its pull, and the cause that it counts towards. */
/* clang-format off */
#define GPU_TERMS(TERM) \
    TERM(CACHED_KERNEL, "cache.kernels", "streaming the matrix and the vectors", 0.6, BANDWIDTH) \
    TERM(MEMORY_KERNEL, "memory.kernels", "streaming the matrix and the vectors", 0.6, BANDWIDTH) \
    TERM(CACHED_LINES, "cache.lines", "lines of x", 0.25, GATHERS) \
    TERM(MEMORY_LINES, "memory.lines", "lines of x", 0.25, GATHERS) \
    TERM(SECTORS, "x.sectors", "sectors of x from the shared cache", 0.25, GATHERS) \
    TERM(SCATTERED, "x.scattered", "sectors from all over x", 0.25, GATHERS) \
    TERM(FAR, "x.far", "sectors of x from memory", 0.25, GATHERS) \
    TERM(START, "tail.start", "starting the last slice", 0.25, LAUNCH) \
    TERM(HEIGHT, "tail.height", "its rows", 0.25, LAUNCH) \
    TERM(WIDTH, "tail.width", "its blocks' columns", 0.25, LAUNCH) \
    TERM(CHAIN, "tail.chain", "its dependent loads", 0.25, IMBALANCE) \
    TERM(DEPTH, "tail.depth", "its values", 0.25, IMBALANCE) \
    TERM(JOIN, "tail.join", "joining long rows", 0.25, IMBALANCE)
/* clang-format on */

/* One variant of one matrix. */
struct gpu_subject {
    const struct calibration *calibration; /* NULL: the built-in model */
    const struct gpu_study *study;
    struct gpu_variant variant;
    struct gpu_layout layout;
    double vectors;   /* in one pass over the matrix */
    double bandwidth; /* of the memory */
};

struct gpu_terms {
    double seconds[GPU_TERM_COUNT];
    enum limit limits[GPU_TERM_COUNT]; /* the cause that each counts towards */
    double memory_share;               /* 0: all in cache; 1: all from memory */
    struct reading readings[REGIME_COUNT];
    struct traffic traffic;
};

/* By the count alone, which knows nothing of the curves. */
struct gpu_terms gpu_count_terms(const struct gpu_subject *subject);

#endif
