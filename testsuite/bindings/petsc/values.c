/* Calls that change a matrix's values, and keep its pattern. */
#include "twins.h"

#include <petsc/private/petscimpl.h>
#include <petscksp.h>

static PetscErrorCode scale_and_shift(Mat a)
{
    PetscCall(MatScale(a, 3));
    PetscCall(check_changed(a));
    PetscCall(MatShift(a, 1));
    return check_changed(a);
}

static PetscErrorCode zero_and_refill(Mat a)
{
    PetscCall(MatZeroEntries(a));
    PetscCall(check_changed(a));
    PetscCall(fill(a, FAR, 2));
    PetscCall(check_changed(a));
    PetscCall(nudge(a));
    return check_changed(a);
}

/* Every rank adds to an entry of the last one's off-diagonal block. */
static PetscErrorCode set_values_in_every_way(Mat a)
{
    static PetscErrorCode (*const setters[])(Mat, PetscInt, const PetscInt[], PetscInt,
                                             const PetscInt[], const PetscScalar[], InsertMode) = {
        MatSetValues, MatSetValuesBlocked, MatSetValuesLocal, MatSetValuesBlockedLocal};
    const PetscInt row = N / 2, column = N / 2 - 1;
    const PetscScalar value = 5;
    PetscCall(map_to_itself(a));
    for (size_t i = 0; i < COUNT(setters); i++) {
        PetscCall(setters[i](a, 1, &row, 1, &column, &value, ADD_VALUES));
        PetscCall(assemble(a));
        PetscCall(check_changed(a));
    }
    const MatStencil at_row = {.i = row}, at_column = {.i = column};
    PetscCall(MatSetValuesStencil(a, 1, &at_row, 1, &at_column, &value, ADD_VALUES));
    PetscCall(MatSetValuesBlockedStencil(a, 1, &at_row, 1, &at_column, &value, ADD_VALUES));
    PetscCall(assemble(a));
    PetscCall(check_changed(a));
    PetscCall(MatSetValuesBatch(a, 1, 1, (PetscInt[]){row}, &value));
    PetscCall(assemble(a));
    return check_changed(a);
}

static PetscErrorCode set_whole_rows(Mat a)
{
    const PetscScalar values[MOST_IN_A_ROW] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    PetscInt first;
    PetscCall(map_to_itself(a));
    PetscCall(MatGetOwnershipRange(a, &first, NULL));
    PetscCall(MatSetValuesRow(a, first + 1, values));
    PetscCall(assemble(a));
    PetscCall(check_changed(a));
    PetscCall(MatSetValuesRowLocal(a, first + 2, values));
    PetscCall(assemble(a));
    return check_changed(a);
}

static PetscErrorCode set_through_a_local_submatrix(Mat a)
{
    const PetscScalar value = 5;
    const PetscInt zero = 0;
    Mat part;
    IS is;
    PetscCall(map_to_itself(a));
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, 2, 4, 1, &is));
    PetscCall(MatGetLocalSubMatrix(a, is, is, &part));
    PetscCall(MatSetValuesLocal(part, 1, &zero, 1, &zero, &value, ADD_VALUES));
    PetscCall(MatRestoreLocalSubMatrix(a, is, is, &part));
    PetscCall(assemble(a));
    PetscCall(ISDestroy(&is));
    return check_changed(a);
}

static PetscErrorCode scale_and_set_diagonals(Mat a)
{
    Vec right, left;
    PetscCall(create_vectors(a, &right, &left));
    PetscCall(MatDiagonalScale(a, left, NULL));
    PetscCall(check_changed(a));
    PetscCall(MatDiagonalScale(a, NULL, right));
    PetscCall(check_changed(a));
    PetscCall(MatDiagonalSet(a, left, INSERT_VALUES));
    PetscCall(check_changed(a));
    PetscCall(MatDiagonalSet(a, left, ADD_VALUES));
    PetscCall(VecDestroy(&right));
    PetscCall(VecDestroy(&left));
    return check_changed(a);
}

/* PETSc keeps this call's work space for the process, so it suits one pattern only. */
static PetscErrorCode scale_by_local_numbers(Mat a)
{
    Vec factors;
    if (blocked)
        return 0;
    PetscCall(map_to_itself(a));
    PetscCall(VecCreateSeq(PETSC_COMM_SELF, N, &factors));
    PetscCall(VecSet(factors, 3));
    PetscCall(MatDiagonalScaleLocal(a, factors));
    PetscCall(VecDestroy(&factors));
    return check_changed(a);
}

static PetscErrorCode add_and_copy_the_same_pattern(Mat a)
{
    static const MatStructure claims[] = {SAME_NONZERO_PATTERN, SUBSET_NONZERO_PATTERN,
                                          UNKNOWN_NONZERO_PATTERN, DIFFERENT_NONZERO_PATTERN};
    Mat other;
    PetscCall(create(&other, FAR));
    for (size_t i = 0; i < COUNT(claims); i++) {
        PetscCall(MatAXPY(a, 2, other, claims[i]));
        PetscCall(check_changed(a));
        PetscCall(MatAYPX(a, 2, other, claims[i]));
        PetscCall(check_changed(a));
        PetscCall(MatCopy(other, a, claims[i]));
        PetscCall(check_changed(a));
    }
    PetscCall(MatAXPY(a, 2, a, SAME_NONZERO_PATTERN));
    PetscCall(MatDestroy(&other));
    return check_changed(a);
}

