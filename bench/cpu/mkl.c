/* Intel MKL's inspector and executor: as CSR, as one triangle, and as BSR. */
#include "contenders.h"
#include "support.h"

#include <err.h>
#include <mkl_service.h>
#include <mkl_spblas.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { MANY_CALLS = 1000000, MAX_BLOCK = 8, SAMPLED_BLOCK_ROWS = 4096 };

struct handle {
    sparse_matrix_t matrix;
    struct matrix_descr kind;
};

static sparse_operation_t operation(const struct task *task)
{
    static const sparse_operation_t operations[] = {SPARSE_OPERATION_NON_TRANSPOSE,
                                                    SPARSE_OPERATION_TRANSPOSE,
                                                    SPARSE_OPERATION_CONJUGATE_TRANSPOSE};
    return operations[task->op];
}

static sparse_layout_t layout(const struct task *task)
{
    return task->order == RSBG_ROW_MAJOR ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
}

/* MKL has a function for each type, and takes alpha and beta by value. */
#define PRODUCT(letter, one, zero)                                                                 \
    (task->vectors == 1                                                                            \
         ? mkl_sparse_##letter##_mv(op, one, a->matrix, a->kind, task->x, zero, task->y)           \
         : mkl_sparse_##letter##_mm(op, one, a->matrix, a->kind, layout(task), task->x,            \
                                    task->vectors, (MKL_INT)task->ldx, zero, task->y,              \
                                    (MKL_INT)task->ldy))

static bool multiply(void *state, const struct task *task)
{
    const struct handle *a = state;
    const sparse_operation_t op = operation(task);
    const MKL_Complex8 c[] = {{0, 0}, {1, 0}};
    const MKL_Complex16 z[] = {{0, 0}, {1, 0}};
    sparse_status_t status = task->type == RSBG_FLOAT           ? PRODUCT(s, 1, 0)
                             : task->type == RSBG_DOUBLE        ? PRODUCT(d, 1, 0)
                             : task->type == RSBG_FLOAT_COMPLEX ? PRODUCT(c, c[1], c[0])
                                                                : PRODUCT(z, z[1], z[0]);
    return status == SPARSE_STATUS_SUCCESS;
}

static void destroy(void *state)
{
    mkl_sparse_destroy(((struct handle *)state)->matrix);
    free(state);
}

#define CREATE(letter)                                                                             \
    mkl_sparse_##letter##_create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, rows, cols, a->start,        \
                                     a->start + 1, a->columns, a->values)

/* The matrix is padded to whole blocks. */
static sparse_matrix_t import(const struct csr *a, int block)
{
    MKL_INT rows = (a->rows + block - 1) / block * block,
            cols = (a->cols + block - 1) / block * block;
    sparse_matrix_t matrix = NULL, blocked = NULL;
    sparse_status_t status = a->type == RSBG_FLOAT           ? CREATE(s)
                             : a->type == RSBG_DOUBLE        ? CREATE(d)
                             : a->type == RSBG_FLOAT_COMPLEX ? CREATE(c)
                                                             : CREATE(z);
    if (status == SPARSE_STATUS_SUCCESS && block > 1) {
        status = mkl_sparse_convert_bsr(matrix, block, SPARSE_LAYOUT_ROW_MAJOR,
                                        SPARSE_OPERATION_NON_TRANSPOSE, &blocked);
        mkl_sparse_destroy(matrix);
        matrix = blocked;
    }
    if (status != SPARSE_STATUS_SUCCESS)
        errx(EXIT_FAILURE, "MKL refuses the matrix with status %d", status);
    return matrix;
}

/* MKL declines to optimize some forms, and multiplies with them all the same. */
static void optimize(const struct handle *a, const struct task *task)
{
    const MKL_INT calls = task->calls ? task->calls : MANY_CALLS;
    if (task->vectors == 1)
        mkl_sparse_set_mv_hint(a->matrix, operation(task), a->kind, calls);
    else
        mkl_sparse_set_mm_hint(a->matrix, operation(task), a->kind, layout(task), task->vectors,
                               calls);
    mkl_sparse_set_memory_hint(a->matrix, SPARSE_MEMORY_AGGRESSIVE);
    mkl_sparse_optimize(a->matrix);
}

