/* Memory for one thread's leaves: in the order that it reads them, and first touched by itself.
 * An arena has one or more parallel streams, and hands out the same stretch of each. */
#ifndef RSBG_CPU_RSB_ARENA_H
#define RSBG_CPU_RSB_ARENA_H

#include <stdint.h>

/* One allocation for all arenas of a plan, so that a small plan takes few huge pages. */
struct slab {
    char *memory;
    int64_t bytes;
    _Atomic int64_t taken;
};

/* Has each huge page of its first `bytes` cleared by one thread, where the shares are so small that
 * several would find it missing at once and each clear one. */
void slab_prepare(const struct slab *slab, int64_t bytes, int threads);

struct arena {
    struct slab *slab; /* only while it is being filled */
    int streams;
    int64_t expected; /* bytes in all; start the rest at zero */
    int64_t used;
    int64_t stride;     /* from one stream to the next, in what was taken last */
    struct chunk *last; /* of those that the slab had no room for */
    char *next;
    int64_t left; /* in each stream */
};

/* `bytes` in each stream, aligned to a cache line; NULL if memory has run out. */
void *arena_take(struct arena *arena, int64_t bytes);
void arena_destroy(struct arena *arena);

#endif
