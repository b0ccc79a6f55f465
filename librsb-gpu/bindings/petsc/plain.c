#include "plain.h"

struct plain plain;

/* The prefix hides -mat_seqaij_type from it. */
static PetscErrorCode create_specimen(Mat *out, MatType type)
{
    PetscFunctionBegin;
    PetscCall(MatCreate(PETSC_COMM_SELF, out));
    PetscCall(MatSetOptionsPrefix(*out, "rsbg_plain_"));
    PetscCall(MatSetSizes(*out, 0, 0, 0, 0));
    PetscCall(MatSetType(*out, type));
    PetscFunctionReturn(0);
}

static PetscErrorCode copy_from_specimens(void)
{
    Mat sequential, parallel;
    PetscFunctionBegin;
    PetscCall(create_specimen(&sequential, MATSEQAIJ));
    PetscCall(create_specimen(&parallel, MATMPIAIJ));
    plain.sequential = *sequential->ops;
    plain.parallel = *parallel->ops;
    PetscCall(PetscObjectQueryFunction((PetscObject)sequential, "MatRetrieveValues_C",
                                       &plain.retrieve_values));
    PetscCall(PetscObjectQueryFunction((PetscObject)sequential, "MatSeqAIJSetColumnIndices_C",
                                       &plain.set_column_indices));
    PetscCall(MatDestroy(&sequential));
    PetscCall(MatDestroy(&parallel));
    plain.known = true;
    PetscFunctionReturn(0);
}

PetscErrorCode plain_learn(void)
{
    static bool learning;
    if (plain.known || learning)
        return 0;
    learning = true;
    PetscErrorCode code = copy_from_specimens();
    learning = false;
    return code;
}

PetscErrorCode plain_multiply(const struct _MatOps *operations, Mat matrix, rsbg_transpose op,
                              Vec x, Vec addend, Vec y)
{
    if (op == RSBG_NO_TRANS)
        return addend ? operations->multadd(matrix, x, addend, y) : operations->mult(matrix, x, y);
    return addend ? operations->multtransposeadd(matrix, x, addend, y)
                  : operations->multtranspose(matrix, x, y);
}
