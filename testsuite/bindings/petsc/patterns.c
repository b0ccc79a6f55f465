/* Calls that change a matrix's pattern, or rebuild it in place. */
#include "twins.h"

#include <petsc/private/petscimpl.h>
#include <petscviewer.h>

enum { OTHER_FAR = 7 };

static PetscErrorCode set_new_entries(Mat a)
{
    PetscCall(MatSetValue(a, 0, 5, 9, INSERT_VALUES));
    PetscCall(assemble(a));
    PetscCall(check_changed(a));
    PetscCall(MatSetValue(a, 0, N - 1, 9, INSERT_VALUES));
    PetscCall(MatAssemblyBegin(a, MAT_FLUSH_ASSEMBLY));
    PetscCall(MatAssemblyEnd(a, MAT_FLUSH_ASSEMBLY));
    PetscCall(assemble(a));
    return check_changed(a);
}

static PetscErrorCode zero_rows_by_sets(Mat a)
{
    static PetscErrorCode (*const calls[])(Mat, IS, PetscScalar, Vec, Vec) = {
        MatZeroRowsIS, MatZeroRowsLocalIS, MatZeroRowsColumnsIS, MatZeroRowsColumnsLocalIS};
    for (PetscInt i = 0; i < (PetscInt)COUNT(calls); i++) {
        IS is;
        PetscCall(ISCreateStride(PETSC_COMM_WORLD, 1, N / 2 - 1 - i, 1, &is));
        PetscCall(calls[i](a, is, 20, NULL, NULL));
        PetscCall(check_changed(a));
        PetscCall(ISDestroy(&is));
    }
    return 0;
}

static PetscErrorCode zero_rows(Mat a)
{
    static PetscErrorCode (*const calls[])(Mat, PetscInt, const PetscInt[], PetscScalar, Vec,
                                           Vec) = {MatZeroRowsColumns, MatZeroRowsColumnsLocal,
                                                   MatZeroRows, MatZeroRowsLocal};
    PetscCall(map_to_itself(a));
    for (PetscInt i = 0; i < (PetscInt)COUNT(calls); i++) {
        PetscCall(calls[i](a, 1, (PetscInt[]){N / 2 + i}, i % 2 ? 0 : 20, NULL, NULL));
        PetscCall(check_changed(a));
    }
    PetscCall(MatZeroRowsStencil(a, 1, &(MatStencil){.i = 5}, 20, NULL, NULL));
    PetscCall(check_changed(a));
    PetscCall(MatZeroRowsColumnsStencil(a, 1, &(MatStencil){.i = 9}, 20, NULL, NULL));
    PetscCall(check_changed(a));
    return zero_rows_by_sets(a);
}

