/* librsb's solves, on the recursive matrix that it builds by default. */
#include "solvers.h"

#include <err.h>
#include <rsb.h>
#include <stdlib.h>

static bool solve_as(rsb_trans_t op, const struct rsb_mtx_t *t, const struct task *task)
{
    if (task->vectors == 1)
        return !rsb_spsv(op, &task->one, t, task->x, 1, task->y, 1);
    return !rsb_spsm(op, &task->one, t, task->vectors, RSB_FLAG_WANT_COLUMN_MAJOR_ORDER,
                     &task->zero, task->x, (rsb_nnz_idx_t)task->ldx, task->y,
                     (rsb_nnz_idx_t)task->ldy);
}

static bool solve_plain(void *state, const struct task *task)
{
    return solve_as(RSB_TRANSPOSITION_N, state, task);
}

static bool solve_transposed(void *state, const struct task *task)
{
    return solve_as(RSB_TRANSPOSITION_T, state, task);
}

static void destroy(void *state)
{
    rsb_mtx_free(state);
}

static void enter(struct race *race, const struct csr *a, rsb_flags_t side, bool transposed)
{
    struct rsb_mtx_t *t = rsb_mtx_alloc_from_csr_const(
        a->values, a->start, a->columns, csr_entries(a), RSB_NUMERICAL_TYPE_DOUBLE, a->rows,
        a->cols, 1, 1, RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | side, NULL);
    if (!t)
        errx(EXIT_FAILURE, "librsb refuses the matrix");
    race_enter(race,
               (struct contender){"librsb", ROLE_LIBRSB, t,
                                  transposed ? solve_transposed : solve_plain, .destroy = destroy});
}

void enter_librsb_solves(struct race *race)
{
    static bool started;
    const struct task *task = race->task;
    if (task->order == RSBG_ROW_MAJOR) /* for which librsb 1.3 gives wrong solutions */
        return;
    if (!started && rsb_lib_init(RSB_NULL_INIT_OPTIONS) != RSB_ERR_NO_ERROR)
        errx(EXIT_FAILURE, "librsb does not start");
    started = true;
    enter(race, &task->whole, RSB_FLAG_LOWER_TRIANGULAR, task->op != RSBG_NO_TRANS);
    if (task->op != RSBG_NO_TRANS)
        enter(race, &task->applied, RSB_FLAG_UPPER_TRIANGULAR, false);
}
