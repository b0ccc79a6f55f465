/* One training of one device: its time budget, its progress, and an eye on noise. */
#ifndef RSBG_TRAIN_TRAINER_H
#define RSBG_TRAIN_TRAINER_H

#include "measure/contention.h"
#include "measure/gauge.h"
#include "measure/timing.h"
#include "store/cache.h"

/* A timing is noisy past this spread. */
#define NOISY_SPREAD 0.15

/* What the trainer has seen of the machine's other work. */
struct noise {
    int64_t repeated; /* timings */
    struct contention contention;
};

struct trainer {
    const rsbg_options *options;
    const struct device *device;
    const struct syllabus *syllabus;
    struct calibration *calibration; /* this run's results only; the profile gets them after */
    double start, deadline;          /* by clock_seconds */
    struct gauge gauge;
    struct cache journal;
    struct noise noise;
    int pass; /* through the stages, from 0 */
};

/* To be called at least twice a second: shows progress, and fails with RSBG_ERROR_CANCELLED if the
 * user has had enough. */
rsbg_status trainer_report(struct trainer *trainer, const char *stage, rsbg_error *error);

/* The share of the time so far for which threads have waited for a core. */
double trainer_waiting(const struct trainer *trainer);

/* Warns if the machine was busy, and keeps the figures in the calibration. */
rsbg_status trainer_note_noise(const struct trainer *trainer, rsbg_error *error);

static inline struct sizes trainer_sizes(const struct trainer *trainer)
{
    return trainer->syllabus->sizes(trainer->device, trainer->calibration);
}

#endif
