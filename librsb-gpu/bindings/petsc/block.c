#include "block.h"

#if !defined(PETSC_USE_REAL_SINGLE) && !defined(PETSC_USE_REAL_DOUBLE)
#error "PETSc's precision must be single or double"
#endif

static const rsbg_type scalar_types[2][2] = {{RSBG_FLOAT, RSBG_DOUBLE},
                                             {RSBG_FLOAT_COMPLEX, RSBG_DOUBLE_COMPLEX}};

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

static rsbg_status import(rsbg_matrix **out, const struct arrays *a, unsigned symmetry,
                          const rsbg_options *options, rsbg_error *error)
{
    rsbg_type type = scalar_types[PetscDefined(USE_COMPLEX)][PetscDefined(USE_REAL_DOUBLE)];
    unsigned flags = symmetry | (PetscDefined(USE_64BIT_INDICES) ? RSBG_INDEX_64 : 0U);
    return rsbg_matrix_from_arrays(out, RSBG_CSR, type, a->rows, a->cols, a->start[a->rows],
                                   a->start, a->columns, a->values, flags, options, error);
}

/* PETSc's own flag is seldom set, and outlives some changes that break it. So symmetry is tried:
 * it holds if no two entries contradict each other, and none had to be mirrored. */
static rsbg_status import_with_symmetry(rsbg_matrix **out, const struct arrays *a,
                                        const rsbg_options *options, rsbg_error *error)
{
    if (import(out, a, RSBG_SYMMETRIC, options, NULL) == RSBG_OK &&
        rsbg_matrix_entries(*out) == a->start[a->rows])
        return RSBG_OK;
    rsbg_matrix_free(*out);
    return import(out, a, 0, options, error);
}

PetscErrorCode block_plan(struct block *block, Mat source, const rsbg_profile *profile,
                          const rsbg_options *options)
{
    struct arrays arrays;
    rsbg_error error;
    PetscFunctionBegin;
    block_destroy(block);
    PetscCall(borrow(&arrays, source));
    rsbg_status status = import_with_symmetry(&block->matrix, &arrays, options, &error);
    PetscCall(give_back(&arrays, source));
    CALL(status, error);
    CALL(rsbg_plan_create(&block->plan, block->matrix, profile, options, &error), error);
    PetscFunctionReturn(0);
}

PetscErrorCode block_update(struct block *block, Mat source)
{
    const PetscScalar *values;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(MatSeqAIJGetArrayRead(source, &values));
    rsbg_status status = rsbg_matrix_set_values(block->matrix, values, &error);
    PetscCall(MatSeqAIJRestoreArrayRead(source, &values));
    CALL(status, error);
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
