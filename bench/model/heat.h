/* A heat: the variants of one matrix that any of several rankings favours, timed in turns. */
#ifndef BENCH_MODEL_HEAT_H
#define BENCH_MODEL_HEAT_H

#include "measure/timing.h"
#include "plan/ranking.h"

enum { MAX_ENTRANTS = 256 };

struct entrant {
    const struct candidate *candidate; /* of the ranking that entered it first */
    struct rig rig;
    struct stopwatch stopwatch;
    struct timing timing;
};

struct heat {
    struct workload *workload;
    struct entrant entrants[MAX_ENTRANTS];
    int count;
};

void heat_open(struct heat *heat, const rsbg_matrix *matrix, const rsbg_options *options);
/* The entrant for this variant, built and checked. The ranking must outlive the heat. */
const struct entrant *heat_enter(struct heat *heat, const struct ranking *ranking,
                                 const struct candidate *candidate);
void heat_run(struct heat *heat, int turns);
void heat_close(struct heat *heat);

const struct entrant *heat_winner(const struct heat *heat);

#endif
