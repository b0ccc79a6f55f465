/* The host's OpenMP threads as a team. They spin between the host's parallel regions, so threads of
 * our own would find no free core. But a region waits for every one of them, and we cannot stop
 * their spinning; so they serve only a host that uses them itself, and only while they are prompt.
 */
#ifndef RSBG_MACHINE_OPENMP_H
#define RSBG_MACHINE_OPENMP_H

#include "machine/board.h"

/* How they have served one calling thread. All zeros is a clean record; times are clock_seconds. */
struct conduct {
    double delay;   /* lately, in seconds, less what is forgiven */
    double updated; /* when that was */
    double barred_until, barred_for;
    int widest; /* of the teams that it has had */
};

/* Whether the caller is in a parallel region, and the host allows none within it. */
bool openmp_forbids_threads(void);

bool openmp_serves(const struct conduct *conduct);

void openmp_run(struct conduct *conduct, struct board *board, const struct job *job);

/* Notes a region that has just waited `delay` seconds for its threads. */
void conduct_note(struct conduct *conduct, double delay, double now);

/* In the child of a fork, where GCC's OpenMP would wait for ever for the parent's threads. */
void openmp_forget(void);

/* A new thread inherits the one place to which OpenMP may have bound its maker. This gives it all
 * the places. */
void openmp_unbind(void);

#endif
