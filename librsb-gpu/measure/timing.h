/* The one timing protocol: a discarded warm-up, batches long enough for the clock, repeated
 * trials, and for products a check of the result against the reference. */
#ifndef RSBG_MEASURE_TIMING_H
#define RSBG_MEASURE_TIMING_H

#include "backend/engine.h"
#include "base/options.h"

struct protocol {
    int trials;
    double batch_seconds; /* the least that one trial lasts */
};

struct timing {
    double seconds; /* of one call: the median of the trials */
    double spread;  /* their interquartile range over that median */
    int trials;
};

/* Does the work `calls` times, and says how long that took. */
typedef rsbg_status timed_work(void *context, int64_t calls, double *seconds, rsbg_error *error);

rsbg_status measure_work(struct timing *timing, timed_work *work, void *context,
                         struct protocol protocol, rsbg_error *error);

/* Vectors for a matrix, and the product that they must give. */
struct workload;

/* For the options `op` and `vectors` (row-major), and the transfers that they count in. */
rsbg_status workload_create(struct workload **out, const rsbg_matrix *matrix,
                            const rsbg_options *options, rsbg_error *error);
void workload_destroy(struct workload *workload);

/* Fails with RSBG_ERROR_NUMERIC if the engine's result is wrong. */
rsbg_status measure_product(struct timing *timing, struct engine *engine, struct workload *workload,
                            struct protocol protocol, rsbg_error *error);

#endif
