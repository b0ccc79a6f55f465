/* Taking the samples of curves, with a journal to resume from. */
#ifndef RSBG_TRAIN_EXERCISE_H
#define RSBG_TRAIN_EXERCISE_H

#include "generate/generate.h"
#include "train/trainer.h"

/* One generated matrix, built as one variant, and timed for one or more operations. The curve gets
 * the raw rate, flops · fill / (seconds - overhead), at the width fill · stored entries / rows,
 * where the stored entries of OPERATION_SYMMETRIC are those below the diagonal. The build sees
 * the options `vectors` and `updates` if an operation needs them. */
struct exercise {
    struct recipe recipe;
    struct variant variant;
    struct lesson lesson;
    struct protocol protocol;
    const struct reader *evictor; /* if there is one, all is timed cold */
};

/* Runs the exercises in order, so the most needed should come first, until all are done or the
 * clock passes `deadline`. Neighbours with equal recipes share the matrix. A variant that is
 * wrong, or that the device cannot build, costs a warning. */
rsbg_status run_exercises(struct trainer *trainer, const char *stage,
                          const struct exercise *exercises, int64_t count, double deadline,
                          rsbg_error *error);

#endif
