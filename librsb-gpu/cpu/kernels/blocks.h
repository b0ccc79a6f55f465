/* Register blocks. Vectors run along a block's longer side: a wide block is r rows, a tall one c
 * columns. Along the vectors a product is a dot product; across them, a sum of scaled vectors. */
#ifndef RSBG_CPU_KERNELS_BLOCKS_H
#define RSBG_CPU_KERNELS_BLOCKS_H

#include "cpu/kernels/multiply.h"
#include "cpu/kernels/stream.h"

/* What a strip keeps in registers: the sums that it gathers, and the x that it scatters. */
struct block_sums {
    vec of[MAX_BLOCK];
};

struct block_factors {
    struct factor of[MAX_BLOCK];
};

INLINE void wide_step(struct block_sums *sums, const struct block_factors *mine, struct step block,
                      int column, const struct side *gather, const struct side *scatter, int r,
                      int c, enum sweep sweep)
{
    int pieces = pieces_of(c);
    UNROLLED (p, pieces) {
        struct factor x = {0};
        vec theirs = {0};
        if (sweep & SWEEP_GATHER)
            x = factor_of(load_piece(gather->x + column, c, p), gather->signs);
        UNROLLED (i, r) {
            vec a = load_values(block, i * c, c, p);
            if (sweep & SWEEP_GATHER)
                sums->of[i] = multiply_add(sums->of[i], a, x);
            if (sweep & SWEEP_SCATTER)
                theirs = i ? multiply_add(theirs, a, mine->of[i]) : multiply(a, mine->of[i]);
        }
        if (sweep & SWEEP_SCATTER)
            add_piece(scatter->y + column, c, p, theirs);
    }
}

/* A tall block's columns take turns at this many sets of sums, to shorten the chains. */
INLINE int tall_sets(int r, int c)
{
    int room = pieces_of(r) < 4 ? 4 / pieces_of(r) : 1;
    return c < room ? c : room;
}

INLINE void tall_step(struct block_sums *sums, const struct block_factors *mine, struct step block,
                      int column, const struct side *gather, const struct side *scatter, int r,
                      int c, enum sweep sweep)
{
    int pieces = pieces_of(r);
    UNROLLED (j, c) {
        vec *set = &sums->of[(ptrdiff_t)(j % tall_sets(r, c)) * pieces], theirs = {0};
        struct factor x = {0};
        if (sweep & SWEEP_GATHER)
            x = factor_of(repeat(gather->x + column + j), gather->signs);
        UNROLLED (p, pieces) {
            vec a = load_values(block, j * r, r, p);
            if (sweep & SWEEP_GATHER)
                set[p] = multiply_add(set[p], a, x);
            if (sweep & SWEEP_SCATTER)
                theirs = p ? multiply_add(theirs, a, mine->of[p]) : multiply(a, mine->of[p]);
        }
        if (sweep & SWEEP_SCATTER)
            add_total(scatter->y + column + j, theirs, r);
    }
}

INLINE void block_step(struct block_sums *sums, const struct block_factors *mine, struct step block,
                       int column, const struct side *gather, const struct side *scatter, int r,
                       int c, enum sweep sweep)
{
    if (block_is_column_major(r, c))
        tall_step(sums, mine, block, column, gather, scatter, r, c, sweep);
    else
        wide_step(sums, mine, block, column, gather, scatter, r, c, sweep);
}

INLINE void begin_block_row(struct block_factors *mine, const struct side *scatter, int row, int r,
                            int c)
{
    bool tall = block_is_column_major(r, c);
    int count = tall ? pieces_of(r) : r;
    UNROLLED (k, count)
        mine->of[k] = scaled_factor(
            tall ? load_piece(scatter->x + row, r, k) : repeat(scatter->x + row + k), scatter);
}

INLINE void end_block_row(const struct block_sums *sums, const struct side *gather, int row, int r,
                          int c)
{
    int pieces = pieces_of(r), sets = tall_sets(r, c);
    if (!block_is_column_major(r, c)) {
        UNROLLED (i, r)
            add_total(gather->y + row + i, multiply(sums->of[i], gather->alpha), c);
        return;
    }
    UNROLLED (p, pieces) {
        vec sum = sums->of[p];
        UNROLLED (set, sets - 1)
            sum += sums->of[(set + 1) * pieces + p];
        add_piece(gather->y + row, r, p, multiply(sum, gather->alpha));
    }
}

/* A block of one vector's worth takes less time than a multiply-add's latency, so such blocks go
 * two at a time, into separate sums. */
INLINE bool blocks_go_in_pairs(int r, int c, enum sweep sweep)
{
    return sweep == SWEEP_GATHER && r * c <= LANES && (r == 1 || c <= 2);
}

INLINE void multiply_blocks(const struct leaf *leaf, const struct call *call, int r, int c,
                            enum storage storage, enum sweep sweep)
{
    const struct side gather = side_of(&call->gather), scatter = side_of(&call->scatter);
    const uint16_t *index = leaf->indices;
    const int size = r * c;
    const bool dealt = is_dealt(BLOCKED, (int64_t)size * SCALAR_BYTES, storage);
    struct streams streams = streams_of(leaf, storage);
    for (int64_t strip = leaf->strips; strip > 0; strip--) {
        int row = *index++, steps = *index++;
        struct block_sums sums = {0}, odd = {0};
        struct block_factors mine;
        if (sweep & SWEEP_SCATTER)
            begin_block_row(&mine, &scatter, row, r, c);
        if (blocks_go_in_pairs(r, c, sweep)) {
            for (; steps >= 2; steps -= 2, index += 2) {
                const struct step first = next_step(&streams, size, dealt);
                const struct step second = next_step(&streams, size, dealt);
                prefetch_step(first, size, dealt);
                if (dealt)
                    prefetch_step(second, size, dealt);
                block_step(&sums, &mine, first, index[0], &gather, &scatter, r, c, sweep);
                block_step(&odd, &mine, second, index[1], &gather, &scatter, r, c, sweep);
            }
            int used = r == 1 ? 1 : c;
            UNROLLED (k, used)
                sums.of[k] += odd.of[k];
        }
        for (; steps > 0; steps--, index++) {
            const struct step block = next_step(&streams, size, dealt);
            prefetch_step(block, size, dealt);
            block_step(&sums, &mine, block, *index, &gather, &scatter, r, c, sweep);
        }
        if (sweep & SWEEP_GATHER)
            end_block_row(&sums, &gather, row, r, c);
    }
}

#endif
