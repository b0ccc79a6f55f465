/* Who solves which row, and when.
 *
 * Rows are dealt into cells: one for each lane, which is a thread's work, in each step. A row
 * depends only on earlier steps and on its own cell, so lanes meet just once a step. */
#ifndef RSBG_SOLVE_SCHEDULE_H
#define RSBG_SOLVE_SCHEDULE_H

#include "matrix/matrix.h"

/* A strictly lower triangle, or a strictly upper one, which is solved `backward`. */
struct dependencies {
    struct pattern pattern;
    bool backward;
};

struct schedule {
    int lanes;
    int64_t steps;
    double span;         /* as in its outline */
    int32_t *cell_start; /* in `order`, of cell step · lanes + lane; and one more */
    int32_t *order;      /* the rows, in an order that is also right for one thread */
};

/* Work is counted in entries. A row costs some besides its own, and so does starting threads. */
enum { ROW_WORK = 3, FORK_WORK = 6000 };

static inline int64_t solve_work(int64_t rows, int64_t entries)
{
    return ROW_WORK * rows + entries;
}

/* What the time of a schedule depends on. */
struct outline {
    int lanes;
    int64_t steps;
    int64_t levels; /* the longest chains of dependencies in all cells together */
    double span;    /* its time, waits included, over that of one lane */
};

/* Uses as many lanes, up to `threads`, as promise to be of use. */
rsbg_status schedule_create(struct schedule *schedule, const struct dependencies *graph,
                            int threads, rsbg_error *error);
void schedule_destroy(struct schedule *schedule);

/* Of the schedule that would be made. */
rsbg_status schedule_outline(struct outline *outline, const struct dependencies *graph, int threads,
                             rsbg_error *error);

#endif
