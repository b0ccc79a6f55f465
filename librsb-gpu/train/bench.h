/* A generated matrix with its vectors, on which exercises are built and timed. */
#ifndef RSBG_TRAIN_BENCH_H
#define RSBG_TRAIN_BENCH_H

#include "train/exercise.h"

/* Each part is made when it is first needed, so that resuming from the journal makes none. */
struct bench {
    uint64_t recipe; /* its hash */
    rsbg_matrix *matrix;
    struct workload *plain, *transposed, *many;
};

uint64_t recipe_hash(const struct recipe *recipe);
void bench_clear(struct bench *bench);

static inline bool includes(unsigned operations, enum operation operation)
{
    return operations & 1U << operation;
}

/* Builds the exercise's variant, and checks its results in these operations. */
rsbg_status bench_build(struct engine **out, struct bench *bench, const struct exercise *exercise,
                        unsigned operations, const struct trainer *trainer, rsbg_error *error);

/* For an operation that has been checked. */
struct rig bench_rig(struct bench *bench, struct engine *engine, enum operation operation);

/* The rate is 0 if the time is so short that the overhead cannot have been right. */
struct measurement bench_raw_rate(const struct bench *bench, const struct engine *engine,
                                  enum operation operation, struct timing timing, double overhead);

#endif
