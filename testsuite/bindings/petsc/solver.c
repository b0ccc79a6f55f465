/* A program that knows nothing of the library: it solves Poisson's equation on a square. */
#include <petscksp.h>

enum { SIDE = 100, ROWS = SIDE * SIDE };

static PetscErrorCode create(Mat *a)
{
    PetscInt first, end;
    PetscReal flaw = 0; /* in the symmetry, which -declare vouches for all the same */
    PetscBool declare = PETSC_FALSE;
    PetscFunctionBeginUser;
    PetscCall(PetscOptionsGetReal(NULL, NULL, "-flaw", &flaw, NULL));
    PetscCall(PetscOptionsGetBool(NULL, NULL, "-declare", &declare, NULL));
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, ROWS, ROWS, 5, NULL, 5,
                           NULL, a));
    PetscCall(MatSetOptionsPrefix(*a, "poisson_"));
    PetscCall(MatGetOwnershipRange(*a, &first, &end));
    for (PetscInt i = first; i < end; i++) {
        const PetscInt columns[] = {i - SIDE, i % SIDE ? i - 1 : -1, i, (i + 1) % SIDE ? i + 1 : -1,
                                    i + SIDE < ROWS ? i + SIDE : -1};
        PetscCall(MatSetValues(*a, 1, &i, 5, columns, (PetscScalar[]){-1, -1, 4, -1 + flaw, -1},
                               INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY));
    if (declare)
        PetscCall(MatSetOption(*a, MAT_SYMMETRIC, PETSC_TRUE));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscInt iterations;
    PetscReal norm;
    KSP ksp;
    Mat a;
    Vec x, b;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(create(&a));
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(VecNorm(x, NORM_2, &norm));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "result: %" PetscInt_FMT " iterations, norm %.4e\n",
                          iterations, (double)norm));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&a));
    return PetscFinalize();
}
