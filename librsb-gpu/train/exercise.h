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
    int calm_visits; /* so far: those on which no other work was seen */
};

struct chiller {
    struct reader evictor;   /* is read before each trial */
    struct reader yardstick; /* as large as a sample and as cold, it shows the memory's speed */
};

/* Exercises that are run several times, with other work in between. */
struct round {
    const char *stage;
    struct exercise *exercises; /* the most needed first */
    int64_t count;
    int visits;                    /* an exercise is done when it has had so many calm ones */
    const struct chiller *chiller; /* for samples that are to be out of cache; else NULL */
    double deadline;
};

/* Runs each exercise that is not done once more, until the clock passes the deadline. Neighbours
 * with equal recipes share the matrix. A sample is its fastest trial. A variant that is wrong, or
 * that the device cannot build, costs a warning, and is done. */
rsbg_status run_exercises(struct trainer *trainer, const struct round *round, rsbg_error *error);

#endif
