/* Vectors of scalars, for the type that `real` and PARTS name and the instruction set that the
 * compiler is told to use. Counts are of scalars, and constants once inlined.
 *
 * An instruction set supplies the type `vec`, and:
 *   load_bytes                a constant number of bytes, the rest zero; reads no more
 *   load_some, store_some     the same for a number known only at run time
 *   repeat_bytes              4, 8 or 16 bytes, all across
 *   join_quads                16-byte pieces, the rest zero
 *   widen                     doubles, from as many floats in the lower half
 *   slide                     a vector less its first scalar, and then the first of another
 *   swap_parts, real_parts, imaginary_parts     within each complex number */
#ifndef RSBG_CPU_KERNELS_VECTOR_H
#define RSBG_CPU_KERNELS_VECTOR_H

#include "cpu/kernels/leaf.h"

#include <stddef.h>
#include <string.h>

/* In a build to debug or sanitize, instances share their bodies, and compile 20 times faster. */
#if defined __NO_INLINE__ || defined __SANITIZE_ADDRESS__
#define INLINE static inline
#define UNROLLED(i, count) for (int(i) = 0; (i) < (count); (i)++)
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (int(i) = 0; (i) < (count); (i)++)
#endif

typedef struct {
    real part[PARTS];
} scalar;

typedef real pair __attribute__((vector_size(8)));
typedef real quad __attribute__((vector_size(16)));
typedef real half __attribute__((vector_size(32)));

enum { REAL_BYTES = sizeof(real), SCALAR_BYTES = sizeof(scalar), SINGLE = REAL_BYTES == 4 };

