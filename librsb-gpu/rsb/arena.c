#include "rsb/arena.h"

#include "base/arithmetic.h"
#include "base/memory.h"

#include <stdlib.h>

/* The first cache line of each allocation. */
struct chunk {
    struct chunk *previous;
};

void *arena_take(struct arena *arena, int64_t bytes)
{
    bytes = round_up(bytes, CACHE_LINE);
    if (!arena->last || bytes > arena->left) {
        int64_t size = max64(bytes, max64(arena->expected - arena->used, arena->used / 4));
        struct chunk *chunk = allocate(size + CACHE_LINE, 1);
        if (!chunk)
            return NULL;
        chunk->previous = arena->last;
        arena->last = chunk;
        arena->next = (char *)chunk + CACHE_LINE;
        arena->left = size;
    }
    arena->next += bytes;
    arena->left -= bytes;
    arena->used += bytes;
    return arena->next - bytes;
}

void arena_destroy(struct arena *arena)
{
    for (struct chunk *chunk = arena->last, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}
