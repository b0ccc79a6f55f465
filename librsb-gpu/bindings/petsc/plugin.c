/* What PETSc finds with -dll_append: the subtype for -mat_seqaij_type. */
#include "operations.h"

static PetscErrorCode (*create_plain_parallel)(Mat);

/* A block does not know its owner, whose prefix and changes count for it. */
static PetscErrorCode create_parallel(Mat matrix)
{
    PetscFunctionBegin;
    PetscCall(create_plain_parallel(matrix));
    PetscCall(operations_install(matrix, WATCHED));
    PetscFunctionReturn(0);
}

static PetscErrorCode convert(Mat matrix, MatType type, MatReuse reuse, Mat *converted)
{
    PetscBool sequential;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)matrix, MATSEQAIJ, &sequential));
    PetscCheck(sequential && reuse == MAT_INPLACE_MATRIX, PETSC_COMM_SELF, PETSC_ERR_SUP,
               "only a seqaij matrix becomes %s, and in place", type);
    PetscCall(operations_install(*converted, TAKEN));
    PetscFunctionReturn(0);
}

/* PETSc derives this name from the file's. */
RSBG_API PetscErrorCode PetscDLLibraryRegister_rsb_gpu_petsc(void);

PetscErrorCode PetscDLLibraryRegister_rsb_gpu_petsc(void)
{
    PetscErrorCode (*registered)(Mat);
    PetscFunctionBegin;
    PetscCall(MatSeqAIJRegister("seqaijrsb", convert));
    PetscCall(PetscFunctionListFind(MatList, MATMPIAIJ, &registered));
    if (registered != create_parallel)
        create_plain_parallel = registered;
    PetscCall(MatRegister(MATMPIAIJ, create_parallel));
    PetscFunctionReturn(0);
}
