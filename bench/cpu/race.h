/* Contenders are checked, and then timed in turns, so that all meet the same disturbances. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "task.h"

#include <math.h>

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
    int form; /* these two for `create` */
    const void *recipe;
    /* Sets the state from the task's CSR arrays; NULL if the contender has no set-up. */
    bool (*create)(struct contender *contender, const struct task *task);

    bool rounds; /* its values, to floats */

    double first_seconds; /* of `create` and one run: the median of a few */
    double peak_bytes;    /* that they add at once */
    double seconds;       /* of one run: the median of the turns */
    double spread;        /* their interquartile range over that median */

    void (*describe)(struct contender *contender); /* may be NULL */

    /* Known of our plans only */
    char variant[NAME_SIZE];
    int threads;
    double bytes, predicted_seconds;
};

struct race {
    const struct task *task;
    struct contender contenders[MAX_CONTENDERS];
    int count;
    bool we_were_wrong;
};

/* With whatever its first run took more than the others. */
static inline double contender_setup(const struct contender *contender)
{
    return contender->create ? fmax(0, contender->first_seconds - contender->seconds) : 0;
}

/* Sets the contender up, and takes it over. One that cannot run, or is wrong, is dropped with a
 * notice. */
void race_enter(struct race *race, struct contender contender);
/* Spends about `seconds` for each contender. */
void race_run(struct race *race, double seconds);
/* The seconds of one run or, where the task has a number of calls, of set-up and all of them. */
double race_score(const struct race *race, const struct contender *contender);
/* The one with the least score in any of the roles from `first` to `last`, or NULL. */
const struct contender *race_best(const struct race *race, enum role first, enum role last);
void race_destroy(struct race *race);

#endif
