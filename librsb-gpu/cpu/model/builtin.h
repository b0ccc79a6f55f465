/* The model before any training: the bytes and the loads that a kernel needs, on a typical core. */
#ifndef RSBG_CPU_MODEL_BUILTIN_H
#define RSBG_CPU_MODEL_BUILTIN_H

#include "cpu/encodings/encoding.h"
#include "machine/machine.h"

/* Bytes per second, over a working set of `bytes`. */
double builtin_bandwidth(const struct machine *machine, double bytes, int threads);

/* For one thread, in cache. */
double builtin_seconds(struct core core, struct format format, struct tally tally);

/* The same for eight vectors. */
double builtin_many_seconds(struct core core, struct format format, double rows, double values);

extern const double builtin_cycle; /* in seconds */

#endif
