/* Memory for benchmarks. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include "../source.h"

#include <stddef.h>

/* Zeroed, and aligned to a cache line. On huge pages if large, so that peers have them too. */
void *new_array(int64_t count, size_t size);
/* Zeroed, with no threads: for use within a timing. */
void *new_object(size_t size);

/* Starts a measurement of the most memory held at once, and returns what is held now. */
double memory_mark(void);
double memory_peak(void);

#endif
