/* librsb, with symmetric storage where that applies, before and after its own tuning. */
#include "contenders.h"
#include "support.h"

#include <err.h>
#include <omp.h>
#include <rsb.h>
#include <stdio.h>
#include <stdlib.h>

static rsb_trans_t transposition(const struct task *task)
{
    static const rsb_trans_t codes[] = {RSB_TRANSPOSITION_N, RSB_TRANSPOSITION_T,
                                        RSB_TRANSPOSITION_C};
    return codes[task->op];
}

static rsb_flags_t order(const struct task *task)
{
    return task->order == RSBG_ROW_MAJOR ? RSB_FLAG_WANT_ROW_MAJOR_ORDER
                                         : RSB_FLAG_WANT_COLUMN_MAJOR_ORDER;
}

static void require_rsb(rsb_err_t code)
{
    if (code == RSB_ERR_NO_ERROR)
        return;
    char message[256];
    rsb_strerror_r(code, message, sizeof message);
    errx(EXIT_FAILURE, "librsb: %s", message);
}

static bool multiply(void *state, const struct task *task)
{
    rsb_trans_t op = transposition(task);
    if (task->vectors == 1)
        return rsb_spmv(op, &task->one, state, task->x, 1, &task->zero, task->y, 1) ==
               RSB_ERR_NO_ERROR;
    return rsb_spmm(op, &task->one, state, task->vectors, order(task), task->x,
                    (rsb_nnz_idx_t)task->ldx, &task->zero, task->y,
                    (rsb_nnz_idx_t)task->ldy) == RSB_ERR_NO_ERROR;
}

static void destroy(void *state)
{
    rsb_mtx_free(state);
}

static struct rsb_mtx_t *import(const struct task *task)
{
    static const rsb_type_t types[] = {RSB_NUMERICAL_TYPE_FLOAT, RSB_NUMERICAL_TYPE_DOUBLE,
                                       RSB_NUMERICAL_TYPE_FLOAT_COMPLEX,
                                       RSB_NUMERICAL_TYPE_DOUBLE_COMPLEX};
    rsb_flags_t triangle = task->symmetry == RSBG_SYMMETRIC   ? RSB_FLAG_LOWER_SYMMETRIC
                           : task->symmetry == RSBG_HERMITIAN ? RSB_FLAG_LOWER_HERMITIAN
                                                              : 0;
    const struct csr *a = triangle ? &task->stored : &task->whole;
    rsb_err_t code = RSB_ERR_NO_ERROR;
    struct rsb_mtx_t *matrix = rsb_mtx_alloc_from_csr_const(
        a->values, a->start, a->columns, csr_entries(a), types[a->type], a->rows, a->cols, 1, 1,
        RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS | triangle, &code);
    require_rsb(code);
    return matrix;
}

/* Zeros leave the number and the length of the rounds to librsb. */
static void tune(struct rsb_mtx_t **matrix, const struct task *task)
{
    require_rsb(rsb_tune_spmm(matrix, NULL, NULL, 0, 0, transposition(task), &task->one, NULL,
                              task->vectors, order(task), task->x, (rsb_nnz_idx_t)task->ldx,
                              &task->zero, task->y, (rsb_nnz_idx_t)task->ldy));
}

static bool create(struct contender *contender, const struct task *task)
{
    struct rsb_mtx_t *matrix = import(task);
    if (contender->role == ROLE_TUNED_LIBRSB)
        tune(&matrix, task);
    contender->state = matrix;
    return true;
}

/* Tuning takes thousands of products. */
static void enter_both(struct race *race)
{
    race_enter(race, (struct contender){"librsb", ROLE_LIBRSB, .create = create, .run = multiply,
                                        .destroy = destroy});
    if (!race->task->calls || race->task->calls > 1000)
        race_enter(race, (struct contender){"librsb tuned", ROLE_TUNED_LIBRSB, .create = create,
                                            .run = multiply, .destroy = destroy});
}

static void start_up(void)
{
    rsb_int_t threads = omp_get_max_threads();
    require_rsb(rsb_lib_init(RSB_NULL_INIT_OPTIONS));
    require_rsb(rsb_lib_set_opt(RSB_IO_WANT_EXECUTING_THREADS, &threads));
    printf("librsb %s\n", RSB_LIBRSB_VER_STRING);
}

const struct peer librsb_peer = {"librsb", start_up, enter_both};
