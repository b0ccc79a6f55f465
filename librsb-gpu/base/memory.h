/* Arrays of `count` items. NULL means failure, an overflowing size included, and never an empty
 * array. All of them are released with free(). */
#ifndef RSBG_BASE_MEMORY_H
#define RSBG_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Untouched, and aligned to a cache line; large arrays lie on huge pages. */
void *allocate(int64_t count, size_t size);
void *allocate_zeroed(int64_t count, size_t size);

/* Makes room for `count` items in the array that `address` points to, keeping its content and
 * growing geometrically. On failure the array stays as it was. */
bool reserve(void *address, int64_t *capacity, int64_t count, size_t size);

#endif
