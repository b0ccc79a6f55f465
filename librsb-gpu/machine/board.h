/* Where threads claim the shares of a job, and see which are finished.
 *
 * Each step of each job has a ticket, and tickets only rise. So nothing is reset between jobs, and
 * a thread that comes late finds its claims refused, and never touches a job that has ended. */
#ifndef RSBG_MACHINE_BOARD_H
#define RSBG_MACHINE_BOARD_H

#include "base/memory.h"
#include "base/options.h"
#include "machine/bell.h"
#include "machine/team.h"

#include <fenv.h>

/* Processors fetch cache lines in pairs. */
#define APART _Alignas(2 * CACHE_LINE)

/* What a thread needs to take part in a job. */
struct tickets {
    uint64_t first;
    int steps, shares;
};

struct board {
    /* Read only with a claim in hand */
    APART step_work *work;
    const void *context;
    femode_t arithmetic; /* the caller's rounding, and its treatment of subnormal numbers */

    APART uint64_t issued;
    APART struct bell finish;
    struct {
        APART _Atomic uint64_t claimed;  /* the latest ticket */
        APART _Atomic uint64_t finished; /* twice that, plus one if not by the usual thread */
    } shares[MAX_THREADS];
};

/* The last job must have ended. */
struct tickets board_post(struct board *board, const struct job *job);

/* As the usual thread of share `number`, where 0 is the caller. Returns when the job has ended. */
void board_take_part(struct board *board, struct tickets tickets, int number);

#endif
