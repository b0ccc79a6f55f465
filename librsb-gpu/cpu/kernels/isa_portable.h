/* 16-byte vectors in the compiler's own notation, for any target. */
#ifndef RSBG_CPU_KERNELS_ISA_PORTABLE_H
#define RSBG_CPU_KERNELS_ISA_PORTABLE_H

#define THIS_ISA portable

typedef quad vec;

INLINE vec load_bytes(const void *from, int bytes)
{
    typedef real unaligned __attribute__((aligned(4), may_alias)); /* it may be two floats */
    const unaligned *reals = from;
    vec v = {0};
    if (bytes == sizeof v || bytes < REAL_BYTES)
        memcpy(&v, from, (size_t)bytes);
    else
        UNROLLED (lane, 3)
            if (lane < bytes / REAL_BYTES)
                v[lane % (16 / REAL_BYTES)] = reals[lane];
    return v;
}

INLINE vec load_some(const void *from, int bytes)
{
    return load_bytes(from, bytes);
}

INLINE void store_some(void *to, vec v, int bytes)
{
    if (bytes == sizeof v)
        memcpy(to, &v, sizeof v);
    else
        for (int lane = 0; lane < bytes / REAL_BYTES; lane++)
            ((real *)to)[lane] = v[lane];
}

INLINE vec join_quads(const quad quads[], int count)
{
    return quads[count - 1];
}

INLINE vec widen(vec v)
{
    typedef float floats __attribute__((vector_size(16)));
    typedef double doubles __attribute__((vector_size(16)));
    return (vec)(doubles){((floats)v)[0], ((floats)v)[1]};
}

enum { REALS = sizeof(vec) / REAL_BYTES };

/* Lanes are numbered through both vectors. With doubles, only the first two choices count. */
INLINE vec choose_lanes(vec v, vec next, int a, int b, int c, int d)
{
    typedef float floats __attribute__((vector_size(16)));
    typedef double doubles __attribute__((vector_size(16)));
#define LANE(n) ((n) < REALS ? v : next)[(n) % REALS]
    return SINGLE ? (vec)(floats){(float)LANE(a), (float)LANE(b), (float)LANE(c), (float)LANE(d)}
                  : (vec)(doubles){LANE(a), LANE(b)};
#undef LANE
}

INLINE vec slide(vec v, vec next)
{
    return choose_lanes(v, next, PARTS, PARTS + 1, PARTS + 2, PARTS + 3);
}

INLINE vec swap_parts(vec v)
{
    return choose_lanes(v, v, 1, 0, 3, 2);
}

INLINE vec real_parts(vec v)
{
    return choose_lanes(v, v, 0, 0, 2, 2);
}

INLINE vec imaginary_parts(vec v)
{
    return choose_lanes(v, v, 1, 1, 3, 3);
}

INLINE vec repeat_bytes(const void *from, int bytes)
{
    const real *reals = from;
    vec v = {0};
    UNROLLED (lane, 16 / REAL_BYTES)
        v[lane] = reals[lane % (bytes / REAL_BYTES)];
    return v;
}

#endif
