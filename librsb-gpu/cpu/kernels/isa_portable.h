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

INLINE vec slide(vec v, vec next)
{
    enum { REALS = 16 / REAL_BYTES };
    vec slid = v;
    UNROLLED (lane, REALS)
        slid[lane] = (lane + PARTS < REALS ? v : next)[(lane + PARTS) % REALS];
    return slid;
}

/* Each lane takes the one whose number is its own, ANDed and then XORed with these. */
INLINE vec permute_pairs(vec v, int keep, int flip)
{
    vec permuted = v;
    UNROLLED (lane, 16 / REAL_BYTES)
        permuted[lane] = v[(lane & keep) ^ flip];
    return permuted;
}

INLINE vec swap_parts(vec v)
{
    return permute_pairs(v, ~0, 1);
}

INLINE vec real_parts(vec v)
{
    return permute_pairs(v, ~1, 0);
}

INLINE vec imaginary_parts(vec v)
{
    return permute_pairs(v, ~1, 1);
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
