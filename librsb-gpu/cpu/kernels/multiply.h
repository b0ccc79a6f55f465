/* The one piece of arithmetic, sum + a x, for real and complex scalars alike. */
#ifndef RSBG_CPU_KERNELS_MULTIPLY_H
#define RSBG_CPU_KERNELS_MULTIPLY_H

#include "cpu/kernels/vector.h"

/* x, made ready to multiply. With a = (p, q) and x = (u, v):
 *
 *         a x = (p, q) (u,  u) + (q, p) (-v, v)
 *   conj(a) x = (p, q) (u, -u) + (q, p) ( v, v)
 *
 * so conjugation is a matter of signs, and needs no kernel of its own. */
struct factor {
    vec direct, crossed;
};

INLINE vec multiply_add(vec sum, vec a, struct factor x)
{
    sum += a * x.direct;
    return PARTS == 1 ? sum : sum + swap_parts(a) * x.crossed;
}

INLINE vec multiply(vec a, struct factor x)
{
    return PARTS == 1 ? a * x.direct : a * x.direct + swap_parts(a) * x.crossed;
}

INLINE vec repeat_complex(double _Complex z)
{
    scalar rounded;
    UNROLLED (part, PARTS)
        rounded.part[part] = (real)(part ? __imag__ z : __real__ z);
    return repeat(&rounded);
}

INLINE struct factor signs_of(bool conjugate)
{
    return (struct factor){repeat_complex(__builtin_complex(1.0, conjugate ? -1.0 : 1.0)),
                           repeat_complex(__builtin_complex(conjugate ? 1.0 : -1.0, 1.0))};
}

INLINE struct factor factor_of(vec x, struct factor signs)
{
    if (PARTS == 1)
        return (struct factor){.direct = x};
    return (struct factor){real_parts(x) * signs.direct, imaginary_parts(x) * signs.crossed};
}

/* The operands of one direction, typed and in registers. */
struct side {
    const scalar *x;
    scalar *y;
    struct factor alpha, signs;
};

INLINE struct side side_of(const struct operands *operands)
{
    return (struct side){operands->x, operands->y,
                         factor_of(repeat_complex(operands->alpha), signs_of(false)),
                         signs_of(operands->conjugate)};
}

/* alpha x, which a strip scatters: alpha is paid for once a strip, not once a value. */
INLINE struct factor scaled_factor(vec x, const struct side *side)
{
    return factor_of(multiply(x, side->alpha), side->signs);
}

#endif
