/* MKL's inspector-executor solves, on all threads and on one. */
#include "solvers.h"

#include "../cpu/support.h"

#include <err.h>
#include <mkl_service.h>
#include <mkl_spblas.h>
#include <omp.h>
#include <stdlib.h>

enum { MANY_CALLS = 1000000 };

struct handle {
    sparse_matrix_t matrix;
    struct matrix_descr kind;
    sparse_operation_t op;
    sparse_layout_t layout;
    int threads;
};

static bool solve(void *state, const struct task *task)
{
    const struct handle *t = state;
    mkl_set_num_threads_local(t->threads);
    if (task->vectors == 1)
        return !mkl_sparse_d_trsv(t->op, 1, t->matrix, t->kind, task->x, task->y);
    return !mkl_sparse_d_trsm(t->op, 1, t->matrix, t->kind, t->layout, task->x, task->vectors,
                              (int)task->ldx, task->y, (int)task->ldy);
}

static void destroy(void *state)
{
    mkl_sparse_destroy(((struct handle *)state)->matrix);
    free(state);
}

static void enter(struct race *race, int threads, bool ready_made)
{
    const struct task *task = race->task;
    const struct csr *a = ready_made ? &task->applied : &task->whole;
    struct handle *t = new_array(1, sizeof *t);
    t->kind = (struct matrix_descr){SPARSE_MATRIX_TYPE_TRIANGULAR,
                                    ready_made ? SPARSE_FILL_MODE_UPPER : SPARSE_FILL_MODE_LOWER,
                                    SPARSE_DIAG_NON_UNIT};
    t->op = task->op && !ready_made ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
    t->layout = task->order ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
    t->threads = threads;
    mkl_set_num_threads_local(threads);
    double start = omp_get_wtime();
    if (mkl_sparse_d_create_csr(&t->matrix, SPARSE_INDEX_BASE_ZERO, a->rows, a->cols, a->start,
                                a->start + 1, a->columns, a->values))
        errx(EXIT_FAILURE, "MKL refuses the matrix");
    if (task->vectors == 1)
        mkl_sparse_set_sv_hint(t->matrix, t->op, t->kind, MANY_CALLS);
    else
        mkl_sparse_set_sm_hint(t->matrix, t->op, t->kind, t->layout, task->vectors, MANY_CALLS);
    mkl_sparse_set_memory_hint(t->matrix, SPARSE_MEMORY_AGGRESSIVE);
    mkl_sparse_optimize(t->matrix);
    race_enter(race, (struct contender){"MKL", ROLE_MKL, t, solve, .destroy = destroy,
                                        .first_seconds = omp_get_wtime() - start});
}

void enter_mkl_solves(struct race *race)
{
    for (int ready_made = 0; ready_made <= (race->task->op != RSBG_NO_TRANS); ready_made++) {
        enter(race, omp_get_max_threads(), ready_made);
        enter(race, 1, ready_made);
    }
}
