/* Threads of our own, which help one calling thread. Nobody ever waits for them to wake, and they
 * give way to whoever else wants their cores. */
#ifndef RSBG_MACHINE_CREW_H
#define RSBG_MACHINE_CREW_H

#include "machine/board.h"

#include <pthread.h>

struct worker {
    APART struct bell bell;
    struct crew *crew;
    pthread_t thread;
};

/* All zeros is a crew with no workers yet. */
struct crew {
    /* The latest job's tickets; `first` is 0 while they change. */
    APART _Atomic uint64_t first;
    atomic_int steps, shares, callers_cpu;
    atomic_bool dismissed;

    APART struct board *board;
    int hired;
    struct worker workers[MAX_THREADS]; /* by share, so the first is not used */
};

/* Does the job that is on the board, with whoever turns up. */
void crew_run(struct crew *crew, struct board *board, struct tickets tickets);

/* Ends the workers. */
void crew_dismiss(struct crew *crew);

/* In the child of a fork, where they are gone. */
void crew_forget(struct crew *crew);

#endif
