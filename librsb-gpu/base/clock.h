#ifndef RSBG_BASE_CLOCK_H
#define RSBG_BASE_CLOCK_H

#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Seconds since an arbitrary moment; never runs backwards. */
static inline double clock_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* Seconds for which this thread has had a core. */
static inline double thread_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

#endif
