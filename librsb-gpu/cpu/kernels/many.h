/* Many row-major vectors: the lanes run across the vectors, and each value is repeated over them.
 * An encoding then only says where its values lie, so one body serves them all. */
#ifndef RSBG_CPU_KERNELS_MANY_H
#define RSBG_CPU_KERNELS_MANY_H

#include "cpu/kernels/multiply.h"
#include "cpu/kernels/stream.h"

/* A sweep takes either a whole row of this many pieces, or one piece under a mask. */
enum { ROW_PIECES = LANES < 8 ? 2 : 1, MANY_WIDTH = ROW_PIECES * LANES };

struct many_side {
    struct side side;
    int64_t ldx, ldy;
    int first; /* vector */
    int bytes; /* under the mask */
    bool whole;
};

struct row_sums {
    vec of[ROW_PIECES];
};

struct row_factors {
    struct factor of[ROW_PIECES];
};

INLINE struct many_side many_side_of(const struct operands *operands, int first, int vectors,
                                     bool whole)
{
    int bytes = lanes_of(vectors - first, 0) * SCALAR_BYTES;
    return (struct many_side){side_of(operands), operands->ldx, operands->ldy, first, bytes, whole};
}

INLINE int pieces_in_row(const struct many_side *many)
{
    return many->whole ? ROW_PIECES : 1;
}

INLINE vec piece_of_x(const struct many_side *many, int64_t row, int piece)
{
    const scalar *x = many->side.x + many->first + row * many->ldx;
    return many->whole ? load_piece(x, MANY_WIDTH, piece) : load_some(x, many->bytes);
}

INLINE void add_to_row(const struct many_side *many, int64_t row, int piece, vec v)
{
    scalar *y = many->side.y + many->first + row * many->ldy;
    if (many->whole)
        add_piece(y, MANY_WIDTH, piece, v);
    else
        store_some(y, load_some(y, many->bytes) + v, many->bytes);
}

INLINE int64_t index_at(const struct leaf *leaf, unsigned form, int64_t place)
{
    return form & WHOLE_ROWS ? ((const int32_t *)leaf->indices)[place] - leaf->cols.begin
                             : ((const uint16_t *)leaf->indices)[place];
}

INLINE int64_t row_of_lane(const struct leaf *leaf, unsigned form, int64_t place, int lane)
{
    return form & LISTS_ROWS ? index_at(leaf, form, place + lane)
                             : index_at(leaf, form, place) + lane;
}

INLINE int64_t row_of_strip(const struct leaf *leaf, unsigned form, int64_t strip, int64_t place,
                            int lane)
{
    return form & WHOLE_ROWS ? strip : row_of_lane(leaf, form, place, lane);
}

INLINE int64_t column_of_lane(const struct leaf *leaf, unsigned form, int64_t place, int lane)
{
    return row_of_lane(leaf, form & LISTS_COLUMNS ? LISTS_ROWS : form, place, lane);
}

/* `height` values, `stride` apart, that lie in one column and in as many rows of the strip. */
INLINE void many_column(struct row_sums *sums, const struct row_factors *mine, const scalar *values,
                        ptrdiff_t stride, int height, int64_t column,
                        const struct many_side *gather, const struct many_side *scatter,
                        enum sweep sweep)
{
    const int pieces = pieces_in_row(gather);
    struct row_factors x = {0};
    struct row_sums theirs = {0};
    if (sweep & SWEEP_GATHER)
        UNROLLED (p, pieces)
            x.of[p] = factor_of(piece_of_x(gather, column, p), gather->side.signs);
    UNROLLED (i, height) {
        vec a = repeat(values + i * stride);
        UNROLLED (p, pieces) {
            if (sweep & SWEEP_GATHER)
                sums[i].of[p] = multiply_add(sums[i].of[p], a, x.of[p]);
            if (sweep & SWEEP_SCATTER)
                theirs.of[p] =
                    i ? multiply_add(theirs.of[p], a, mine[i].of[p]) : multiply(a, mine[i].of[p]);
        }
    }
    if (sweep & SWEEP_SCATTER)
        UNROLLED (p, pieces)
            add_to_row(scatter, column, p, theirs.of[p]);
}

