/* x(i) = (b(i) - sum of t(i, j) x(j)) / t(i, i), cell by cell. */
#include "solve/sweep.h"

#include "matrix/rows.h"
#include "matrix/typed.h"

#include <omp.h>
#include <sched.h>
#include <string.h>

enum { GROUP = 4, WIDE_GROUP = 8, SPINS_BEFORE_YIELDING = 4096 };

/* Prefetching slows a triangle that stays in the caches. */
enum { CACHED_ENTRIES = 1 << 19, ENTRIES_AHEAD = 256, ROWS_AHEAD = 32 };

/* Element i of vector v lies at i · step + v · gap. */
struct vectors {
    const void *b;
    void *x;
    int64_t count, b_step, b_gap, x_step, x_gap;
    int sign; /* of the triangle's imaginary parts */
};

#define REAL float
#define PARTS 1
#define NAME(stem) stem##_float
#include "solve/substitute_rows.h"

#define REAL double
#define PARTS 1
#define NAME(stem) stem##_double
#include "solve/substitute_rows.h"

#define REAL float
#define PARTS 2
#define NAME(stem) stem##_float_complex
#include "solve/substitute_rows.h"

#define REAL double
#define PARTS 2
#define NAME(stem) stem##_double_complex
#include "solve/substitute_rows.h"

/* A barrier that makes no system call unless a thread is kept waiting: OpenMP's may make one each
 * time, which takes as long as a small cell. */
static void meet(struct milestone *milestones, int thread, int team, int steps)
{
    atomic_store_explicit(&milestones[thread].steps, steps, memory_order_release);
    for (int other = 0, spins = 0; other < team; other++) {
        while (atomic_load_explicit(&milestones[other].steps, memory_order_acquire) < steps) {
            if (spins < SPINS_BEFORE_YIELDING)
                spins++;
            else
                sched_yield();
        }
    }
}

/* A team that is smaller than planned takes several lanes a thread. */
static void run_lanes(struct sweep *sweep, const struct vectors *vectors, int thread, int team)
{
    static void (*const solve_cell[TYPE_COUNT])(const struct sweep *, const struct vectors *,
                                                struct row_range) = {
        cell_float, cell_double, cell_float_complex, cell_double_complex};
    const struct schedule *schedule = &sweep->schedule;
    for (int step = 0; step < schedule->steps; step++) {
        if (team > 1 && step > 0)
            meet(sweep->milestones, thread, team, step);
        const int32_t *start = schedule->cell_start + (int64_t)step * schedule->lanes;
        for (int lane = thread; lane < schedule->lanes; lane += team)
            solve_cell[sweep->type](sweep, vectors,
                                    (struct row_range){start[lane], start[lane + 1]});
    }
}

/* Threads that take vectors of their own never wait for each other, but each reads the whole
 * triangle. By rows, they need a cache line each. Returns 1 where the lanes serve better. */
static int vector_sharers(const struct sweep *sweep, const struct product *system)
{
    int lanes = sweep->schedule.lanes;
    int64_t least = system->order == RSBG_ROW_MAJOR ? CACHE_LINE / (int64_t)type_size(sweep->type)
                    : lanes > 1                     ? GROUP
                                                    : 1;
    int64_t sharers = min64(system->vectors / least, sweep->threads);
    int64_t work = solve_work(sweep->rows.rows, pattern_entries(&sweep->rows));
    return sharers >= lanes && work * least / 2 > FORK_WORK ? (int)sharers : 1;
}

static void run_share(struct sweep *sweep, struct vectors vectors, int part, int parts)
{
    int64_t first = share_start(vectors.count, part, parts), size = (int64_t)type_size(sweep->type);
    vectors.b = (const char *)vectors.b + first * vectors.b_gap * size;
    vectors.x = (char *)vectors.x + first * vectors.x_gap * size;
    vectors.count = share_start(vectors.count, part + 1, parts) - first;
    run_lanes(sweep, &vectors, 0, 1);
}

void sweep_solve(struct sweep *sweep, const struct product *system)
{
    const struct vectors vectors = {.b = system->x,
                                    .x = system->y,
                                    .count = system->vectors,
                                    .b_step = element_offset(system->order, system->ldx, 1, 0),
                                    .b_gap = element_offset(system->order, system->ldx, 0, 1),
                                    .x_step = element_offset(system->order, system->ldy, 1, 0),
                                    .x_gap = element_offset(system->order, system->ldy, 0, 1),
                                    .sign = system->op == RSBG_CONJ_TRANS ? -1 : 1};
    bool may_fork = omp_get_active_level() < omp_get_max_active_levels();
    int sharers = may_fork ? vector_sharers(sweep, system) : 1, lanes = sweep->schedule.lanes;
    if (sharers > 1) {
#pragma omp parallel for num_threads(sharers)
        for (int part = 0; part < sharers; part++)
            run_share(sweep, vectors, part, sharers);
    } else if (lanes > 1 && may_fork) {
        for (int lane = 0; lane < lanes; lane++)
            atomic_store_explicit(&sweep->milestones[lane].steps, 0, memory_order_relaxed);
#pragma omp parallel num_threads(lanes)
        run_lanes(sweep, &vectors, omp_get_thread_num(), omp_get_num_threads());
    } else {
        run_lanes(sweep, &vectors, 0, 1);
    }
}
