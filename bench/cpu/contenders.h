/* Each of these builds its contenders from the race's CSR arrays, and enters them. */
#ifndef BENCH_CONTENDERS_H
#define BENCH_CONTENDERS_H

#include "race.h"

/* Library options come as words KEY=VALUE with spaces between. */
struct planning {
    const rsbg_profile *profile;
    const char *options;
    bool copies; /* the arrays, of one triangle where that will do; else it borrows all of them */
};

void enter_plan(struct race *race, const struct planning *planning);
void enter_other_plan(struct race *race, const struct planning *planning, const char *options);
void enter_update(struct race *race, const struct planning *planning);

void enter_csr_loop(struct race *race);
void enter_stream(struct race *race, double bytes);

/* An optional library. `start` comes once, and prints which version and kernels will run. */
struct peer {
    const char *name;
    void (*start)(void);
    void (*enter)(struct race *race);
};

extern const struct peer mkl_peer, librsb_peer;

#endif
