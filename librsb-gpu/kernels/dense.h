/* Passes over dense vectors. */
#ifndef RSBG_KERNELS_DENSE_H
#define RSBG_KERNELS_DENSE_H

#include "kernels/multiply.h"

static void scale_dense(void *vector, int64_t count, double _Complex beta)
{
    const struct factor factor = factor_of(repeat_complex(beta), signs_of(false));
    scalar *y = vector;
    for (; count >= LANES; count -= LANES, y += LANES)
        store_some(y, multiply(load_piece(y, LANES, 0), factor), sizeof(vec));
    int rest = (int)count * SCALAR_BYTES;
    if (rest)
        store_some(y, multiply(load_some(y, rest), factor), rest);
}

static void add_dense(void *sum, const void *term, int64_t count)
{
    scalar *y = sum;
    const scalar *x = term;
    for (; count >= LANES; count -= LANES, x += LANES, y += LANES)
        add_piece(y, LANES, 0, load_piece(x, LANES, 0));
    int rest = (int)count * SCALAR_BYTES;
    if (rest)
        store_some(y, load_some(y, rest) + load_some(x, rest), rest);
}

/* Reads as the kernels do, with the same prefetch, but does next to nothing with it. */
static double read_dense(const void *array, int64_t bytes)
{
    enum { CHAINS = 8, BATCH = CHAINS * sizeof(vec) };
    vec sums[CHAINS] = {0};
    for (const char *at = array, *end = at + bytes - bytes % BATCH; at < end; at += BATCH) {
        prefetch_ahead(at, BATCH);
        UNROLLED (k, CHAINS)
            sums[k] += load_bytes(at + (size_t)k * sizeof(vec), sizeof(vec));
    }
    scalar total = {{0}};
    UNROLLED (k, CHAINS)
        add_total(&total, sums[k], LANES);
    return total.part[0];
}

#endif
