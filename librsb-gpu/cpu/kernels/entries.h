/* One entry at a time: coordinates, and CSR as a solver's own loop would run it. */
#ifndef RSBG_CPU_KERNELS_ENTRIES_H
#define RSBG_CPU_KERNELS_ENTRIES_H

#include "cpu/kernels/vector.h"

struct scalar_side {
    const scalar *x;
    scalar *y;
    scalar alpha;
    real sign; /* of the imaginary part of a */
};

INLINE struct scalar_side scalar_side_of(const struct operands *operands)
{
    struct scalar_side side = {operands->x, operands->y, {{0}}, operands->conjugate ? -1 : 1};
    UNROLLED (part, PARTS)
        side.alpha.part[part] = (real)(part ? __imag__ operands->alpha : __real__ operands->alpha);
    return side;
}

INLINE scalar times(scalar a, real sign, scalar x)
{
    enum { RE = 0, IM = PARTS - 1 };
    scalar product = {{a.part[RE] * x.part[RE]}};
    if (PARTS == 2) {
        product.part[RE] -= sign * a.part[IM] * x.part[IM];
        product.part[IM] = a.part[RE] * x.part[IM] + sign * a.part[IM] * x.part[RE];
    }
    return product;
}

INLINE void accumulate(scalar *sum, scalar term)
{
    UNROLLED (part, PARTS)
        sum->part[part] += term.part[part];
}

INLINE void add_entry(const struct scalar_side *side, int to, scalar a, int from)
{
    accumulate(&side->y[to], times(side->alpha, 1, times(a, side->sign, side->x[from])));
}

INLINE void multiply_coo(const struct leaf *leaf, const struct call *call,
                         __attribute__((unused)) unsigned form,
                         __attribute__((unused)) enum storage storage, enum sweep sweep)
{
    const struct scalar_side gather = scalar_side_of(&call->gather);
    const struct scalar_side scatter = scalar_side_of(&call->scatter);
    const uint16_t *index = leaf->indices;
    const scalar *value = leaf->values;
    for (int64_t left = leaf->strips; left > 0; left--, index += 2, value++) {
        if (sweep & SWEEP_GATHER)
            add_entry(&gather, index[0], *value, index[1]);
        if (sweep & SWEEP_SCATTER)
            add_entry(&scatter, index[1], *value, index[0]);
    }
}

enum { ENTRIES_AHEAD = 48 };

/* Speed-ups are told in this kernel's time, so it must keep up with a plain loop. Without the
 * unrolling it reaches only 0.6 of that on some processors. */
INLINE void multiply_rows(const struct leaf *leaf, const struct call *call, enum sweep sweep,
                          bool prefetches)
{
    const struct scalar_side gather = scalar_side_of(&call->gather);
    const struct scalar_side scatter = scalar_side_of(&call->scatter);
    const int32_t *index = leaf->indices;
    const scalar *value = leaf->values;
    const int64_t *starts = leaf->starts, corner = leaf->cols.begin;
    const int32_t *const end = index + (starts[leaf->strips] - starts[0]);
    const scalar *x = sweep & SWEEP_GATHER ? gather.x - corner : NULL;
    for (int64_t row = 0, rows = leaf->strips; row < rows; row++) {
        int64_t steps = starts[row + 1] - starts[row];
        scalar sum = {{0}}, mine = {{0}};
        if (sweep & SWEEP_SCATTER)
            mine = times(scatter.alpha, 1, scatter.x[row]);
        const int32_t *later = end - index > steps + ENTRIES_AHEAD ? index + ENTRIES_AHEAD : index;
#pragma GCC unroll 2
        for (int64_t k = 0; k < steps; k++) {
            if (prefetches)
                __builtin_prefetch(sweep & SWEEP_GATHER ? &x[later[k]]
                                                        : &scatter.y[later[k] - corner]);
            if (sweep & SWEEP_GATHER)
                accumulate(&sum, times(value[k], gather.sign, x[index[k]]));
            if (sweep & SWEEP_SCATTER)
                accumulate(&scatter.y[index[k] - corner], times(value[k], scatter.sign, mine));
        }
        index += steps;
        value += steps;
        if (sweep & SWEEP_GATHER)
            accumulate(&gather.y[row], times(gather.alpha, 1, sum));
    }
}

INLINE void multiply_csr(const struct leaf *leaf, const struct call *call,
                         __attribute__((unused)) unsigned form,
                         __attribute__((unused)) enum storage storage, enum sweep sweep)
{
    if (leaf->scattered)
        multiply_rows(leaf, call, sweep, true);
    else
        multiply_rows(leaf, call, sweep, false);
}

#endif
