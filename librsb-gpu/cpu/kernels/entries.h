/* One entry at a time: coordinates, and CSR as a solver holds it. */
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

enum { ENTRIES_AHEAD = 48, PIECE = 8 };

/* What is left of a row. */
struct row {
    const int32_t *index;
    const scalar *value;
    int64_t ahead; /* entries, to the one whose element is prefetched */
    scalar mine;   /* its element of x, to scatter */
};

INLINE void take_entry(scalar *sum, struct row *row, const struct scalar_side *gather,
                       const struct scalar_side *scatter, enum sweep sweep, bool prefetches)
{
    if (prefetches)
        __builtin_prefetch((sweep & SWEEP_GATHER ? gather->x : scatter->y) +
                           row->index[row->ahead]);
    if (sweep & SWEEP_GATHER)
        accumulate(sum, times(*row->value, gather->sign, gather->x[*row->index]));
    if (sweep & SWEEP_SCATTER)
        accumulate(&scatter->y[*row->index], times(*row->value, scatter->sign, row->mine));
    row->index++;
    row->value++;
}

/* Each addition to a sum waits for the one before. So a long row is summed in pieces, which the
 * core overlaps as it does short rows. */
INLINE void multiply_rows(const struct leaf *leaf, const struct call *call, enum sweep sweep,
                          bool prefetches)
{
    struct scalar_side gather = scalar_side_of(&call->gather);
    struct scalar_side scatter = scalar_side_of(&call->scatter);
    struct row row = {leaf->indices, .value = leaf->values};
    const int64_t *starts = leaf->starts;
    if (sweep & SWEEP_GATHER)
        gather.x -= leaf->cols.begin;
    if (sweep & SWEEP_SCATTER)
        scatter.y -= leaf->cols.begin;
    for (int64_t i = 0, rows = leaf->strips, end = starts[rows]; i < rows; i++) {
        int64_t left = starts[i + 1] - starts[i];
        scalar sum = {{0}};
        if (sweep & SWEEP_SCATTER)
            row.mine = times(scatter.alpha, 1, scatter.x[i]);
        row.ahead = end - starts[i + 1] > ENTRIES_AHEAD ? ENTRIES_AHEAD : 0;
        for (; left >= 3 * (int64_t)PIECE; left -= PIECE) {
            scalar piece = {{0}};
            UNROLLED (k, PIECE)
                take_entry(&piece, &row, &gather, &scatter, sweep, prefetches);
            accumulate(&sum, piece);
        }
#pragma GCC unroll 2
        for (; left > 0; left--)
            take_entry(&sum, &row, &gather, &scatter, sweep, prefetches);
        if (sweep & SWEEP_GATHER)
            accumulate(&gather.y[i], times(gather.alpha, 1, sum));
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
