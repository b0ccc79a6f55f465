/* One system, with three unknowns at each node of a cube, solved by PETSc three times: as AIJ, as
 * BAIJ, and as AIJ wrapped. The time to solution includes the wrapping.
 *
 *     cc petsc.c -o petsc $(pkg-config --cflags --libs rsb-gpu-petsc)
 *     mpirun -n 2 ./petsc -side 48 -pc_type jacobi */
#include <rsb-gpu-petsc.h>

#include <petscksp.h>

enum { UNKNOWNS = 3, NEIGHBOURS = 27 };

enum form { AIJ, BAIJ, WRAPPED };

/* A spring to each neighbour, stiffest along itself; beyond the cube its far end is held. */
static PetscErrorCode add_springs(Mat a, PetscInt node, PetscInt side)
{
    const PetscInt at[] = {node % side, node / side % side, node / side / side};
    PetscScalar own[UNKNOWNS][UNKNOWNS] = {{0}}, spring[UNKNOWNS][UNKNOWNS];
    PetscFunctionBeginUser;
    for (PetscInt k = 0; k < NEIGHBOURS; k++) {
        const PetscInt d[] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        PetscInt other = node + d[0] + side * (d[1] + side * d[2]);
        if (k == NEIGHBOURS / 2)
            continue;
        for (int i = 0; i < UNKNOWNS; i++) {
            if (at[i] + d[i] < 0 || at[i] + d[i] >= side)
                other = -1; /* which PETSc skips */
            for (int j = 0; j < UNKNOWNS; j++) {
                spring[i][j] = -(PetscReal)(d[i] * d[j]) - (i == j ? 0.05 : 0.01);
                own[i][j] -= spring[i][j];
            }
        }
        PetscCall(MatSetValuesBlocked(a, 1, &node, 1, &other, *spring, INSERT_VALUES));
    }
    PetscCall(MatSetValuesBlocked(a, 1, &node, 1, &node, *own, INSERT_VALUES));
    PetscFunctionReturn(0);
}

static PetscErrorCode assemble(Mat *a, PetscInt side, MatType type)
{
    PetscInt n = UNKNOWNS * side * side * side, first, end;
    PetscFunctionBeginUser;
    PetscCall(MatCreate(PETSC_COMM_WORLD, a));
    PetscCall(MatSetSizes(*a, PETSC_DECIDE, PETSC_DECIDE, n, n));
    PetscCall(MatSetBlockSize(*a, UNKNOWNS));
    PetscCall(MatSetType(*a, type));
    PetscCall(MatSeqAIJSetPreallocation(*a, UNKNOWNS * NEIGHBOURS, NULL));
    PetscCall(
        MatMPIAIJSetPreallocation(*a, UNKNOWNS * NEIGHBOURS, NULL, UNKNOWNS * NEIGHBOURS, NULL));
    PetscCall(MatSeqBAIJSetPreallocation(*a, UNKNOWNS, NEIGHBOURS, NULL));
    PetscCall(MatMPIBAIJSetPreallocation(*a, UNKNOWNS, NEIGHBOURS, NULL, NEIGHBOURS, NULL));
    PetscCall(MatGetOwnershipRange(*a, &first, &end));
    for (PetscInt node = first / UNKNOWNS; node < end / UNKNOWNS; node++)
        PetscCall(add_springs(*a, node, side));
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(Mat a, PetscInt *iterations)
{
    KSP ksp;
    PC pc;
    Vec x, b;
    PetscFunctionBeginUser;
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, iterations));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscFunctionReturn(0);
}

static PetscErrorCode time_to_solution(enum form form, PetscInt side)
{
    static const char *const names[] = {"AIJ", "BAIJ", "wrapped"};
    Mat a;
    PetscInt iterations;
    PetscFunctionBeginUser;
    PetscCall(assemble(&a, side, form == BAIJ ? MATBAIJ : MATAIJ));
    double start = MPI_Wtime();
    if (form == WRAPPED)
        PetscCall(rsbg_petsc_wrap(a));
    double ready = MPI_Wtime();
    PetscCall(solve(a, &iterations));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                          "%-8s %4" PetscInt_FMT " iterations %8.3f s, of which wrapping %.3f s\n",
                          names[form], iterations, MPI_Wtime() - start, ready - start));
    PetscCall(MatDestroy(&a));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscInt side = 12;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
    for (enum form form = AIJ; form <= WRAPPED; form++)
        PetscCall(time_to_solution(form, side));
    PetscCall(PetscFinalize());
    return 0;
}
