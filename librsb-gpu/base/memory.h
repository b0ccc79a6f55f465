/* Arrays of `count` items. NULL means failure, an overflowing size included, and never an empty
 * array. All of them are released with free(). */
#ifndef RSBG_BASE_MEMORY_H
#define RSBG_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* For a function that only prefetches. GCC finds that it has no effect, and drops a call to it. */
#define PREFETCHING static inline __attribute__((always_inline))

/* Untouched, and aligned to a cache line; large arrays lie on huge pages. */
void *allocate(int64_t count, size_t size);
void *allocate_zeroed(int64_t count, size_t size);

/* The first touch of a huge page costs no more than that of 30 small ones. So memory that is about
 * to be filled lies on huge pages to its end, unless it is tiny. Once it is known how many bytes
 * are in use, the rest of their last page is given back. */
void *allocate_generously(int64_t bytes);
void give_back_rest(void *array, int64_t bytes, int64_t used);
/* Both at once, for an array that will be filled. */
void *allocate_to_fill(int64_t count, size_t size);

/* Makes room for `count` items in the array that `address` points to, keeping its content and
 * growing geometrically. On failure the array stays as it was. */
bool reserve(void *address, int64_t *capacity, int64_t count, size_t size);

#endif
