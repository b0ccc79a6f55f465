#include "operations.h"

#include "block.h"
#include "plain.h"

PetscErrorCode blocks_of(Mat blocks[2], int *count, Mat matrix)
{
    PetscBool parallel;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIAIJ, &parallel));
    *count = parallel ? 2 : 1;
    blocks[0] = matrix;
    if (parallel)
        PetscCall(MatMPIAIJGetSeqAIJ(matrix, &blocks[0], &blocks[1], NULL));
    PetscFunctionReturn(0);
}

/* ---- Copies ---- */

static PetscErrorCode duplicate_taken(Mat matrix, MatDuplicateOption option, Mat *copy)
{
    PetscBool parallel, plain_aij;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIAIJ, &parallel));
    PetscCall((parallel ? &plain.parallel : &plain.sequential)->duplicate(matrix, option, copy));
    PetscCall(PetscObjectTypeCompareAny((PetscObject)*copy, &plain_aij, MATSEQAIJ, MATMPIAIJ, ""));
    if (plain_aij) {
        PetscCall(operations_install(*copy, TAKEN));
        PetscCall(settings_pass_on(matrix, *copy));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode duplicate_wrapped(Mat matrix, MatDuplicateOption option, Mat *copy)
{
    return duplicate_taken(matrix, option, copy);
}

/* The hold is read from the operations, as only they outlive a rebuilding in place. */
static enum hold hold_on(Mat matrix)
{
    if (matrix->ops->duplicate == duplicate_wrapped)
        return WRAPPED;
    return matrix->ops->duplicate == duplicate_taken ? TAKEN : WATCHED;
}

/* PETSc refills a submatrix that is the whole matrix without raising its state. */
static PetscErrorCode create_submatrices(Mat matrix, PetscInt count, const IS rows[],
                                         const IS columns[], MatReuse reuse, Mat *parts[])
{
    PetscFunctionBegin;
    PetscCall(plain.parallel.createsubmatrices(matrix, count, rows, columns, reuse, parts));
    for (PetscInt i = 0; i < count; i++)
        PetscCall(block_note_change((*parts)[i]));
    PetscFunctionReturn(0);
}

/* ---- Products: y = op(A) x + addend, which may be NULL or y ---- */

static PetscErrorCode follow(Mat block, Mat owner)
{
    bool wrapped = hold_on(owner) == WRAPPED;
    struct settings *settings;
    PetscFunctionBegin;
    PetscCall(settings_of(&settings, owner, wrapped));
    PetscCall(block_follow(block, owner, settings, wrapped));
    PetscFunctionReturn(0);
}

static PetscErrorCode sequential_product(Mat matrix, rsbg_transpose op, Vec x, Vec addend, Vec y)
{
    PetscFunctionBegin;
    if (hold_on(matrix) == WRAPPED)
        PetscCall(follow(matrix, matrix));
    PetscCall(block_multiply(matrix, op, x, addend, y));
    PetscFunctionReturn(0);
}

static PetscErrorCode sequential_mult(Mat matrix, Vec x, Vec y)
{
    return sequential_product(matrix, RSBG_NO_TRANS, x, NULL, y);
}

static PetscErrorCode sequential_mult_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    return sequential_product(matrix, RSBG_NO_TRANS, x, addend, y);
}

static PetscErrorCode sequential_transposed(Mat matrix, Vec x, Vec y)
{
    return sequential_product(matrix, RSBG_TRANS, x, NULL, y);
}

static PetscErrorCode sequential_transposed_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    return sequential_product(matrix, RSBG_TRANS, x, addend, y);
}

static void install_sequential(Mat block)
{
    block->ops->mult = sequential_mult;
    block->ops->multadd = sequential_mult_add;
    block->ops->multtranspose = sequential_transposed;
    block->ops->multtransposeadd = sequential_transposed_add;
}

/* PETSc replaces blocks as it pleases, so they are looked up each time. */
static PetscErrorCode follow_blocks(Mat matrix)
{
    Mat blocks[2];
    PetscFunctionBegin;
    PetscCall(MatMPIAIJGetSeqAIJ(matrix, &blocks[0], &blocks[1], NULL));
    for (int i = 0; i < 2; i++) {
        if (hold_on(matrix) != WATCHED)
            install_sequential(blocks[i]);
        if (blocks[i]->ops->mult == sequential_mult)
            PetscCall(follow(blocks[i], matrix));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode parallel_product(Mat matrix, rsbg_transpose op, Vec x, Vec addend, Vec y)
{
    PetscFunctionBegin;
    PetscCall(follow_blocks(matrix));
    PetscCall(plain_multiply(&plain.parallel, matrix, op, x, addend, y));
    PetscFunctionReturn(0);
}

static PetscErrorCode parallel_mult(Mat matrix, Vec x, Vec y)
{
    return parallel_product(matrix, RSBG_NO_TRANS, x, NULL, y);
}

static PetscErrorCode parallel_mult_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    return parallel_product(matrix, RSBG_NO_TRANS, x, addend, y);
}

static PetscErrorCode parallel_transposed(Mat matrix, Vec x, Vec y)
{
    return parallel_product(matrix, RSBG_TRANS, x, NULL, y);
}

static PetscErrorCode parallel_transposed_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    return parallel_product(matrix, RSBG_TRANS, x, addend, y);
}

/* A sweep multiplies by the off-diagonal block. */
static PetscErrorCode parallel_sor(Mat matrix, Vec b, PetscReal omega, MatSORType type,
                                   PetscReal shift, PetscInt sweeps, PetscInt local_sweeps, Vec x)
{
    PetscFunctionBegin;
    PetscCall(follow_blocks(matrix));
    PetscCall(plain.parallel.sor(matrix, b, omega, type, shift, sweeps, local_sweeps, x));
    PetscFunctionReturn(0);
}

static void install_parallel(Mat matrix)
{
    matrix->ops->mult = parallel_mult;
    matrix->ops->multadd = parallel_mult_add;
    matrix->ops->multtranspose = parallel_transposed;
    matrix->ops->multtransposeadd = parallel_transposed_add;
    matrix->ops->sor = parallel_sor;
    matrix->ops->createsubmatrices = create_submatrices;
}

PetscErrorCode operations_install(Mat matrix, enum hold hold)
{
    PetscBool parallel;
    PetscFunctionBegin;
    PetscCall(plain_learn());
    if (!plain.known)
        PetscFunctionReturn(0);
    PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATMPIAIJ, &parallel));
    (parallel ? install_parallel : install_sequential)(matrix);
    if (hold != WATCHED)
        matrix->ops->duplicate = hold == WRAPPED ? duplicate_wrapped : duplicate_taken;
    PetscFunctionReturn(0);
}