/* The form is the block size, or 0 for CSR as it is. The recipe is the kind of matrix. */
static bool create(struct contender *contender, const struct task *task)
{
    const sparse_matrix_type_t type = *(const sparse_matrix_type_t *)contender->recipe;
    struct handle *a = contender->state = new_object(sizeof *a);
    a->kind = (struct matrix_descr){type, SPARSE_FILL_MODE_LOWER, SPARSE_DIAG_NON_UNIT};
    a->matrix = import(type == SPARSE_MATRIX_TYPE_GENERAL ? &task->whole : &task->stored,
                       contender->form ? contender->form : 1);
    if (contender->form)
        optimize(a, task);
    return true;
}

static void enter(struct race *race, const char *name, sparse_matrix_type_t type, int block)
{
    struct contender contender = {.role = ROLE_MKL,
                                  .form = block,
                                  .recipe = &type,
                                  .create = create,
                                  .run = multiply,
                                  .destroy = destroy};
    snprintf(contender.name, sizeof contender.name, "MKL %s", name);
    race_enter(race, contender);
}

/* The bytes for each entry in BSR, from evenly spaced block rows. */
static double blocked_bytes(const struct csr *a, int block)
{
    int32_t *last_seen = new_array(a->cols / block + 1, sizeof *last_seen);
    int64_t step = (int64_t)block * (1 + a->rows / block / SAMPLED_BLOCK_ROWS);
    int32_t blocks = 0, entries = 0;
    for (int64_t row = 0; row < a->rows; row += step)
        for (int32_t k = a->start[row]; k < a->start[row + block]; k++, entries++) {
            blocks += last_seen[a->columns[k] / block] != row + 1;
            last_seen[a->columns[k] / block] = (int32_t)row + 1;
        }
    free(last_seen);
    return (double)blocks / entries *
           ((double)scalar_size(a->type) * block * block + sizeof(MKL_INT));
}

/* The block size that takes fewest bytes, or 1 if every one takes twice as many as CSR. */
static int natural_block(const struct csr *a)
{
    int best = 1;
    double least = 2 * blocked_bytes(a, 1);
    for (int block = 2; block <= MAX_BLOCK; block++) {
        double bytes = blocked_bytes(a, block);
        if (bytes < least) {
            least = bytes;
            best = block;
        }
    }
    return best;
}

static void enter_all(struct race *race)
{
    if (race->task->calls)
        enter(race, "unoptimized", SPARSE_MATRIX_TYPE_GENERAL, 0);
    enter(race, "CSR", SPARSE_MATRIX_TYPE_GENERAL, 1);
    if (race->task->symmetry == RSBG_SYMMETRIC)
        enter(race, "symmetric", SPARSE_MATRIX_TYPE_SYMMETRIC, 1);
    if (race->task->symmetry == RSBG_HERMITIAN)
        enter(race, "Hermitian", SPARSE_MATRIX_TYPE_HERMITIAN, 1);
    int block = natural_block(&race->task->whole);
    if (block > 1) {
        char form[16];
        snprintf(form, sizeof form, "BSR %d", block);
        enter(race, form, SPARSE_MATRIX_TYPE_GENERAL, block);
    }
}

/* On processors of other makers MKL may choose generic kernels, which the reader should know. */
static void start_up(void)
{
    MKLVersion version;
    mkl_get_version(&version);
    printf("MKL %d.%d, with its kernels for %s\n", version.MajorVersion, version.UpdateVersion,
           version.Processor);
    mkl_set_num_threads(omp_get_max_threads());
}

const struct peer mkl_peer = {"mkl", start_up, enter_all};