INLINE void many_step(struct row_sums *sums, const struct row_factors *mine,
                      const struct leaf *leaf, const scalar *values, int64_t place,
                      const struct many_side *gather, const struct many_side *scatter,
                      unsigned form, int r, enum sweep sweep)
{
    if (!(form & BLOCKED)) {
        prefetch_values(values, r * SCALAR_BYTES, r > 1);
        UNROLLED (i, r)
            many_column(sums + i, mine + i, values + i, 0, 1, column_of_lane(leaf, form, place, i),
                        gather, scatter, sweep);
        return;
    }
    const bool tall = block_is_column_major(r, leaf->c);
    const int64_t column = index_at(leaf, form, place);
    for (ptrdiff_t j = 0; j < leaf->c; j++) {
        prefetch_values(values + j * r, r * SCALAR_BYTES, true);
        many_column(sums, mine, values + (tall ? j * r : j), tall ? 1 : leaf->c, r, column + j,
                    gather, scatter, sweep);
    }
}

/* The rows of X that a slice reads are scattered, and each is a cache line: the slice before asks
 * for them, a step at a time. */
INLINE void prefetch_rows(const struct many_side *many, const struct leaf *leaf, int64_t place)
{
    UNROLLED (lane, STRIP)
        __builtin_prefetch(many->side.x + many->first +
                           column_of_lane(leaf, LISTS_COLUMNS, place, lane) * many->ldx);
}

INLINE void sweep_many(const struct leaf *leaf, const struct call *call, int first, bool whole,
                       unsigned form, int r, enum sweep sweep)
{
    const struct many_side gather = many_side_of(&call->gather, first, call->vectors, whole);
    const struct many_side scatter = many_side_of(&call->scatter, first, call->vectors, whole);
    const struct leaf own = *leaf;
    const int size = form & BLOCKED ? r * own.c : r, pieces = pieces_in_row(&gather);
    const int places = form & LISTS_COLUMNS ? STRIP : 1;
    const bool dealt = is_dealt(form, (int64_t)size * SCALAR_BYTES, STORAGE_WHOLE);
    struct streams streams = streams_of(leaf, STORAGE_WHOLE);
    for (int64_t strip = 0, place = 0; strip < own.strips; strip++) {
        const int64_t rows = place;
        struct row_sums sums[MAX_BLOCK];
        struct row_factors mine[MAX_BLOCK];
        UNROLLED (k, r * pieces) {
            int64_t row = row_of_strip(&own, form, strip, rows, k / pieces);
            sums[k / pieces].of[k % pieces] = (vec){0};
            if (sweep & SWEEP_SCATTER)
                mine[k / pieces].of[k % pieces] =
                    scaled_factor(piece_of_x(&scatter, row, k % pieces), &scatter.side);
        }
        place += form & LISTS_ROWS ? STRIP : !(form & WHOLE_ROWS);
        int64_t steps = form & WHOLE_ROWS     ? own.starts[strip + 1] - own.starts[strip]
                        : form & SINGLE_STEPS ? 1
                                              : index_at(&own, form, place++);
        const int64_t next = (steps + 1) * places + 1; /* from a step to the next slice's */
        bool foresee = form & LISTS_ROWS && sweep & SWEEP_GATHER && strip + 1 < own.strips;
        int64_t foreseen = foresee ? index_at(&own, form, place + next - 1) : 0;
        for (; steps > 0; steps--, place += places) {
            if (foreseen-- > 0)
                prefetch_rows(&gather, &own, place + next);
            many_step(sums, mine, &own,
                      dealt ? next_step(&streams, size, true).at
                            : next_step(&streams, size, false).at,
                      place, &gather, &scatter, form, r, sweep);
        }
        if (sweep & SWEEP_GATHER)
            UNROLLED (k, r * pieces)
                add_to_row(&gather, row_of_strip(&own, form, strip, rows, k / pieces), k % pieces,
                           multiply(sums[k / pieces].of[k % pieces], gather.side.alpha));
    }
}

INLINE void multiply_many(const struct leaf *leaf, const struct call *call, unsigned form, int r,
                          enum sweep sweep)
{
    if (call->vectors == MANY_WIDTH)
        sweep_many(leaf, call, 0, true, form, r, sweep);
    else
        for (int first = 0; first < call->vectors; first += LANES)
            sweep_many(leaf, call, first, false, form, r, sweep);
}

#endif
