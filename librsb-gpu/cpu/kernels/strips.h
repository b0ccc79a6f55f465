/* STRIP rows side by side, a lane for each. The forms differ only in whether
 * the lanes' rows and columns are listed or consecutive. */
#ifndef RSBG_CPU_KERNELS_STRIPS_H
#define RSBG_CPU_KERNELS_STRIPS_H

#include "cpu/kernels/multiply.h"
#include "cpu/kernels/stream.h"

INLINE vec read_lanes(const scalar *x, const uint16_t *at, int piece, bool listed)
{
    return listed ? gather_piece(x, at, piece) : load_piece(x + *at, STRIP, piece);
}

INLINE void add_to_lanes(scalar *y, const uint16_t *at, int piece, vec v, bool listed)
{
    if (listed)
        scatter_piece(y, at, piece, v);
    else
        add_piece(y + *at, STRIP, piece, v);
}

/* What neighbouring diagonals scatter is summed in registers, which slide along y with them. In
 * memory, each load would straddle the store before it, and have to wait until that is done. */
struct window {
    vec sums[MOST_PIECES];
    int at; /* negative before the first diagonal */
};

INLINE void flush_window(struct window *window, scalar *y)
{
    if (window->at >= 0)
        UNROLLED (p, MOST_PIECES) {
            add_piece(y + window->at, STRIP, p, window->sums[p]);
            window->sums[p] = (vec){0};
        }
}

INLINE void move_window(struct window *window, scalar *y, int to)
{
    if (to == window->at + 1) {
        add_bytes(y + window->at, window->sums[0], 0, SCALAR_BYTES);
        UNROLLED (p, MOST_PIECES)
            window->sums[p] =
                slide(window->sums[p],
                      p + 1 < MOST_PIECES ? window->sums[(p + 1) % MOST_PIECES] : (vec){0});
    } else
        flush_window(window, y);
    window->at = to;
}

/* Sorted rows read x in no order that the hardware could foresee. What earlier rows have not yet
 * brought into the cache lies mostly ahead on the diagonal, so each slice asks for a slice of that.
 * What follows x may be y, whose lines must not be taken from the threads that write them. */
enum { ROWS_AHEAD = 4096 };

INLINE void multiply_strips(const struct leaf *leaf, const struct call *call, unsigned form,
                            enum storage storage, enum sweep sweep)
{
    const struct side gather = side_of(&call->gather), scatter = side_of(&call->scatter);
    const bool sorted = form & LISTS_ROWS, listed = form & LISTS_COLUMNS;
    const uint16_t *index = leaf->indices;
    struct streams streams = streams_of(leaf, storage);
    struct window window = {.at = -2};
    int64_t ahead = (int64_t)leaf->rows.begin - leaf->cols.begin + ROWS_AHEAD;
    for (int64_t strip = leaf->strips; strip > 0; strip--, ahead += STRIP) {
        const uint16_t *rows = index;
        if (sorted && ahead < leaf->cols_left)
            prefetch_at((sweep & SWEEP_GATHER ? gather.x : scatter.y) + ahead, 0,
                        STRIP * SCALAR_BYTES);
        vec sums[MOST_PIECES] = {0};
        struct factor mine[MOST_PIECES];
        if (sweep & SWEEP_SCATTER)
            UNROLLED (p, MOST_PIECES)
                mine[p] = scaled_factor(read_lanes(scatter.x, rows, p, sorted), &scatter);
        index += sorted ? STRIP : 1;
        for (int steps = *index++; steps > 0; steps--, index += listed ? STRIP : 1) {
            const struct step values = next_step(&streams, STRIP, !has_table(storage));
            prefetch_step(values, STRIP, true);
            if (sweep & SWEEP_SCATTER && !listed)
                move_window(&window, scatter.y, *index);
            UNROLLED (p, MOST_PIECES) {
                vec a = load_values(values, 0, STRIP, p);
                if (sweep & SWEEP_GATHER)
                    sums[p] = multiply_add(
                        sums[p], a,
                        factor_of(read_lanes(gather.x, index, p, listed), gather.signs));
                if (sweep & SWEEP_SCATTER && listed)
                    scatter_piece(scatter.y, index, p, multiply(a, mine[p]));
                else if (sweep & SWEEP_SCATTER)
                    window.sums[p] = multiply_add(window.sums[p], a, mine[p]);
            }
        }
        if (sweep & SWEEP_GATHER)
            UNROLLED (p, MOST_PIECES)
                add_to_lanes(gather.y, rows, p, multiply(sums[p], gather.alpha), sorted);
    }
    flush_window(&window, scatter.y);
}

#endif
