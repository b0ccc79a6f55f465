/* Passes over dense vectors. */
#ifndef RSBG_CPU_KERNELS_DENSE_H
#define RSBG_CPU_KERNELS_DENSE_H

#include "cpu/kernels/multiply.h"
#include "cpu/kernels/stream.h"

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

/* Reads as the kernels do, in streams and with prefetch, but does next to nothing with it. */
static double read_dense(const void *array, int64_t bytes)
{
    enum { CHAINS = 8, EACH = CHAINS / STREAMS, STEP = EACH * sizeof(vec), PAGE = 4096 };
    const int64_t share = bytes / STREAMS, skew = share > 4 * (int64_t)PAGE ? PAGE / STREAMS : 0;
    const int64_t stride = skew ? (share - skew) / PAGE * PAGE + skew : share / STEP * STEP;
    vec sums[CHAINS] = {0};
    for (const char *at = array, *end = at + bytes - (STREAMS - 1) * stride; at + STEP <= end;
         at += STEP)
        UNROLLED (k, CHAINS) {
            const char *step = at + k / EACH * stride;
            if (k % EACH == 0)
                prefetch_at(step, BYTES_AHEAD / STREAMS, STEP);
            sums[k] += load_bytes(step + (size_t)(k % EACH) * sizeof(vec), sizeof(vec));
        }
    scalar total = {{0}};
    UNROLLED (k, CHAINS)
        add_total(&total, sums[k], LANES);
    return total.part[0];
}

#endif