static PetscErrorCode zero_rows_but_keep_them(Mat a)
{
    PetscCall(MatSetOption(a, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
    return zero_rows(a);
}

static PetscErrorCode zero_every_row(Mat a)
{
    IS rows;
    PetscCall(MatGetOwnershipIS(a, &rows, NULL));
    PetscCall(MatZeroRowsIS(a, rows, 0, NULL, NULL));
    PetscCall(check_changed(a));
    PetscCall(MatShift(a, 2));
    PetscCall(ISDestroy(&rows));
    return check_changed(a);
}

static PetscErrorCode add_and_copy_other_patterns(Mat a)
{
    Mat other;
    PetscCall(create(&other, OTHER_FAR));
    PetscCall(MatAXPY(a, 2, other, DIFFERENT_NONZERO_PATTERN));
    PetscCall(check_changed(a));
    PetscCall(fill(other, 3, 1));
    PetscCall(MatAYPX(a, 2, other, UNKNOWN_NONZERO_PATTERN));
    PetscCall(check_changed(a));
    PetscCall(fill(other, 5, 1));
    PetscCall(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatCopy(other, a, DIFFERENT_NONZERO_PATTERN));
    PetscCall(MatDestroy(&other));
    return check_changed(a);
}

static PetscErrorCode transpose_in_place(Mat a)
{
    PetscCall(nudge(a));
    PetscCall(check_changed(a));
    PetscCall(MatTranspose(a, MAT_INPLACE_MATRIX, &a));
    PetscCall(check_changed(a));
    PetscCall(MatHermitianTranspose(a, MAT_INPLACE_MATRIX, &a));
    return check_changed(a);
}

static PetscErrorCode preallocate_again(Mat a)
{
    PetscCall(preallocate(a));
    PetscCall(fill(a, OTHER_FAR, 1));
    PetscCall(check_changed(a));
    PetscCall(MatResetPreallocation(a));
    PetscCall(fill(a, 5, 1));
    PetscCall(check_changed(a));
    PetscInt lengths[N];
    for (PetscInt i = 0; i < N; i++)
        lengths[i] = MOST_IN_A_ROW;
    PetscCall(MatXAIJSetPreallocation(a, 1, lengths, lengths, NULL, NULL));
    PetscCall(fill(a, 3, 1));
    return check_changed(a);
}

static PetscErrorCode preallocate_from_csr(Mat a)
{
    static struct rows rows;
    make_rows(&rows, OTHER_FAR, 1);
    PetscCall(MatSeqAIJSetPreallocationCSR(a, rows.start, rows.columns, rows.values));
    PetscCall(MatMPIAIJSetPreallocationCSR(a, rows.start, rows.columns, rows.values));
    return check_changed(a);
}

static PetscErrorCode preallocate_from_a_dry_run(Mat a)
{
    Mat dry;
    PetscCall(create_empty(&dry, N));
    PetscCall(MatSetType(dry, MATPREALLOCATOR));
    PetscCall(MatSetUp(dry));
    PetscCall(fill(dry, OTHER_FAR, 1));
    PetscCall(MatPreallocatorPreallocate(dry, PETSC_TRUE, a));
    PetscCall(check_changed(a));
    PetscCall(fill(a, OTHER_FAR, 1));
    PetscCall(MatDestroy(&dry));
    return check_changed(a);
}

static PetscErrorCode assemble_from_coordinates(Mat a)
{
    static struct rows rows;
    make_rows(&rows, OTHER_FAR, 1);
    PetscCall(map_to_itself(a));
    PetscCall(MatSetPreallocationCOO(a, rows.start[rows.count], rows.row, rows.columns));
    PetscCall(MatSetValuesCOO(a, rows.values, INSERT_VALUES));
    PetscCall(check_changed(a));
    PetscCall(MatSetValuesCOO(a, rows.values, ADD_VALUES));
    PetscCall(check_changed(a));
    make_rows(&rows, 5, 1);
    PetscCall(MatSetPreallocationCOOLocal(a, rows.start[rows.count], rows.row, rows.columns));
    PetscCall(MatSetValuesCOO(a, rows.values, INSERT_VALUES));
    return check_changed(a);
}

/* The count of entries stays, and so does the nonzero state. */
static PetscErrorCode move_a_column(Mat unused)
{
    PetscInt start[] = {0, 1, 2}, columns[] = {0, 1};
    PetscScalar values[] = {2, 3};
    Mat a;
    (void)unused;
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, 2, 3, start, columns, values, &a));
    PetscCall(take(a));
    columns[1] = 2;
    PetscCall(assemble(a));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

static PetscErrorCode set_column_indices(Mat unused)
{
    Mat a;
    (void)unused;
    PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 1, 3, 1, NULL, &a));
    PetscCall(MatSetValue(a, 0, 0, 2, INSERT_VALUES));
    PetscCall(assemble(a));
    PetscCall(take(a));
    PetscCall(MatSeqAIJSetColumnIndices(a, (PetscInt[]){2}));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

/* Since PETSc 3.19, the first assembly goes through a hash table. */
static PetscErrorCode assemble_without_preallocation(Mat unused)
{
    Mat a;
    (void)unused;
    PetscCall(create_empty(&a, N));
    PetscCall(MatSetUp(a));
    PetscCall(fill(a, FAR, 1));
    PetscCall(take(a));
#if PETSC_VERSION_GE(3, 23, 0)
    PetscCall(MatResetHash(a));
    PetscCall(fill(a, OTHER_FAR, 1));
    PetscCall(check_changed(a));
#endif
    PetscCall(nudge(a));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

#if PETSC_VERSION_GE(3, 23, 0)
static PetscErrorCode copy_from_a_hash_table(Mat a)
{
    Mat table;
    PetscInt first;
    PetscCall(create_empty(&table, N));
    PetscCall(MatSetUp(table));
    PetscCall(MatGetOwnershipRange(table, &first, NULL));
    PetscCall(MatSetValue(table, first, first + 1, 5, INSERT_VALUES));
    PetscCall(MatSetValue(table, first, N - 1 - first, 6, INSERT_VALUES));
    PetscCall(MatSetOption(table, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    PetscCall(MatResetHash(a));
    PetscCall(MatCopyHashToXAIJ(table, a));
    PetscCall(check_changed(a));
    PetscCall(assemble(table));
    return MatDestroy(&table);
}
#endif

static PetscErrorCode drop_small_entries(Mat a)
{
#if PETSC_VERSION_LT(3, 20, 0)
    PetscCall(MatChop(a, 0.3));
    return check_changed(a);
#else
    PetscCall(MatFilter(a, 0.3, PETSC_FALSE, PETSC_FALSE));
    PetscCall(check_changed(a));
    PetscCall(MatEliminateZeros(a, PETSC_TRUE));
    PetscCall(check(a));
    PetscCall(MatScale(a, 2));
    PetscCall(check_changed(a));
    PetscCall(MatFilter(a, 1.1, PETSC_TRUE, PETSC_FALSE));
    return take(a); /* as compressing ends a wrapper */
#endif
}

/* In PETSc 3.18 it is reached only through such calls as MatAXPY and MatTranspose. */
#if PETSC_VERSION_GE(3, 23, 0)
static PetscErrorCode merge_the_header(Mat a)
{
    Mat other;
    PetscCall(create(&other, OTHER_FAR));
    PetscCall(take(other));
    PetscCall(nudge(other));
    PetscCall(MatHeaderMerge(a, &other));
    return check_changed(a);
}
#endif

static PetscErrorCode load(Mat a)
{
    PetscViewer file;
    Mat other;
    PetscCall(create(&other, OTHER_FAR));
    PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, "matrix.bin", FILE_MODE_WRITE, &file));
    PetscCall(MatView(other, file));
    PetscCall(PetscViewerDestroy(&file));
    PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, "matrix.bin", FILE_MODE_READ, &file));
    PetscCall(MatLoad(a, file));
    PetscCall(PetscViewerDestroy(&file));
    PetscCall(MatDestroy(&other));
    return check_changed(a);
}

