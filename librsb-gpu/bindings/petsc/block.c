#include "block.h"

#if !defined(PETSC_USE_REAL_SINGLE) && !defined(PETSC_USE_REAL_DOUBLE)
#error "PETSc's precision must be single or double"
#endif

static const rsbg_type scalar_types[2][2] = {{RSBG_FLOAT, RSBG_DOUBLE},
                                             {RSBG_FLOAT_COMPLEX, RSBG_DOUBLE_COMPLEX}};

/* A matrix's own CSR arrays, or a copy of their lower triangle. */
struct arrays {
    PetscInt rows, cols;
    const PetscInt *start, *columns;
    const PetscScalar *values;
};

static PetscErrorCode borrow(struct arrays *a, Mat source)
{
    PetscBool done;
    PetscFunctionBegin;
    PetscCall(MatGetSize(source, NULL, &a->cols));
    PetscCall(
        MatGetRowIJ(source, 0, PETSC_FALSE, PETSC_FALSE, &a->rows, &a->start, &a->columns, &done));
    PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "the matrix does not show its pattern");
    PetscCall(MatSeqAIJGetArrayRead(source, &a->values));
    PetscFunctionReturn(0);
}

static PetscErrorCode give_back(struct arrays *a, Mat source)
{
    PetscBool done;
    PetscFunctionBegin;
    PetscCall(MatSeqAIJRestoreArrayRead(source, &a->values));
    PetscCall(MatRestoreRowIJ(source, 0, PETSC_FALSE, PETSC_FALSE, &a->rows, &a->start, &a->columns,
                              &done));
    PetscFunctionReturn(0);
}

/* PETSc keeps columns sorted, so the lower triangle is the head of each row. */
static PetscErrorCode copy_lower_triangle(struct arrays *lower, const struct arrays *a)
{
    PetscInt *start, *columns, count = 0;
    PetscScalar *values;
    PetscFunctionBegin;
    PetscCall(
        PetscMalloc3(a->rows + 1, &start, a->start[a->rows], &columns, a->start[a->rows], &values));
    for (PetscInt i = 0; i < a->rows; i++) {
        start[i] = count;
        for (PetscInt k = a->start[i]; k < a->start[i + 1] && a->columns[k] <= i; k++, count++) {
            columns[count] = a->columns[k];
            values[count] = a->values[k];
        }
    }
    start[a->rows] = count;
    *lower = (struct arrays){a->rows, a->cols, start, columns, values};
    PetscFunctionReturn(0);
}

static rsbg_status take(struct block *block, const struct arrays *a, const rsbg_options *options,
                        rsbg_error *error)
{
    if (block->matrix)
        return rsbg_matrix_set_values(block->matrix, a->values, error);
    rsbg_type type = scalar_types[PetscDefined(USE_COMPLEX)][PetscDefined(USE_REAL_DOUBLE)];
    unsigned flags = (block->symmetric ? RSBG_SYMMETRIC : 0U) |
                     (PetscDefined(USE_64BIT_INDICES) ? RSBG_INDEX_64 : 0U);
    return rsbg_matrix_from_arrays(&block->matrix, RSBG_CSR, type, a->rows, a->cols,
                                   a->start[a->rows], a->start, a->columns, a->values, flags,
                                   options, error);
}

/* Makes block->matrix the first time, and later gives it new values. */
static PetscErrorCode import(struct block *block, Mat source, const rsbg_options *options)
{
    struct arrays whole, lower = {0};
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(borrow(&whole, source));
    if (block->symmetric)
        PetscCall(copy_lower_triangle(&lower, &whole));
    rsbg_status status = take(block, block->symmetric ? &lower : &whole, options, &error);
    PetscCall(PetscFree3(lower.start, lower.columns, lower.values));
    PetscCall(give_back(&whole, source));
    CALL(status, error);
    PetscFunctionReturn(0);
}

PetscErrorCode block_plan(struct block *block, Mat source, bool symmetric,
                          const rsbg_profile *profile, const rsbg_options *options)
{
    rsbg_error error;
    PetscFunctionBegin;
    block_destroy(block);
    block->symmetric = symmetric;
    PetscCall(import(block, source, options));
    CALL(rsbg_plan_create(&block->plan, block->matrix, profile, options, &error), error);
    PetscFunctionReturn(0);
}

PetscErrorCode block_update(struct block *block, Mat source)
{
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(import(block, source, NULL));
    CALL(rsbg_plan_update(block->plan, block->matrix, &error), error);
    PetscFunctionReturn(0);
}

PetscErrorCode block_multiply(const struct block *block, rsbg_transpose op, Vec x, PetscScalar beta,
                              Vec y)
{
    const PetscScalar one = 1, *in;
    PetscScalar *out;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(x, &in));
    PetscCall(VecGetArray(y, &out));
    rsbg_status status = rsbg_spmv(block->plan, op, &one, in, &beta, out, &error);
    PetscCall(VecRestoreArray(y, &out));
    PetscCall(VecRestoreArrayRead(x, &in));
    CALL(status, error);
    PetscCall(PetscLogFlops(2.0 * (double)rsbg_matrix_entries(block->matrix)));
    PetscFunctionReturn(0);
}

void block_destroy(struct block *block)
{
    rsbg_plan_free(block->plan);
    rsbg_matrix_free(block->matrix);
    *block = (struct block){0};
}
