/* The time of a triangular solve. doc/solves.md explains it. */
#ifndef RSBG_SOLVE_COST_H
#define RSBG_SOLVE_COST_H

#include "method/device.h"
#include "model/calibration.h"
#include "solve/schedule.h"

/* The curves of OPERATION_SOLVE, each the rate of one thread: alone in cache, and beside the others
 * out of it. Their widths count the pivots. */
enum solve_kernel {
    SOLVE_LEVELS,    /* neighbouring rows do not wait for each other */
    SOLVE_CHAIN,     /* each row waits for the one before */
    SOLVE_SCATTERED, /* x is read far from the diagonal */
    SOLVE_MANY,      /* MANY_VECTORS row-major right-hand sides */
    SOLVE_KERNEL_COUNT
};

struct curve_key solve_curve_key(enum solve_kernel which, rsbg_type type, enum regime regime);

struct solve_counts {
    rsbg_type type;
    int vectors;
    double rows, entries; /* with the pivots */
    double distant;       /* the share of entries whose x the second-level cache will not hold */
    struct outline outline;
};

/* That one solve reads and writes. */
double solve_bytes(const struct solve_counts *counts);

/* A NULL calibration is the built-in model. */
double solve_seconds(const struct solve_counts *counts, const struct calibration *calibration,
                     const struct device *device);

#endif
