/* A benchmark has nothing to save, so where something fails it says why and exits. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <rsb-gpu.h>

#include <stddef.h>

void require(rsbg_status status, const rsbg_error *error);

/* From a file or, if there is none and `source` has a colon, from a recipe. */
rsbg_matrix *read_or_generate(const char *source);

/* Zeroed, and aligned to a cache line. On huge pages if large, so that peers have them too. */
void *new_array(int64_t count, size_t size);
/* Zeroed, with no threads: for use within a timing. */
void *new_object(size_t size);

/* Starts a measurement of the most memory held at once, and returns what is held now. */
double memory_mark(void);
double memory_peak(void);

#endif