/* This and the next replace the operations, which ends a wrapper. */
static PetscErrorCode convert_there_and_back(Mat a)
{
    PetscCall(MatConvert(a, MATBAIJ, MAT_INPLACE_MATRIX, &a));
    PetscCall(MatScale(a, 2));
    PetscCall(MatConvert(a, MATAIJ, MAT_INPLACE_MATRIX, &a));
    return take(a);
}

static PetscErrorCode set_the_type_again(Mat a)
{
    PetscCall(MatSetType(a, MATDENSE));
    PetscCall(MatSetType(a, MATAIJ));
    PetscCall(preallocate(a));
    PetscCall(fill(a, OTHER_FAR, 1));
    return take(a);
}

/* The newcomer has changed since it was planned, and is given the state that it had then. */
static PetscErrorCode replace_the_header(Mat a)
{
    PetscObjectState planned, state;
    Mat other;
    PetscCall(create(&other, OTHER_FAR));
    for (int i = 0; i < 5; i++)
        PetscCall(MatScale(other, 2));
    PetscCall(take(other));
    PetscCall(PetscObjectStateGet((PetscObject)other, &planned));
    PetscCall(PetscObjectStateGet((PetscObject)a, &state));
    for (; state < planned - 1; state++)
        PetscCall(PetscObjectStateIncrease((PetscObject)a));
    PetscCall(nudge(other));
    PetscCall(MatHeaderReplace(a, &other));
    return check_changed(a);
}

static PetscErrorCode have_fewer_columns(Mat unused)
{
    Mat a;
    (void)unused;
    PetscCall(create_empty(&a, N - 20));
    PetscCall(preallocate(a));
    PetscCall(fill(a, FAR, 1));
    PetscCall(take(a));
    PetscCall(MatScale(a, 2));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

static PetscErrorCode have_all_rows_on_one_rank(Mat unused)
{
    PetscMPIInt rank;
    Mat a;
    (void)unused;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, rank ? 0 : N, PETSC_DECIDE, N, N, MOST_IN_A_ROW, NULL,
                           MOST_IN_A_ROW, NULL, &a));
    PetscCall(fill(a, FAR, 1));
    PetscCall(take(a));
    PetscCall(MatScale(a, 2));
    PetscCall(check_changed(a));
    return MatDestroy(&a);
}

static const struct scenario all[] = {
    SCENARIO(set_new_entries),
    SCENARIO(zero_rows),
    SCENARIO(zero_rows_but_keep_them),
    SCENARIO(zero_every_row),
    SCENARIO(add_and_copy_other_patterns),
    SCENARIO(transpose_in_place),
    SCENARIO(preallocate_again),
    SCENARIO(preallocate_from_csr),
    SCENARIO(preallocate_from_a_dry_run),
    SCENARIO(assemble_from_coordinates),
    SCENARIO(move_a_column),
    SCENARIO(set_column_indices),
    SCENARIO(assemble_without_preallocation),
#if PETSC_VERSION_GE(3, 23, 0)
    SCENARIO(copy_from_a_hash_table),
    SCENARIO(merge_the_header),
#endif
    SCENARIO(drop_small_entries),
    SCENARIO(load),
    SCENARIO(convert_there_and_back),
    SCENARIO(set_the_type_again),
    SCENARIO(replace_the_header),
    SCENARIO(have_fewer_columns),
    SCENARIO(have_all_rows_on_one_rank),
};

const struct scenarios pattern_scenarios = {all, COUNT(all)};
