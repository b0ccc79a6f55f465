/* Many row-major vectors: the lanes run across the vectors, and each value is repeated over them.
 * An encoding then only says where its values lie, so one body serves them all. */
#ifndef RSBG_KERNELS_MANY_H
#define RSBG_KERNELS_MANY_H

#include "kernels/multiply.h"

struct many_side {
    struct side side;
    int64_t ldx, ldy;
    int bytes; /* of a row of X or Y */
};

INLINE struct many_side many_side_of(const struct operands *operands, int vectors)
{
    return (struct many_side){side_of(operands), operands->ldx, operands->ldy,
                              vectors * SCALAR_BYTES};
}

INLINE vec row_of_x(const struct many_side *many, int64_t row)
{
    return load_some(many->side.x + row * many->ldx, many->bytes);
}

INLINE void add_to_row(const struct many_side *many, int64_t row, vec v)
{
    scalar *y = many->side.y + row * many->ldy;
    store_some(y, load_some(y, many->bytes) + v, many->bytes);
}

INLINE int64_t index_at(const struct leaf *leaf, enum encoding encoding, int64_t place)
{
    return encoding == ENCODING_CSR ? ((const int32_t *)leaf->indices)[place]
                                    : ((const uint16_t *)leaf->indices)[place];
}

/* The row or column of a lane, in the list that starts at `place`. */
INLINE int64_t lane_index(const struct leaf *leaf, enum encoding encoding, int64_t place, int lane)
{
    return encoding == ENCODING_SLICES ? index_at(leaf, encoding, place + lane)
                                       : index_at(leaf, encoding, place) + lane;
}

/* `height` values, `stride` apart, that lie in one column and in as many rows of the strip. */
INLINE void many_column(vec *sums, const struct factor *mine, const scalar *values,
                        ptrdiff_t stride, int height, int64_t column,
                        const struct many_side *gather, const struct many_side *scatter,
                        enum sweep sweep)
{
    struct factor x = {0};
    vec theirs = {0};
    if (sweep & SWEEP_GATHER)
        x = factor_of(row_of_x(gather, column), gather->side.signs);
    UNROLLED (i, height) {
        vec a = repeat(values + i * stride);
        if (sweep & SWEEP_GATHER)
            sums[i] = multiply_add(sums[i], a, x);
        if (sweep & SWEEP_SCATTER)
            theirs = i ? multiply_add(theirs, a, mine[i]) : multiply(a, mine[i]);
    }
    if (sweep & SWEEP_SCATTER)
        add_to_row(scatter, column, theirs);
}

INLINE void multiply_many(const struct leaf *leaf, const struct call *call, enum encoding encoding,
                          int r, enum sweep sweep)
{
    const struct many_side gather = many_side_of(&call->gather, call->vectors);
    const struct many_side scatter = many_side_of(&call->scatter, call->vectors);
    const struct leaf own = *leaf;
    const int c = encoding == ENCODING_BLOCKS ? own.c : 1;
    const int places = encoding == ENCODING_SLICES ? STRIP : 1;
    const bool tall = block_is_column_major(r, c);
    const scalar *values = own.values;
    for (int64_t strip = 0, place = 0; strip < own.strips; strip++) {
        const int64_t rows = place;
        vec sums[MAX_BLOCK] = {0};
        struct factor mine[MAX_BLOCK];
        if (sweep & SWEEP_SCATTER)
            UNROLLED (i, r)
                mine[i] = scaled_factor(row_of_x(&scatter, lane_index(&own, encoding, rows, i)),
                                        &scatter.side);
        place += places;
        int64_t steps = encoding == ENCODING_COO ? 1 : index_at(&own, encoding, place++);
        for (; steps > 0; steps--, place += places) {
            if (encoding == ENCODING_BLOCKS)
                for (ptrdiff_t j = 0; j < c; j++) {
                    prefetch_ahead(values + j * r, r * SCALAR_BYTES);
                    many_column(sums, mine, values + (tall ? j * r : j), tall ? 1 : c, r,
                                index_at(&own, encoding, place) + j, &gather, &scatter, sweep);
                }
            else {
                prefetch_ahead(values, r * SCALAR_BYTES);
                UNROLLED (i, r)
                    many_column(sums + i, mine + i, values + i, 0, 1,
                                lane_index(&own, encoding, place, i), &gather, &scatter, sweep);
            }
            values += (ptrdiff_t)r * c;
        }
        if (sweep & SWEEP_GATHER)
            UNROLLED (i, r)
                add_to_row(&gather, lane_index(&own, encoding, rows, i),
                           multiply(sums[i], gather.side.alpha));
    }
}

#endif
