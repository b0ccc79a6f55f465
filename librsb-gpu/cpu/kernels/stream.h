/* Reading a leaf's values, a step at a time. Only this file knows how they are stored. */
#ifndef RSBG_CPU_KERNELS_STREAM_H
#define RSBG_CPU_KERNELS_STREAM_H

#include "cpu/kernels/vector.h"

/* How far prefetching runs ahead, in all streams together. */
enum { BYTES_AHEAD = 2048 };

INLINE void prefetch_at(const void *stream, int distance, int bytes)
{
    enum { LINE = 64 };
    UNROLLED (line, (bytes + LINE - 1) / LINE)
        __builtin_prefetch((const char *)stream + (distance + line * LINE));
}

struct step {
    const void *at;
    enum storage storage;
    const scalar *table;
    int words;
    int size; /* in values */
};

/* The streams queue up: the one in front gives a step, and goes to the back. */
struct streams {
    const char *queue[STREAMS];
    struct step kind;
};

INLINE struct streams streams_of(const struct leaf *leaf, enum storage storage)
{
    struct streams streams = {.kind = {NULL, storage, leaf->table, leaf->words}};
    UNROLLED (k, STREAMS)
        streams.queue[k] = (const char *)leaf->values + k * leaf->stride;
    return streams;
}

/* The next `size` values; `dealt` as is_dealt says. */
INLINE struct step next_step(struct streams *streams, int size, bool dealt)
{
    struct step step = streams->kind;
    const char *front = streams->queue[0];
    int last = dealt ? STREAMS - 1 : 0;
    UNROLLED (k, last)
        streams->queue[k] = streams->queue[k + 1];
    streams->queue[last] = front + stored_step_bytes(step.storage, size, SCALAR_BYTES);
    step.size = size;
    step.at =
        step.storage == STORAGE_STEPS ? step.table + *(const uint16_t *)front : (const void *)front;
    return step;
}

INLINE void prefetch_values(const void *values, int bytes, bool dealt)
{
    prefetch_at(values, dealt ? BYTES_AHEAD / STREAMS : BYTES_AHEAD, bytes);
}

/* Codes come slowly enough for the hardware to fetch them unasked. */
INLINE void prefetch_step(struct step step, int size, bool dealt)
{
    if (!has_table(step.storage))
        prefetch_values(step.at, (int)stored_step_bytes(step.storage, size, SCALAR_BYTES), dealt);
}

/* codes[k], by way of a load that it shares with its neighbours. */
INLINE size_t code_at(const uint8_t *codes, int k)
{
    uint32_t four;
    memcpy(&four, codes + (k & ~3), sizeof four);
    return four >> 8 * (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? k & 3 : ~k & 3) & 0xff;
}

/* A table that fits two registers is a permutation of them. */
INLINE vec look_up(struct step step, int piece)
{
    const uint8_t *codes = step.at;
#ifdef KERNELS_AVX512
    if (SCALAR_BYTES == 8 && step.words <= 2 * LANES)
        return (vec)_mm512_permutex2var_pd(_mm512_loadu_pd(step.table),
                                           _mm512_cvtepu8_epi64(_mm_loadl_epi64(step.at)),
                                           _mm512_loadu_pd(step.table + LANES));
#endif
    size_t places[STRIP];
    UNROLLED (lane, STRIP)
        places[lane] = code_at(codes, lane);
    return gather_places(step.table, places, piece);
}

/* One piece of `count` of the step's values, from number `first`. */
INLINE vec load_values(struct step step, int first, int count, int piece)
{
    if (step.storage == STORAGE_BYTES)
        return look_up(step, piece);
    const int each = step.storage == STORAGE_FLOATS ? SCALAR_BYTES / 2 : SCALAR_BYTES;
    const int before = (first + piece * LANES) * each;
    const vec stored = load_within((const char *)step.at + before, lanes_of(count, piece) * each,
                                   step.size * each - before);
    return step.storage == STORAGE_FLOATS ? widen(stored) : stored;
}

#endif
