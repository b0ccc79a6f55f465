/* One matrix on a GPU: the predicted plan, its nearest rivals and the vendor's variants are built,
 * checked, and timed in turns by the device's clock, with their vectors resident. */
#ifndef BENCH_GPU_RACE_H
#define BENCH_GPU_RACE_H

#include "../source.h"
#include "measure/timing.h"
#include "plan/ranking.h"

struct rules {
    double within;    /* our variants run if they are predicted within this factor of the first */
    double peer_fill; /* the vendor's run if they have no more fill than this */
    int turns;
};

struct runner {
    const struct candidate *candidate;
    bool is_peer;
    struct rig rig;
    struct stopwatch stopwatch;
    double seconds, build_seconds;
};

/* The first runner is the predicted plan. */
struct race {
    struct ranking ranking;
    struct workload *workload;
    struct runner *runners;
    int count;
};

void race_run(struct race *race, const rsbg_matrix *matrix, const rsbg_profile *profile,
              const rsbg_options *options, struct rules rules);
const struct runner *race_best(const struct race *race, bool of_peers);
/* The vendor's CSR, or NULL. */
const struct runner *race_baseline(const struct race *race);
void race_destroy(struct race *race);

#endif
