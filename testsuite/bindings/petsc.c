/* A wrapped matrix and its plain twin go through the same changes, and must multiply alike. */
#include <rsb-gpu-petsc.h>

#include <petscksp.h>

enum { SIDE = 30, N = SIDE * SIDE };

#define EXPECT(condition, what)                                                                    \
    PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s: not " #condition, what)

static PetscErrorCode finish_assembly(Mat a)
{
    PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    return 0;
}

/* Five diagonals, at 0, 1 and `far` from the middle; those above are `above`. */
static PetscErrorCode create(Mat *a, PetscInt cols, PetscInt far, PetscScalar above)
{
    PetscInt first, end;
    PetscCall(
        MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, N, cols, 5, NULL, 5, NULL, a));
    PetscCall(MatSetOption(*a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatGetOwnershipRange(*a, &first, &end));
    for (PetscInt i = first; i < end; i++) {
        const PetscInt columns[] = {i - far, i - 1, i, i + 1, i + far};
        const PetscScalar values[] = {-1, -1, 4.25, above, above};
        for (int k = 0; k < 5; k++)
            if (columns[k] < cols)
                PetscCall(MatSetValue(*a, i, columns[k], values[k], INSERT_VALUES));
    }
    return finish_assembly(*a);
}

/* ---- Changes ---- */

static PetscErrorCode leave(Mat a)
{
    return MatScale(a, 1);
}

static PetscErrorCode scale_and_shift(Mat a)
{
    PetscCall(MatScale(a, 3));
    return MatShift(a, 1);
}

static PetscErrorCode set_an_old_entry(Mat a)
{
    PetscCall(MatSetValue(a, N / 2, N / 2 - 1, 7, INSERT_VALUES));
    return finish_assembly(a);
}

static PetscErrorCode set_a_new_entry(Mat a)
{
    PetscCall(MatSetValue(a, 0, N - 1, 9, INSERT_VALUES));
    return finish_assembly(a);
}

static PetscErrorCode scale_rows(Mat a)
{
    Vec factors;
    PetscCall(MatCreateVecs(a, NULL, &factors));
    PetscCall(MatGetRowSum(a, factors));
    PetscCall(MatDiagonalScale(a, factors, NULL));
    return VecDestroy(&factors);
}

static PetscErrorCode clear_a_row(Mat a)
{
    return MatZeroRows(a, 1, (const PetscInt[]){N / 2}, 1, NULL, NULL);
}

static PetscErrorCode add_another_pattern(Mat a)
{
    Mat other;
    PetscCall(create(&other, N, 7, 2));
    PetscCall(MatAXPY(a, 1, other, DIFFERENT_NONZERO_PATTERN));
    return MatDestroy(&other);
}

static PetscErrorCode transpose(Mat a)
{
    return MatTranspose(a, MAT_INPLACE_MATRIX, &a);
}

static const struct change {
    const char *name;
    PetscErrorCode (*apply)(Mat);
} changes[] = {{"as assembled", leave},
               {"scaled and shifted", scale_and_shift},
               {"an old entry set", set_an_old_entry},
               {"a new entry set", set_a_new_entry},
               {"rows scaled", scale_rows},
               {"a row cleared", clear_a_row},
               {"another pattern added", add_another_pattern},
               {"transposed", transpose},
               {"cleared", MatZeroEntries}};

/* ---- Comparisons ---- */

static PetscErrorCode expect_same_products(Mat wrapped, Mat plain, const char *what)
{
    static PetscErrorCode (*const comparisons[])(Mat, Mat, PetscInt, PetscBool *) = {
        MatMultEqual, MatMultAddEqual, MatMultTransposeEqual, MatMultTransposeAddEqual};
    for (int i = 0; i < 4; i++) {
        PetscBool equal;
        PetscCall(comparisons[i](wrapped, plain, 2, &equal));
        EXPECT(equal, what);
    }
    return 0;
}

static PetscErrorCode expect_taken_over(Mat wrapped, Mat plain, const char *what)
{
    void (*ours)(void), (*theirs)(void);
    PetscCall(MatGetOperation(wrapped, MATOP_MULT, &ours));
    PetscCall(MatGetOperation(plain, MATOP_MULT, &theirs));
    EXPECT(ours != theirs, what);
    return expect_same_products(wrapped, plain, what);
}

static PetscErrorCode count_iterations(PetscInt *iterations, Mat a, PCType preconditioner)
{
    KSP ksp;
    PC pc;
    Vec x, b;
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, preconditioner));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, iterations));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    return VecDestroy(&b);
}

static PetscErrorCode expect_same_iterations(Mat wrapped, Mat plain)
{
    static const PCType preconditioners[] = {PCJACOBI, PCBJACOBI, PCSOR, PCGAMG};
    for (int i = 0; i < 4; i++) {
        PetscInt ours, theirs;
        PetscCall(count_iterations(&ours, wrapped, preconditioners[i]));
        PetscCall(count_iterations(&theirs, plain, preconditioners[i]));
        EXPECT(ours == theirs && ours > 1, preconditioners[i]);
    }
    return 0;
}

/* ---- Tests ---- */

static PetscErrorCode follows_changes(Mat wrapped, Mat plain)
{
    Mat copy;
    PetscCall(MatDuplicate(wrapped, MAT_COPY_VALUES, &copy));
    PetscCall(expect_same_products(copy, plain, "duplicated"));
    PetscCall(MatDestroy(&copy));
    PetscCall(expect_same_iterations(wrapped, plain));
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        PetscCall(changes[i].apply(wrapped));
        PetscCall(changes[i].apply(plain));
        PetscCall(expect_taken_over(wrapped, plain, changes[i].name));
    }
    return 0;
}

static PetscErrorCode multiplies_alike(Mat wrapped, Mat plain)
{
    return expect_taken_over(wrapped, plain, "not symmetric");
}

static PetscErrorCode reports_a_wrong_option(Mat wrapped, Mat plain)
{
    PetscCall(PetscOptionsSetValue(NULL, "-rsbg_effort", "heroic"));
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    PetscErrorCode code = rsbg_petsc_wrap(wrapped);
    PetscCall(PetscPopErrorHandler());
    PetscCall(PetscOptionsClearValue(NULL, "-rsbg_effort"));
    EXPECT(code == PETSC_ERR_LIB, "a wrong option");
    return expect_same_products(wrapped, plain, "after a failure");
}

static PetscErrorCode with_twins(PetscErrorCode (*test)(Mat, Mat), PetscInt cols, PetscScalar above)
{
    Mat wrapped, plain;
    PetscCall(create(&wrapped, cols, SIDE, above));
    PetscCall(create(&plain, cols, SIDE, above));
    PetscCall(rsbg_petsc_wrap(wrapped));
    PetscCall(test(wrapped, plain));
    PetscCall(MatDestroy(&wrapped));
    return MatDestroy(&plain);
}

int main(int argc, char **argv)
{
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(with_twins(follows_changes, N, -1));
    PetscCall(with_twins(multiplies_alike, N, -0.5));
    PetscCall(with_twins(multiplies_alike, N - 100, -1));
    PetscCall(with_twins(reports_a_wrong_option, N, -1));
    return PetscFinalize();
}
