#include "cpu/rsb/arena.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "machine/team.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The first cache line of each allocation. */
struct chunk {
    struct chunk *previous;
};

static void touch_pages(const void *slab, int64_t begin, int64_t end)
{
    for (int64_t page = begin; page < end; page++)
        ((const struct slab *)slab)->memory[page * HUGE_PAGE] = 0;
}

void slab_prepare(const struct slab *slab, int64_t bytes, int threads)
{
    if (bytes < (int64_t)threads * HUGE_PAGE)
        team_loop(threads, divide_up(bytes, HUGE_PAGE), touch_pages, slab);
}

static char *take_from_slab(struct slab *slab, int64_t bytes)
{
    const int64_t at = atomic_fetch_add(&slab->taken, bytes);
    return at + bytes <= slab->bytes ? slab->memory + at : NULL;
}

static char *take_from_heap(struct arena *arena, int64_t bytes)
{
    struct chunk *chunk = allocate(bytes + CACHE_LINE, 1);
    if (!chunk)
        return NULL;
    chunk->previous = arena->last;
    arena->last = chunk;
    return (char *)chunk + CACHE_LINE;
}

/* Streams are spaced evenly within a page, lest they meet in the same sets of a cache. */
static bool add_chunk(struct arena *arena, int64_t least)
{
    enum { PAGE = 4096 };
    int64_t wanted = max64(arena->expected - arena->used, arena->used / 16) / arena->streams;
    arena->left = arena->stride = round_up(max64(least, wanted), PAGE) + PAGE / arena->streams;
    arena->next = take_from_slab(arena->slab, arena->stride * arena->streams);
    if (!arena->next)
        arena->next = take_from_heap(arena, arena->stride * arena->streams);
    return arena->next;
}

void *arena_take(struct arena *arena, int64_t bytes)
{
    bytes = round_up(bytes, CACHE_LINE);
    if ((!arena->next || bytes > arena->left) && !add_chunk(arena, bytes))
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
