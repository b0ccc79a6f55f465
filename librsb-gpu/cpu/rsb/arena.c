#include "cpu/rsb/arena.h"

#include "base/arithmetic.h"
#include "base/memory.h"

#include <stdlib.h>

/* The first cache line of each allocation. */
struct chunk {
    struct chunk *previous;
};

/* Streams are spaced evenly within a page, lest they meet in the same sets of a cache. */
static bool add_chunk(struct arena *arena, int64_t least)
{
    enum { PAGE = 4096 };
    int64_t wanted = max64(arena->expected - arena->used, arena->used / 4) / arena->streams;
    int64_t stride = round_up(max64(least, wanted), PAGE) + PAGE / arena->streams;
    struct chunk *chunk = allocate(stride * arena->streams + CACHE_LINE, 1);
    if (!chunk)
        return false;
    chunk->previous = arena->last;
    arena->last = chunk;
    arena->next = (char *)chunk + CACHE_LINE;
    arena->left = arena->stride = stride;
    return true;
}

void *arena_take(struct arena *arena, int64_t bytes)
{
    bytes = round_up(bytes, CACHE_LINE);
    if ((!arena->last || bytes > arena->left) && !add_chunk(arena, bytes))
        return NULL;
    arena->next += bytes;
    arena->left -= bytes;
    arena->used += bytes * arena->streams;
    return arena->next - bytes;
}

void arena_destroy(struct arena *arena)
{
    for (struct chunk *chunk = arena->last, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}
