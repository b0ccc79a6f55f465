/* Memory for one thread's leaves: in the order that it reads them, and first touched by itself. */
#ifndef RSBG_RSB_ARENA_H
#define RSBG_RSB_ARENA_H

#include <stdint.h>

struct arena {
    int64_t expected, used; /* bytes in all; start the rest at zero */
    struct chunk *last;
    char *next;
    int64_t left;
};

/* Aligned to a cache line; NULL if memory has run out. */
void *arena_take(struct arena *arena, int64_t bytes);
void arena_destroy(struct arena *arena);

#endif
