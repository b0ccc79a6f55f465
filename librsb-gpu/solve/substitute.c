/* x(i) = (b(i) - sum of t(i, j) x(j)) / t(i, i), cell by cell. */
#include "solve/sweep.h"

#include "matrix/rows.h"
#include "matrix/typed.h"

#include <omp.h>
#include <sched.h>

enum { GROUP = 4, ENTRIES_AHEAD = 256, ROWS_AHEAD = 32, SPINS_BEFORE_YIELDING = 4096 };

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
    int lanes = sweep->schedule.lanes;
    if (lanes == 1 || omp_get_active_level() >= omp_get_max_active_levels()) {
        run_lanes(sweep, &vectors, 0, 1);
        return;
    }
    for (int lane = 0; lane < lanes; lane++)
        atomic_store_explicit(&sweep->milestones[lane].steps, 0, memory_order_relaxed);
#pragma omp parallel num_threads(lanes)
    run_lanes(sweep, &vectors, omp_get_thread_num(), omp_get_num_threads());
}