INLINE double eight_bytes(const void *from)
{
    double bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

#if defined KERNELS_AVX512
#include "cpu/kernels/isa_avx512.h"
#elif defined KERNELS_AVX2
#include "cpu/kernels/isa_avx2.h"
#elif defined KERNELS_NEON
#include "cpu/kernels/isa_neon.h"
#else
#include "cpu/kernels/isa_portable.h"
#endif

enum {
    LANES = sizeof(vec) / SCALAR_BYTES,
    QUAD_LANES = sizeof(quad) / SCALAR_BYTES,
    MOST_PIECES = (MAX_BLOCK + LANES - 1) / LANES
};

/* A run of scalars takes some vectors, its pieces, of which only the last may be partial. */
INLINE int pieces_of(int count)
{
    return (count + LANES - 1) / LANES;
}

INLINE int lanes_of(int count, int piece)
{
    return count - piece * LANES < LANES ? count - piece * LANES : LANES;
}

INLINE vec load_piece(const scalar *run, int count, int piece)
{
    return load_bytes(run + (ptrdiff_t)piece * LANES, lanes_of(count, piece) * SCALAR_BYTES);
}

/* As load_bytes, where `room` bytes may be read. Unless masks cost nothing, as with AVX-512, one
 * load too wide is the cheapest way to an odd number. */
INLINE vec load_within(const void *from, int bytes, int room)
{
    typedef int32_t words __attribute__((vector_size(sizeof(vec))));
    const int wider = bytes > 16 ? 32 : 16;
    if (sizeof(vec) > 32 || !(bytes & (bytes - 1)) || wider > room)
        return load_bytes(from, bytes);
    words kept = {0};
    UNROLLED (word, bytes / 4)
        kept[word] = -1;
    return (vec)((words)load_bytes(from, wider) & kept);
}

INLINE vec repeat(const scalar *from)
{
    return repeat_bytes(from, SCALAR_BYTES);
}

/* Adds `bytes` of v, from `offset` on, to memory. */
#define ADD_AS(type, to, v, offset)                                                                \
    do {                                                                                           \
        type sum, term;                                                                            \
        memcpy(&sum, to, sizeof sum);                                                              \
        memcpy(&term, (const char *)&(v) + (offset), sizeof term);                                 \
        sum += term;                                                                               \
        memcpy(to, &sum, sizeof sum);                                                              \
    } while (0)

INLINE void add_bytes(void *to, vec v, int offset, int bytes)
{
    if (bytes == sizeof(vec))
        ADD_AS(vec, to, v, 0);
    else if (bytes == REAL_BYTES)
        *(real *)to += v[offset / REAL_BYTES];
    else if (bytes == sizeof(pair))
        ADD_AS(pair, to, v, offset);
    else if (bytes == sizeof(quad))
        ADD_AS(quad, to, v, offset);
    else if (sizeof(half) < sizeof(vec))
        ADD_AS(half, to, v, offset);
}

/* In powers of two, not under a mask: a later load can be served from such a store at once. */
INLINE void add_piece(scalar *run, int count, int piece, vec v)
{
    int bytes = lanes_of(count, piece) * SCALAR_BYTES;
    char *to = (char *)(run + (ptrdiff_t)piece * LANES);
    UNROLLED (bit, 5) {
        int size = 64 >> bit, offset = bytes & -2 * size;
        if (bytes & size)
            add_bytes(to + offset, v, offset, size);
    }
}

/* *to += the sum of v, whose lanes past `count` are zero. */
INLINE void add_total(scalar *to, vec v, int count)
{
    quad quads[4] = {0};
    memcpy(quads, &v, sizeof v);
    if (count > 2 * QUAD_LANES && LANES > 2 * QUAD_LANES) {
        half halves[2];
        memcpy(halves, quads, sizeof halves);
        halves[0] += halves[1];
        memcpy(quads, halves, sizeof(half));
    }
    quad sum = count > QUAD_LANES && LANES > QUAD_LANES ? quads[0] + quads[1] : quads[0];
    UNROLLED (part, PARTS) {
        real total = sum[part];
        UNROLLED (lane, QUAD_LANES)
            if (lane > 0 && lane < count)
                total += sum[lane * PARTS + part];
        to->part[part] += total;
    }
}

/* at[k], by way of a load that it shares with its neighbour: loads are what slices run out of. */
INLINE size_t place_at(const uint16_t *at, int k)
{
    uint32_t two;
    memcpy(&two, at + (k & ~1), sizeof two);
    return (k & 1) == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? two >> 16 : two & 0xffff;
}

/* Scalar loads: on most processors no slower than the gather instructions, on some far faster. */
INLINE quad gather_quad(const scalar *x, const size_t at[])
{
    typedef float floats __attribute__((vector_size(16)));
    typedef double doubles __attribute__((vector_size(16)));
    const float *single = (const float *)x;
    if (QUAD_LANES == 4)
        return (quad)(floats){single[at[0]], single[at[1]], single[at[2]], single[at[3]]};
    if (QUAD_LANES == 2)
        return (quad)(doubles){eight_bytes(x + at[0]), eight_bytes(x + at[1])};
    quad whole;
    memcpy(&whole, x + at[0], sizeof whole);
    return whole;
}

/* One piece of x[at[0]], ..., x[at[STRIP - 1]]. */
INLINE vec gather_places(const scalar *x, const size_t at[STRIP], int piece)
{
    quad quads[4] = {0};
    int count = lanes_of(STRIP, piece) / QUAD_LANES;
    UNROLLED (q, count)
        quads[q] = gather_quad(x, &at[piece * LANES + q * QUAD_LANES]);
    return join_quads(quads, count);
}

INLINE vec gather_piece(const scalar *x, const uint16_t *at, int piece)
{
    size_t places[STRIP];
    UNROLLED (lane, STRIP)
        places[lane] = place_at(at, lane);
    return gather_places(x, places, piece);
}

/* One lane after another, so that places may repeat. */
INLINE void scatter_piece(scalar *y, const uint16_t *at, int piece, vec v)
{
    int count = lanes_of(STRIP, piece);
    UNROLLED (lane, count)
        add_bytes(y + place_at(at, piece * LANES + lane), v, lane * SCALAR_BYTES, SCALAR_BYTES);
}

#endif
