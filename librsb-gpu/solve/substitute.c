/* x(i) = (b(i) - sum of t(i, j) x(j)) / t(i, i), cell by cell. */
#include "solve/sweep.h"

#include "matrix/rows.h"
#include "matrix/typed.h"

#include <string.h>

enum { GROUP = 4, WIDE_GROUP = 8 };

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

struct solve {
    const struct sweep *sweep;
    struct vectors vectors;
    int sharers; /* of the vectors */
};

static void solve_cell(const void *context, int step, int lane)
{
    static void (*const by_type[TYPE_COUNT])(const struct sweep *, const struct vectors *,
                                             struct row_range) = {
        cell_float, cell_double, cell_float_complex, cell_double_complex};
    const struct solve *solve = context;
    const struct schedule *schedule = &solve->sweep->schedule;
    const int32_t *start = schedule->cell_start + (int64_t)step * schedule->lanes + lane;
    by_type[solve->sweep->type](solve->sweep, &solve->vectors,
                                (struct row_range){start[0], start[1]});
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

static void solve_some_vectors(const void *context, __attribute__((unused)) int only_step,
                               int share)
{
    struct solve some = *(const struct solve *)context;
    const struct schedule *schedule = &some.sweep->schedule;
    struct vectors *vectors = &some.vectors;
    int64_t first = share_start(vectors->count, share, some.sharers);
    int64_t size = (int64_t)type_size(some.sweep->type);
    vectors->b = (const char *)vectors->b + first * vectors->b_gap * size;
    vectors->x = (char *)vectors->x + first * vectors->x_gap * size;
    vectors->count = share_start(vectors->count, share + 1, some.sharers) - first;
    for (int step = 0; step < schedule->steps; step++)
        for (int lane = 0; lane < schedule->lanes; lane++)
            solve_cell(&some, step, lane);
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
    const struct solve solve = {sweep, vectors, vector_sharers(sweep, system)};
    const struct schedule *schedule = &sweep->schedule;
    if (solve.sharers > 1)
        team_run(&(struct job){solve_some_vectors, &solve, 1, solve.sharers, sweep->threads});
    else
        team_run(&(struct job){solve_cell, &solve, (int)schedule->steps, schedule->lanes,
                               sweep->threads});
}
