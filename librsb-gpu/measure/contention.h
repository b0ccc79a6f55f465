/* Whether other work keeps our threads from their cores. Steady competition slows all trials alike,
 * so their spread does not show it. */
#ifndef RSBG_MEASURE_CONTENTION_H
#define RSBG_MEASURE_CONTENTION_H

#include "method/device.h"

/* Probes made in the course of some timings. All zeros has made none. */
struct contention {
    double latest, sum; /* of the shares of its time that the worst served thread waited */
    int64_t probes;
    double next; /* when one is due, by clock_seconds */
};

/* A thread that waits for a greater share of its time has a rival. */
#define BUSY_SHARE 0.2

/* Takes some hundredths of a second. With the option `contention` ignored it finds none. */
void contention_probe(struct contention *contention, const struct device *device,
                      const rsbg_options *options);

/* The same, but at most once a second. */
void contention_watch(struct contention *contention, const struct device *device,
                      const rsbg_options *options);

static inline bool contention_is_high(const struct contention *contention)
{
    return contention->latest > BUSY_SHARE;
}

#endif
