/* The one timing protocol: a discarded warm-up, batches long enough for the clock, repeated
 * trials, and for products a check of the result against the reference. */
#ifndef RSBG_MEASURE_TIMING_H
#define RSBG_MEASURE_TIMING_H

#include "method/syllabus.h"

enum { MAX_TRIALS = 64 };

struct timing {
    double seconds; /* of one call: the median of the trials */
    double spread;  /* their interquartile range over that median */
    int trials;
    double fastest; /* which other work has slowed the least */
    double lead;    /* the share by which the next trial took longer */
};

rsbg_status measure_work(struct timing *timing, timed_work *work, void *context,
                         struct protocol protocol, rsbg_error *error);

/* The same a trial at a time, so that contenders can take turns. Set the first three. */
struct stopwatch {
    timed_work *work;
    void *context;
    double batch_seconds;
    int64_t calls; /* in a batch; 0 before the warm-up */
    int trials;
    double seconds[MAX_TRIALS]; /* of one call */
};

/* Past MAX_TRIALS this does nothing. */
rsbg_status stopwatch_trial(struct stopwatch *stopwatch, rsbg_error *error);
/* Brings back into the caches what other work has pushed out since the last trial. */
rsbg_status stopwatch_rewarm(struct stopwatch *stopwatch, rsbg_error *error);
/* After at least one trial. */
struct timing stopwatch_read(const struct stopwatch *stopwatch);

/* Stopwatches that have taken the same turns. Where a core is slowed about half of the time, their
 * own medians fall on either side by chance; so each trial is set against the others of its turn.
 */
struct turns {
    int stopwatches;
    double log_seconds[MAX_TRIALS];
};

void turns_add(struct turns *turns, const struct stopwatch *stopwatch);
/* For one of those added: its median share of a turn, times the median turn. */
struct timing turns_read(const struct turns *turns, const struct stopwatch *stopwatch);

/* Vectors for a matrix, and the product that they must give. */
struct workload;

/* For the options `op` and `vectors` (row-major), and the transfers that they count in. The matrix
 * must outlive it. */
rsbg_status workload_create(struct workload **out, const rsbg_matrix *matrix,
                            const rsbg_options *options, rsbg_error *error);
void workload_destroy(struct workload *workload);

/* An engine with its workload: the context of time_products. */
struct rig {
    struct engine *engine;
    struct workload *workload;
};

timed_work time_products, time_updates;

/* Multiplies once, and fails with RSBG_ERROR_NUMERIC if the result is wrong. */
rsbg_status rig_check(const struct rig *rig, rsbg_error *error);

/* The check, and then the timing. */
rsbg_status measure_product(struct timing *timing, struct engine *engine, struct workload *workload,
                            struct protocol protocol, rsbg_error *error);

#endif
