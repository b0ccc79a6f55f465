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
    int32_t *cell_start; /* in `order`, of cell step · lanes + lane; and one more */
    int32_t *order;      /* the rows, in an order that is also right for one thread */
};

/* Uses one lane, or `threads` if that promises to be faster. */
rsbg_status schedule_create(struct schedule *schedule, const struct dependencies *graph,
                            int threads, rsbg_error *error);
void schedule_destroy(struct schedule *schedule);

/* The share of one lane's time that `threads` lanes promise to take, their waits included. */
rsbg_status schedule_span(double *span, const struct dependencies *graph, int threads,
                          rsbg_error *error);

/* Work is counted in entries, and a row costs this many besides its own. */
enum { ROW_WORK = 3 };

static inline int64_t solve_work(int64_t rows, int64_t entries)
{
    return ROW_WORK * rows + entries;
}

/* Whether lanes gain enough to be worth a team, and the traffic between its caches. */
bool lanes_pay(double span, int64_t work);

#endif
