/* After Ahrens, Xu and Schiefer: if an entry's block holds z entries, the 1/z of all entries add
 * up to the number of blocks. So fill = r c mean(1/z), and a sample gives the mean. */
#include "features/fill.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "features/feature.h"
#include "features/neighbours.h"
#include "machine/team.h"
#include "matrix/remote.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SHAPES = MAX_BLOCK * MAX_BLOCK,
    ROUND = 2048,
    FIRST_ROUND = 48,   /* of a small sample */
    VISIT_ENTRIES = 16, /* of a view's sample, that a visit counts as */
    MOST_ROUNDS = MOST_STRATA / ROUND,
    COLD_ROUNDS = 3, /* where each sample waits for memory */
    COLD_ENTRIES = 1 << 22
};

/* Sampling stops when every shape that contends has this standard error or less. */
static const double wanted_error = 0.007, contending = 1.5;

/* How often each shape's block held 1, 2, ... entries. Threads cannot change whole numbers' sum. */
struct census {
    int64_t count;
    uint16_t seen[SHAPES][SHAPES];
};

_Static_assert(MOST_ROUNDS *ROUND <= UINT16_MAX, "a census has room for all the samples");

/* The searches for its neighbours would wait for one line after another. */
PREFETCHING void prefetch_rows(const struct pattern *pattern, int64_t i)
{
    int64_t begin = pattern->row_start[max64(i - BLOCK_REACH, 0)];
    int64_t end = pattern->row_start[min64(i + BLOCK_REACH + 1, pattern->rows)];
    for (int64_t k = begin; k < end; k += 16 + (end - begin) / 128)
        __builtin_prefetch(pattern->columns + k);
}

/* Where a symmetry is only likely, the mirror image that was sampled may not be there. */
static void count(struct census *census, struct neighbours found)
{
    if ((uint8_t)found.counts[0] == 0)
        return;
    for (int r = 1, shape = 0; r <= MAX_BLOCK; r++)
        for (int c = 1; c <= MAX_BLOCK; c++, shape++, found.counts[r - 1] >>= 8)
            census->seen[shape][(uint8_t)found.counts[r - 1] - 1]++;
    census->count++;
}

static void visit(struct census *census, const struct pattern *pattern, int32_t i, int32_t j,
                  bool triangle)
{
    prefetch_rows(pattern, i);
    struct neighbour_room room;
    count(census, neighbours_of(pattern, i, j, triangle, &room));
}

static void add_census(struct census *total, const struct census *part)
{
    total->count += part->count;
    for (int shape = 0; shape < SHAPES; shape++)
        for (int z = 0; z < SHAPES; z++)
            total->seen[shape][z] = (uint16_t)(total->seen[shape][z] + part->seen[shape][z]);
}

/* One entry from each of `strata` equal parts of the matrix. */
struct sampling {
    const struct pattern *pattern;
    bool triangle;
    int64_t strata;
    uint64_t seed;
    struct census *total;
    pthread_mutex_t *lock;
};

static void sample_strata(const void *context, int64_t begin, int64_t end)
{
    const struct sampling *sampling = context;
    const struct pattern *pattern = sampling->pattern;
    struct census census = {0};
    for (int64_t s = begin; s < end; s++) {
        int64_t entry = entry_of_stratum(pattern, s, sampling->strata, sampling->seed);
        int32_t i = pattern_row_of(pattern, entry), j = pattern->columns[entry];
        if (!sampling->triangle || j < i)
            visit(&census, pattern, i, j, sampling->triangle);
        else if (j > i)
            visit(&census, pattern, j, i, sampling->triangle);
    }
    pthread_mutex_lock(sampling->lock);
    add_census(sampling->total, &census);
    pthread_mutex_unlock(sampling->lock);
}

static rsbg_status sample_remotely(const struct sampling *sampling, struct remote *remote,
                                   rsbg_error *error)
{
    struct neighbours *found = allocate(sampling->strata, sizeof *found);
    if (!found)
        return OUT_OF_MEMORY(error, "a sample");
    rsbg_status status =
        remote->methods->find_neighbours(remote, found, sampling->strata, sampling->seed, error);
    for (int64_t n = 0; status == RSBG_OK && n < sampling->strata; n++)
        count(sampling->total, found[n]);
    free(found);
    return status;
}

