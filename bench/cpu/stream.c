/* The measured bandwidth: the time to read a given number of bytes, and do nothing with them. */
#include "contenders.h"
#include "support.h"

#include <stdlib.h>

#ifdef __x86_64__
#define WIDEST_LOADS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_LOADS
#endif

enum { CHUNK_WORDS = 2048, STREAMS = 4 };

struct stream {
    uint64_t *words;
    int64_t chunks; /* in each stream */
    uint64_t sum;   /* keeps the loads alive */
};

/* Several streams side by side keep more cache lines in flight than one. */
WIDEST_LOADS static uint64_t read_chunk(const uint64_t *words, int64_t stride)
{
    uint64_t sum = 0;
#pragma omp simd reduction(^ : sum)
    for (int i = 0; i < CHUNK_WORDS; i++)
        sum ^= words[i] ^ words[i + stride] ^ words[i + 2 * stride] ^ words[i + 3 * stride];
    return sum;
}

static bool read_all(void *state, __attribute__((unused)) const struct task *task)
{
    struct stream *stream = state;
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) reduction(^ : sum)
    for (int64_t chunk = 0; chunk < stream->chunks; chunk++)
        sum ^= read_chunk(stream->words + chunk * CHUNK_WORDS, stream->chunks * CHUNK_WORDS);
    stream->sum = sum;
    return true;
}

static void destroy(void *state)
{
    free(((struct stream *)state)->words);
    free(state);
}

void enter_stream(struct race *race, double bytes)
{
    const double chunk_bytes = (double)sizeof(uint64_t) * CHUNK_WORDS * STREAMS;
    struct stream *stream = new_array(1, sizeof *stream);
    stream->chunks = 1 + (int64_t)(bytes / chunk_bytes);
    stream->words = new_array(stream->chunks * CHUNK_WORDS * STREAMS, sizeof *stream->words);
    struct contender contender = {.name = "stream",
                                  .role = ROLE_STREAM,
                                  .state = stream,
                                  .run = read_all,
                                  .destroy = destroy,
                                  .bytes = (double)stream->chunks * chunk_bytes};
    race_enter(race, contender);
}
