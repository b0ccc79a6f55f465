/* Linked to a PETSc tutorial whose calls of these three functions the compiler has renamed. It
 * prints the time of set-up and solve. With -bench_baij the solver multiplies by a BAIJ copy, made
 * outside that time, since the tutorials preallocate only AIJ and GAMG needs it. */
#include <petscksp.h>

PetscErrorCode timed_KSPSetOperators(KSP ksp, Mat matrix, Mat for_preconditioner);
PetscErrorCode timed_KSPSetUp(KSP ksp);
PetscErrorCode timed_KSPSolve(KSP ksp, Vec b, Vec x);

static double seconds;

PetscErrorCode timed_KSPSetOperators(KSP ksp, Mat matrix, Mat for_preconditioner)
{
    PetscBool wanted;
    Mat blocked;
    PetscCall(PetscOptionsHasName(NULL, NULL, "-bench_baij", &wanted));
    if (!wanted)
        return KSPSetOperators(ksp, matrix, for_preconditioner);
    PetscCall(MatConvert(matrix, MATBAIJ, MAT_INITIAL_MATRIX, &blocked));
    PetscCall(KSPSetOperators(ksp, blocked, for_preconditioner));
    return MatDestroy(&blocked);
}

PetscErrorCode timed_KSPSetUp(KSP ksp)
{
    seconds -= MPI_Wtime();
    PetscCall(KSPSetUp(ksp));
    seconds += MPI_Wtime();
    return 0;
}

PetscErrorCode timed_KSPSolve(KSP ksp, Vec b, Vec x)
{
    PetscInt iterations;
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    seconds -= MPI_Wtime();
    PetscCall(KSPSolve(ksp, b, x));
    seconds += MPI_Wtime();
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    return PetscPrintf(PETSC_COMM_WORLD, "solved: %" PetscInt_FMT " %.6f\n", iterations, seconds);
}
