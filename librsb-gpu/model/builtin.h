/* The model before any training: the bytes and the loads that a kernel needs, on a typical core. */
#ifndef RSBG_MODEL_BUILTIN_H
#define RSBG_MODEL_BUILTIN_H

#include "machine/machine.h"
#include "rsb/format.h"

/* Bytes per second, over a working set of `bytes`. */
double builtin_bandwidth(const struct machine *machine, double bytes, int threads);

/* For one thread, in cache. */
double builtin_seconds(enum isa isa, rsbg_type type, struct format format, enum sweep sweep,
                       struct tally tally);

/* The same for eight vectors. */
double builtin_many_seconds(enum isa isa, rsbg_type type, struct format format, double rows,
                            double values);

#endif
