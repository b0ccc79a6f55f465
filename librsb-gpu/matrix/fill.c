/* After Ahrens, Xu and Schiefer: if an entry's block holds z entries, the 1/z of all entries add
 * up to the number of blocks. So fill = r c mean(1/z), and a sample gives the mean. */
#include "matrix/fill.h"

#include "base/arithmetic.h"
#include "base/random.h"

#include <math.h>

enum {
    REACH = MAX_BLOCK - 1, /* no entry further away can share a block */
    SIDE = 2 * REACH + 1,
    SHAPES = MAX_BLOCK * MAX_BLOCK,
    ROUND = 2048,
    MOST_ROUNDS = 8
};

/* Sampling stops when every shape that contends has this standard error or less. */
static const double wanted_error = 0.007, contending = 1.5;

/* 1/z is summed in fixed point, so that the order of the threads cannot change the result. */
static const int32_t one = 1 << 20;

struct moments {
    int64_t count, sum[SHAPES], squares[SHAPES];
};

/* Byte c - 1 of shared[d] is 1 if column j - REACH + d is in j's block of width c. One addition
 * then counts an entry for all eight widths. */
static void mark_shared_blocks(uint64_t shared[SIDE], int32_t j)
{
    for (int d = 0; d < SIDE; d++)
        shared[d] = 0;
    for (int c = 1; c <= MAX_BLOCK; c++)
        for (int d = REACH - j % c, end = d + c; d < end; d++)
            shared[d] |= (uint64_t)1 << 8 * (c - 1);
}

static uint64_t count_in_row(const struct pattern *pattern, int64_t row, int64_t j, bool triangle,
                             const uint64_t shared[SIDE])
{
    if (row < 0 || row >= pattern->rows)
        return 0;
    int64_t end = pattern->row_start[row + 1];
    int64_t last = triangle ? min64(j + REACH, row - 1) : j + REACH;
    int64_t k = first_column_from(pattern->columns, pattern->row_start[row], end, j - REACH);
    uint64_t counts = 0;
    for (; k < end && pattern->columns[k] <= last; k++)
        counts += shared[pattern->columns[k] - j + REACH];
    return counts;
}

/* The searches below would wait for one line after another. */
static void prefetch_rows(const struct pattern *pattern, int64_t i)
{
    int64_t begin = pattern->row_start[max64(i - REACH, 0)];
    int64_t end = pattern->row_start[min64(i + REACH + 1, pattern->rows)];
    for (int64_t k = begin; k < end; k += 16 + (end - begin) / 128)
        __builtin_prefetch(pattern->columns + k);
}

static void visit(struct moments *moments, const struct pattern *pattern, int32_t i, int32_t j,
                  bool triangle)
{
    prefetch_rows(pattern, i);
    uint64_t shared[SIDE], above[SIDE + 1] = {0};
    mark_shared_blocks(shared, j);
    for (int d = 0; d < SIDE; d++)
        above[d + 1] =
            above[d] + count_in_row(pattern, (int64_t)i - REACH + d, j, triangle, shared);
    for (int r = 1, shape = 0; r <= MAX_BLOCK; r++) {
        int top = REACH - i % r;
        uint64_t counts = above[top + r] - above[top];
        for (int c = 1; c <= MAX_BLOCK; c++, shape++, counts >>= 8) {
            int64_t share = (int32_t)((float)one / (float)(uint8_t)counts);
            moments->sum[shape] += share;
            moments->squares[shape] += share * share;
        }
    }
    moments->count++;
}

static void add_moments(struct moments *total, const struct moments *part)
{
    total->count += part->count;
    for (int shape = 0; shape < SHAPES; shape++) {
        total->sum[shape] += part->sum[shape];
        total->squares[shape] += part->squares[shape];
    }
}

#pragma omp declare reduction(+ : struct moments : add_moments(&omp_out, &omp_in))

/* One entry from each of `strata` equal parts of the matrix. */
static struct moments sample(const struct pattern *pattern, bool triangle, int64_t strata,
                             uint64_t seed, int threads)
{
    int64_t entries = pattern_entries(pattern);
    struct moments moments = {0};
#pragma omp parallel for num_threads(threads) reduction(+ : moments) if (strata >= ROUND)
    for (int64_t s = 0; s < strata; s++) {
        int64_t first = share_start(entries, s, strata), end = share_start(entries, s + 1, strata);
        int64_t entry = first + random_below(seed, (uint64_t)s, end - first);
        int32_t i = pattern_row_of(pattern, entry), j = pattern->columns[entry];
        if (!triangle || j < i)
            visit(&moments, pattern, i, j, triangle);
        else if (j > i)
            visit(&moments, pattern, j, i, triangle);
    }
    return moments;
}

/* Roughly: a block costs as much as four values more. */
static double cost_of(const struct fill *fill, int shape)
{
    int r = shape / MAX_BLOCK + 1, c = shape % MAX_BLOCK + 1;
    return fill->ratio[r - 1][c - 1] * (1 + 4.0 / (r * c));
}

/* Returns whether the estimate is good enough. */
static bool conclude(struct fill *fill, const struct moments *moments)
{
    double n = (double)moments->count, cheapest = INFINITY;
    for (int r = 1, shape = 0; r <= MAX_BLOCK; r++)
        for (int c = 1; c <= MAX_BLOCK; c++, shape++) {
            double mean = (double)moments->sum[shape] / fmax(n, 1);
            fill->ratio[r - 1][c - 1] = fmax(1, r * c * mean / one);
            cheapest = fmin(cheapest, cost_of(fill, shape));
        }
    fill->samples = moments->count;
    for (int shape = 0; shape < SHAPES && n > 0; shape++) {
        double sum = (double)moments->sum[shape];
        double variance_of_mean = (double)moments->squares[shape] / (sum * sum) - 1 / n;
        if (cost_of(fill, shape) <= contending * cheapest &&
            variance_of_mean > wanted_error * wanted_error)
            return false;
    }
    return true;
}

void fill_estimate(struct fill *fill, const struct pattern *pattern, bool triangle, int threads)
{
    int64_t entries = pattern_entries(pattern);
    fill->exact = entries <= (int64_t)ROUND * MOST_ROUNDS;
    struct moments total = {0};
    for (uint64_t round = 0; round < MOST_ROUNDS; round++) {
        struct moments part = sample(pattern, triangle, fill->exact ? entries : ROUND,
                                     random_bits(0, round), threads);
        add_moments(&total, &part);
        if (conclude(fill, &total) || fill->exact)
            return;
    }
}