static PetscErrorCode store_and_retrieve(Mat a)
{
    PetscCall(MatSetOption(a, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    PetscCall(MatStoreValues(a));
    PetscCall(nudge(a));
    PetscCall(check_changed(a));
    PetscCall(MatRetrieveValues(a));
    return check_changed(a);
}

static PetscErrorCode store_and_retrieve_after_rebuilding(Mat a)
{
    PetscCall(MatTranspose(a, MAT_INPLACE_MATRIX, &a));
    PetscCall(check(a));
    return store_and_retrieve(a);
}

static PetscErrorCode set_random(Mat a)
{
    PetscCall(MatSetRandom(a, NULL));
    return check_changed(a);
}

static PetscErrorCode take_complex_parts(Mat a)
{
#ifdef PETSC_USE_COMPLEX
    PetscCall(MatScale(a, 1 + 2 * PETSC_i));
    PetscCall(check_changed(a));
#endif
    PetscCall(MatConjugate(a));
    PetscCall(check(a));
    PetscCall(MatRealPart(a));
    PetscCall(check(a));
    PetscCall(MatImaginaryPart(a));
    return check_changed(a);
}

static PetscErrorCode change_the_blocks(Mat a)
{
    Mat diagonal, other;
    PetscCall(MatGetDiagonalBlock(a, &diagonal));
    PetscCall(MatScale(diagonal, 2));
    PetscCall(check_changed(a));
    PetscCall(nudge(diagonal));
    PetscCall(check_changed(a));
    PetscCall(get_blocks(a, &diagonal, &other));
    PetscCall(MatZeroEntries(other ? other : diagonal));
    return check_changed(a);
}

static PetscErrorCode write_to_the_arrays(Mat a)
{
    Mat diagonal, other;
    PetscScalar *values;
    PetscCall(get_blocks(a, &diagonal, &other));
    PetscCall(MatSeqAIJGetArray(diagonal, &values));
    values[1] = 9;
    PetscCall(MatSeqAIJRestoreArray(diagonal, &values));
    PetscCall(check_changed(a));
    PetscCall(MatSeqAIJGetArrayWrite(other ? other : diagonal, &values));
    values[2] = 9;
    PetscCall(MatSeqAIJRestoreArrayWrite(other ? other : diagonal, &values));
    return check_changed(a);
}

/* ---- The program's own arrays ---- */

/* Splits the rows by whether a column is this rank's, and numbers those from 0. */
static void split(struct rows parts[2], const struct rows *all)
{
    PetscInt used[2] = {0, 0};
    parts[0].start[0] = parts[1].start[0] = 0;
    for (PetscInt i = 0; i < all->count; i++) {
        for (PetscInt k = all->start[i]; k < all->start[i + 1]; k++) {
            PetscInt local = all->columns[k] - all->first;
            int part = local < 0 || local >= all->count;
            parts[part].columns[used[part]] = part ? all->columns[k] : local;
            parts[part].values[used[part]++] = all->values[k];
        }
        parts[0].start[i + 1] = used[0];
        parts[1].start[i + 1] = used[1];
    }
}

static PetscErrorCode create_on_arrays(Mat *a, struct rows parts[2])
{
    static struct rows all;
    make_rows(&all, FAR, 1);
    split(parts, &all);
    if (ranks() == 1)
        return MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, N, N, parts[0].start, parts[0].columns,
                                         parts[0].values, a);
    return MatCreateMPIAIJWithSplitArrays(PETSC_COMM_WORLD, all.count, all.count, N, N,
                                          parts[0].start, parts[0].columns, parts[0].values,
                                          parts[1].start, parts[1].columns, parts[1].values, a);
}

static PetscErrorCode check_sweeps(Mat a)
{
    Vec x, b;
    PetscCall(create_vectors(a, &x, &b));
    PetscCall(MatSOR(a, b, 1, SOR_LOCAL_FORWARD_SWEEP, 0, 2, 1, x));
    PetscCall(check_vector(x));
    PetscCall(VecDestroy(&x));
    return VecDestroy(&b);
}

static PetscErrorCode change_own_arrays_and_say_so(Mat unused)
{
    static struct rows parts[2];
    Mat a;
    (void)unused;
    PetscCall(create_on_arrays(&a, parts));
    PetscCall(take(a));
    parts[0].values[1] = 9;
    PetscCall(assemble(a));
    PetscCall(check_changed(a));
    parts[0].values[2] = parts[1].values[2] = 9;
    PetscCall(PetscObjectStateIncrease((PetscObject)a));
    PetscCall(check_sweeps(a));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

static PetscErrorCode change_own_arrays_in_silence(Mat unused)
{
    static struct rows parts[2];
    Mat a;
    (void)unused;
    PetscCall(create_on_arrays(&a, parts));
    PetscCall(take(a));
    for (PetscInt k = 0; k < parts[0].start[N / ranks()]; k++)
        parts[0].values[k] *= 2;
    PetscCall(check_left_to_petsc(a));
    PetscCall(assemble(a));
    parts[0].values[1] = 9;
    PetscCall(check_left_to_petsc(a));
    return MatDestroy(&a);
}

static PetscErrorCode update_with_arrays(Mat unused)
{
    static struct rows rows;
    Mat a;
    (void)unused;
    make_rows(&rows, FAR, 1);
    PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, rows.count, rows.count, N, N, rows.start,
                                        rows.columns, rows.values, &a));
    PetscCall(take(a));
    make_rows(&rows, FAR, 2);
    PetscCall(MatUpdateMPIAIJWithArrays(a, rows.count, rows.count, N, N, rows.start, rows.columns,
                                        rows.values));
    PetscCall(check_changed(a));
    make_rows(&rows, FAR, 3);
    PetscCall(MatUpdateMPIAIJWithArray(a, rows.values));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

/* ---- Solvers that write to the matrix ---- */

static PetscErrorCode factor_in_place(Mat a)
{
    MatFactorInfo info;
    Mat diagonal;
    IS rows, columns;
    PetscCall(MatGetDiagonalBlock(a, &diagonal));
    PetscCall(MatFactorInfoInitialize(&info));
    info.fill = 1;
    PetscCall(MatGetOrdering(diagonal, MATORDERINGNATURAL, &rows, &columns));
    PetscCall(MatILUFactor(diagonal, rows, columns, &info));
    if (diagonal != a)
        PetscCall(check_left_to_petsc(a));
    PetscCall(MatSetUnfactored(a));
    PetscCall(check(a));
    PetscCall(fill(a, FAR, 2));
    PetscCall(ISDestroy(&rows));
    PetscCall(ISDestroy(&columns));
    return check_changed(a);
}

static PetscErrorCode square(void *solver, Vec x, Vec y, void *context)
{
    (void)solver;
    (void)context;
    return VecPointwiseMult(y, x, x);
}

/* PETSc writes through addresses that it has noted beforehand. */
static PetscErrorCode differentiate_by_coloring(Mat a)
{
    MatColoring method;
    ISColoring colors;
    MatFDColoring differences;
    Vec x;
    PetscCall(MatColoringCreate(a, &method));
    PetscCall(MatColoringSetType(method, MATCOLORINGSL));
    PetscCall(MatColoringApply(method, &colors));
    PetscCall(MatFDColoringCreate(a, colors, &differences));
#if PETSC_VERSION_LT(3, 24, 0)
    PetscCall(MatFDColoringSetFunction(differences, (PetscErrorCode(*)(void))(void (*)(void))square,
                                       NULL));
#else
    PetscCall(MatFDColoringSetFunction(differences, square, NULL));
#endif
    PetscCall(MatFDColoringSetUp(a, colors, differences));
    PetscCall(create_vectors(a, &x, NULL));
    for (int i = 0; i < 2; i++) {
        PetscCall(VecScale(x, 2));
        PetscCall(MatFDColoringApply(a, differences, x, NULL));
        PetscCall(check_changed(a));
    }
    PetscCall(VecDestroy(&x));
    PetscCall(MatFDColoringDestroy(&differences));
    PetscCall(ISColoringDestroy(&colors));
    return MatColoringDestroy(&method);
}

static PetscErrorCode solve(Mat a, PCType preconditioner)
{
    PetscInt iterations;
    KSP ksp;
    PC pc;
    Vec x, b;
    PetscCall(create_vectors(a, &x, &b));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, preconditioner));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(check_number(iterations));
    PetscCall(check_vector(x));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    return VecDestroy(&b);
}

