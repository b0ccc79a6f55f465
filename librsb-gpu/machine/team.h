/* The one way to run work on several threads.
 *
 * Work comes in fixed shares, so that its result does not depend on who does which. A share has a
 * usual thread, whose cache holds its data; but another may do it, and a call succeeds even if no
 * thread can be had.
 *
 * Shares must not wait for each other, nor call these functions. */
#ifndef RSBG_MACHINE_TEAM_H
#define RSBG_MACHINE_TEAM_H

#include <stdint.h>

typedef void step_work(const void *context, int step, int share);

/* All shares of a step end before one of the next begins. */
struct job {
    step_work *work;
    const void *context;
    int steps;
    int shares; /* up to MAX_THREADS */
    int team;   /* of OpenMP's threads, if more than the shares; 0: as many as earlier jobs had */
};

void team_run(const struct job *job);

/* ---- Jobs of one step ---- */

typedef void share_work(const void *context, int share, int shares);
void team_share(int shares, share_work *work, const void *context);

/* The items [0, count), in one range for each thread. */
typedef void range_work(const void *context, int64_t begin, int64_t end);
void team_loop(int threads, int64_t count, range_work *work, const void *context);

/* For items of uneven cost: ranges of `grain`, which threads take as they become free. */
void team_loop_uneven(int threads, int64_t count, int64_t grain, range_work *work,
                      const void *context);

/* The sum of the ranges' results, modulo 2^64. */
typedef uint64_t range_count(const void *context, int64_t begin, int64_t end);
uint64_t team_sum(int threads, int64_t count, range_count *work, const void *context);

#endif
