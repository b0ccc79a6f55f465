/* The part of training that all devices share: measuring samples within a time budget, with
 * progress, a journal to resume from, and an eye on noise. Planners say what to measure. */
#ifndef RSBG_PLAN_TRAINER_H
#define RSBG_PLAN_TRAINER_H

#include "matrix/generate.h"
#include "measure/contention.h"
#include "measure/gauge.h"
#include "measure/probe.h"
#include "plan/planner.h"
#include "store/cache.h"

/* What the trainer has seen of the machine's other work. */
struct noise {
    int64_t samples, noisy, repeated;
    double spreads; /* their sum */
    struct contention contention;
};

struct trainer {
    const rsbg_options *options;
    const struct device *device;
    const struct planner *planner;
    struct calibration *calibration; /* this run's results only; the profile gets them after */
    unsigned types;                  /* a bit for each rsbg_type to train */
    double start, deadline;          /* by clock_seconds */
    struct gauge gauge;              /* has no patience unless the planner gives it some */

    /* The trainer's own */
    struct cache journal;
    struct noise noise;
    double fraction; /* of the whole training, as last reported */
};

/* One generated matrix, built as one variant, and timed for one or more operations. The curve gets
 * the raw rate, flops · fill / (seconds - overhead), at the width fill · stored entries / rows,
 * where the stored entries of OPERATION_SYMMETRIC are those below the diagonal. The build sees
 * the options `vectors` and `updates` if an operation needs them, and `op` transposed if that is
 * the only operation. */
struct exercise {
    struct recipe recipe;
    char variant[NAME_SIZE];
    int threads;
    struct curve_key key; /* its operation is taken from `operations` */
    unsigned operations;  /* a bit for each enum operation */
    double overhead;      /* seconds of each call that are not the kernel's: a fork, a launch */
    struct protocol protocol;
    const struct ballast *ballast; /* if there is one, all is timed cold */
};

/* Runs the exercises in order, so the most needed should come first, until all are done or the
 * clock passes `deadline`. Neighbours with equal recipes share the matrix. A variant that is
 * wrong, or that the device cannot build, costs a warning. */
rsbg_status trainer_run(struct trainer *trainer, const char *stage,
                        const struct exercise *exercises, int64_t count, double deadline,
                        rsbg_error *error);

/* For a planner's other measurements, at least twice a second: shows progress, and fails with
 * RSBG_ERROR_CANCELLED if the user has had enough. */
rsbg_status trainer_report(struct trainer *trainer, const char *stage, rsbg_error *error);

/* Trains `device` with `planner`, fits, and adds the result to `profile`, also if cancelled. */
rsbg_status train_device(rsbg_profile *profile, const struct device *device,
                         const struct planner *planner, const rsbg_options *options,
                         rsbg_error *error);

#endif