static PetscErrorCode solve_with_preconditioners(Mat a)
{
    static const PCType preconditioners[] = {PCJACOBI, PCBJACOBI, PCSOR, PCGAMG};
    for (size_t i = 0; i < COUNT(preconditioners); i++)
        PetscCall(solve(a, preconditioners[i]));
    return check(a);
}

static const struct scenario all[] = {
    SCENARIO(scale_and_shift),
    SCENARIO(zero_and_refill),
    SCENARIO(set_values_in_every_way),
    SCENARIO(set_whole_rows),
    SCENARIO(set_through_a_local_submatrix),
    SCENARIO(scale_and_set_diagonals),
    SCENARIO(scale_by_local_numbers),
    SCENARIO(add_and_copy_the_same_pattern),
    SCENARIO(store_and_retrieve),
    SCENARIO(store_and_retrieve_after_rebuilding),
    SCENARIO(set_random),
    SCENARIO(take_complex_parts),
    SCENARIO(change_the_blocks),
    SCENARIO(write_to_the_arrays),
    SCENARIO(change_own_arrays_and_say_so),
    SCENARIO(change_own_arrays_in_silence),
    SCENARIO(update_with_arrays),
    SCENARIO(factor_in_place),
    SCENARIO(differentiate_by_coloring),
    SCENARIO(solve_with_preconditioners),
};

const struct scenarios value_scenarios = {all, COUNT(all)};
