/* Contenders are checked, and then timed in turns, so that all meet the same disturbances. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "task.h"

enum { MAX_CONTENDERS = 96, NAME_SIZE = 64 };

enum role {
    ROLE_PLAN,  /* the plan that prediction picks */
    ROLE_OTHER, /* a plan of ours with other options */
    ROLE_CSR,
    ROLE_MKL,
    ROLE_LIBRSB,
    ROLE_TUNED_LIBRSB,
    ROLE_UPDATE, /* new values for a plan */
    ROLE_STREAM  /* reads as many bytes as the plan and its vectors hold */
};

struct contender {
    char name[NAME_SIZE];
    enum role role;
    void *state;
    bool (*run)(void *state, const struct task *task);    /* what is timed */
    bool (*answer)(void *state, const struct task *task); /* fills y, if `run` does not */
    void (*destroy)(void *state);

    double setup_seconds; /* from CSR arrays */
    double seconds;       /* of one run: the median of the turns */
    double spread;        /* their interquartile range over that median */

    /* Known of our plans only */
    char variant[NAME_SIZE];
    int threads;
    double bytes, peak_bytes, predicted_seconds;
};

struct race {
    const struct task *task;
    struct contender contenders[MAX_CONTENDERS];
    int count;
    bool we_were_wrong;
};

/* Takes the contender over. One that cannot run, or is wrong, is dropped with a notice. */
void race_enter(struct race *race, const struct contender *contender);
/* Spends about `seconds` for each contender. */
void race_run(struct race *race, double seconds);
/* The fastest in any of the roles from `first` to `last`, or NULL. */
const struct contender *race_best(const struct race *race, enum role first, enum role last);
void race_destroy(struct race *race);

#endif
