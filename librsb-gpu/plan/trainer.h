/* The part of training that all devices share: measuring samples within a time budget, with
 * progress, a journal to resume from, and an eye on noise. Planners say what to measure. */
#ifndef RSBG_PLAN_TRAINER_H
#define RSBG_PLAN_TRAINER_H

#include "matrix/generate.h"
#include "measure/timing.h"
#include "plan/planner.h"

struct trainer {
    const rsbg_options *options;
    const struct device *device;
    const struct planner *planner;
    struct calibration *calibration; /* this run's results only; the profile gets them after */
    unsigned types;                  /* a bit for each rsbg_type to train */
    double start, deadline;          /* by clock_seconds */
};

/* One generated matrix, built as one variant, and timed for one or more operations. The curve gets
 * the raw rate, flops · fill / (seconds - overhead), at the width fill · stored entries / rows,
 * where the stored entries of OPERATION_SYMMETRIC are those below the diagonal. */
struct exercise {
    struct recipe recipe;
    char variant[NAME_SIZE];
    int threads;
    struct curve_key key; /* its operation is taken from `operations` */
    unsigned operations;  /* a bit for each enum operation */
    double overhead;      /* seconds of each call that are not the kernel's: a fork, a launch */
    struct protocol protocol;
};

/* Runs the exercises in order, so the most needed should come first, until all are done or the
 * clock passes `deadline`. Neighbours with equal recipes share the matrix. */
rsbg_status trainer_run(struct trainer *trainer, const char *stage,
                        const struct exercise *exercises, int64_t count, double deadline,
                        rsbg_error *error);

#endif
