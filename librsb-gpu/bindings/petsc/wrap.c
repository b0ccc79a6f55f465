/* The calls of rsb-gpu-petsc.h. */
#include "block.h"
#include "operations.h"

PetscErrorCode rsbg_petsc_wrap(Mat matrix)
{
    PetscBool is_aij, assembled;
    struct settings *settings;
    Mat blocks[2];
    int count;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCheck(is_aij, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "rsbg_petsc_wrap takes a matrix of type aij");
    PetscCall(MatAssembled(matrix, &assembled));
    PetscCheck(assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "rsbg_petsc_wrap takes an assembled matrix");
    PetscCall(settings_read(&settings, matrix));
    PetscCall(blocks_of(blocks, &count, matrix));
    for (int i = 0; i < count; i++)
        PetscCall(block_start_over(blocks[i], matrix, settings));
    PetscCall(operations_install(matrix, WRAPPED));
    PetscFunctionReturn(0);
}

PetscErrorCode rsbg_petsc_count_products(Mat matrix, PetscInt64 *planned, PetscInt64 *all)
{
    Mat blocks[2];
    int count;
    PetscFunctionBegin;
    *planned = *all = 0;
    PetscCall(blocks_of(blocks, &count, matrix));
    for (int i = 0; i < count; i++)
        if (blocks[i])
            PetscCall(block_add_counts(blocks[i], planned, all));
    PetscFunctionReturn(0);
}