static rsbg_status sample(const struct sampling *sampling, const struct view *view,
                          rsbg_error *error)
{
    if (view_is_remote(view) && !view->triangle)
        return sample_remotely(sampling, view->matrix->remote, error);
    team_loop((int)clamp64(sampling->strata / FIRST_ROUND, 1, view->threads), sampling->strata,
              sample_strata, sampling);
    return RSBG_OK;
}

/* Roughly: a block costs as much as four values more. */
static double cost_of(const struct fill *fill, int shape)
{
    int r = shape / MAX_BLOCK + 1, c = shape % MAX_BLOCK + 1;
    return fill->ratio[r - 1][c - 1] * (1 + 4.0 / (r * c));
}

/* Whether the cheapest shape leads all others by more than their errors. */
static bool has_clear_leader(const struct fill *fill, const double *variance, int leader)
{
    for (int shape = 0; shape < SHAPES; shape++) {
        const double lead = cost_of(fill, shape) / cost_of(fill, leader) - 1;
        if (shape != leader && lead * lead < 4 * (variance[shape] + variance[leader]))
            return false;
    }
    return true;
}

/* Returns whether the estimate is good enough: for a choice, or else to be told. */
static bool conclude(struct fill *fill, const struct census *census, bool for_choice)
{
    double n = (double)census->count, variance[SHAPES];
    int leader = 0;
    for (int r = 1, shape = 0; r <= MAX_BLOCK; r++)
        for (int c = 1; c <= MAX_BLOCK; c++, shape++) {
            double sum = 0, squares = 0;
            for (int z = 1; z <= r * c; z++) {
                sum += (double)census->seen[shape][z - 1] / z;
                squares += (double)census->seen[shape][z - 1] / (z * z);
            }
            fill->ratio[r - 1][c - 1] = fmax(1, r * c * sum / fmax(n, 1));
            variance[shape] = n > 0 ? squares / (sum * sum) - 1 / n : 0; /* of the mean, relative */
            leader = cost_of(fill, shape) < cost_of(fill, leader) ? shape : leader;
        }
    fill->samples = census->count;
    if (for_choice && has_clear_leader(fill, variance, leader))
        return true;
    for (int shape = 0; shape < SHAPES; shape++)
        if (cost_of(fill, shape) <= contending * cost_of(fill, leader) &&
            variance[shape] > wanted_error * wanted_error)
            return false;
    return true;
}

static rsbg_status take_rounds(struct fill *fill, struct census *total, const struct view *view,
                               rsbg_error *error)
{
    const struct pattern *pattern = &view->pattern;
    int64_t entries = pattern_entries(pattern);
    const int64_t most =
        view->sample ? clamp64(view->sample / VISIT_ENTRIES, 2 * (int64_t)FIRST_ROUND, ROUND)
                     : (int64_t)ROUND * (entries < COLD_ENTRIES ? MOST_ROUNDS : COLD_ROUNDS);
    fill->exact = entries <= most;
    int64_t strata = fill->exact ? entries : view->sample ? max64(FIRST_ROUND, most / 8) : ROUND;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    for (int64_t round = 0, taken = 0;; round++) {
        TRY(sample(&(struct sampling){pattern, view->triangle, strata,
                                      random_bits(0, (uint64_t)round), total, &lock},
                   view, error));
        taken += strata;
        if (conclude(fill, total, view->sample) || fill->exact || taken >= most)
            break;
        strata = min64(min64(2 * taken, most - taken), ROUND);
    }
    return RSBG_OK;
}

/* A second census on the stack, below a thread's own, would be a sixth of what a call may take. */
static rsbg_status estimate(void *answer, const struct view *view,
                            __attribute__((unused)) const void *triangle, rsbg_error *error)
{
    struct census *total = allocate_zeroed(1, sizeof *total);
    const rsbg_status status =
        total ? take_rounds(answer, total, view, error) : OUT_OF_MEMORY(error, "a sample");
    free(total);
    return status;
}

rsbg_status fill_of(struct fill *fill, const struct view *view, rsbg_error *error)
{
    static const struct feature feature = {sizeof *fill, sizeof view->triangle, estimate};
    return feature_of(fill, &feature, view, &view->triangle, error);
}
