/* Calls that make a matrix of another, and with MAT_REUSE_MATRIX write to it again. */
#include "twins.h"

typedef PetscErrorCode derivation(Mat source, MatReuse reuse, Mat *result);

static PetscErrorCode derive_twice(Mat a, derivation *derive)
{
    Mat result;
    PetscCall(derive(a, MAT_INITIAL_MATRIX, &result));
    PetscCall(take(result));
    PetscCall(nudge(a));
    PetscCall(derive(a, MAT_REUSE_MATRIX, &result));
    PetscCall(check_changed(result));
    return MatDestroy(&result);
}

/* Defines the scenario reuse_NAME, of a call on `a`, `reuse` and `result`. */
#define REUSE(name, call)                                                                          \
    static PetscErrorCode derive_##name(Mat a, MatReuse reuse, Mat *result)                        \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static PetscErrorCode reuse_##name(Mat a)                                                      \
    {                                                                                              \
        return derive_twice(a, derive_##name);                                                     \
    }

static PetscErrorCode through_type(Mat a, MatType type, MatReuse reuse, Mat *result)
{
    static Mat between;
    bool first = reuse == MAT_INITIAL_MATRIX;
    PetscCall(first ? MatConvert(a, type, MAT_INITIAL_MATRIX, &between) : MatScale(between, 2));
    PetscCall(MatConvert(between, MATAIJ, reuse, result));
    return first ? 0 : MatDestroy(&between);
}

static PetscErrorCode through_a_nest(Mat a, MatReuse reuse, Mat *result)
{
    Mat nest;
    PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, (Mat[]){a, NULL, a, a}, &nest));
    PetscCall(MatConvert(nest, MATAIJ, reuse, result));
    return MatDestroy(&nest);
}

/* Of each rank's first rows; the columns are as many, from the same rank or from the next. */
static PetscErrorCode submatrix(Mat a, PetscInt shift, MatReuse reuse, Mat *result)
{
    PetscInt first;
    IS rows, columns;
    PetscCall(MatGetOwnershipRange(a, &first, NULL));
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, 66, first, 1, &rows));
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, 66, (first + shift) % N, 1, &columns));
    PetscCall(MatCreateSubMatrix(a, rows, columns, reuse, result));
    PetscCall(ISDestroy(&rows));
    return ISDestroy(&columns);
}

static PetscErrorCode concatenation(Mat a, MatReuse reuse, Mat *result)
{
    Mat local;
    PetscCall(MatAIJGetLocalMat(a, &local));
    PetscCall(
        MatCreateMPIMatConcatenateSeqMat(PETSC_COMM_WORLD, local, PETSC_DECIDE, reuse, result));
    return MatDestroy(&local);
}

static PetscErrorCode sum_of_blocks(Mat a, MatReuse reuse, Mat *result)
{
    Mat diagonal;
    PetscCall(MatGetDiagonalBlock(a, &diagonal));
    return MatCreateMPIAIJSumSeqAIJ(PETSC_COMM_WORLD, diagonal, PETSC_DECIDE, PETSC_DECIDE, reuse,
                                    result);
}

static PetscErrorCode kronecker(Mat a, MatReuse reuse, Mat *result)
{
    PetscInt start[] = {0, 2}, columns[] = {0, 1};
    PetscScalar values[] = {2, 3};
    Mat diagonal, small;
    PetscCall(MatGetDiagonalBlock(a, &diagonal));
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, 1, 2, start, columns, values, &small));
    PetscCall(MatSeqAIJKron(diagonal, small, reuse, result));
    return MatDestroy(&small);
}

static PetscErrorCode rows_for_columns(Mat a, MatReuse reuse, Mat *result)
{
    static IS rows, columns;
    PetscCall(MatGetBrowsOfAcols(a, a, reuse, &rows, &columns, result));
    if (reuse == MAT_INITIAL_MATRIX)
        return 0;
    PetscCall(ISDestroy(&rows));
    return ISDestroy(&columns);
}

REUSE(rows_for_columns, rows_for_columns(a, reuse, result))
REUSE(hermitian_transpose, MatHermitianTranspose(a, reuse, result))
REUSE(conversion_from_is, through_type(a, MATIS, reuse, result))
REUSE(transpose, MatTranspose(a, reuse, result))
REUSE(product, MatMatMult(a, a, reuse, PETSC_DEFAULT, result))
REUSE(transposed_product, MatTransposeMatMult(a, a, reuse, PETSC_DEFAULT, result))
REUSE(triple_product, MatMatMatMult(a, a, a, reuse, PETSC_DEFAULT, result))
REUSE(ptap, MatPtAP(a, a, reuse, PETSC_DEFAULT, result))
REUSE(galerkin, MatGalerkin(a, a, a, reuse, PETSC_DEFAULT, result))
REUSE(rart, MatRARt(a, a, reuse, PETSC_DEFAULT, result))
REUSE(product_with_transpose, MatMatTransposeMult(a, a, reuse, PETSC_DEFAULT, result))
REUSE(conversion, MatConvert(a, MATAIJ, reuse, result))
REUSE(conversion_from_baij, through_type(a, MATBAIJ, reuse, result))
REUSE(conversion_from_dense, through_type(a, MATDENSE, reuse, result))
REUSE(conversion_from_sell, through_type(a, MATSELL, reuse, result))
REUSE(conversion_from_nest, through_a_nest(a, reuse, result))
REUSE(submatrix, submatrix(a, 0, reuse, result))
REUSE(crossed_submatrix, submatrix(a, N / ranks(), reuse, result))
REUSE(redundant_matrix, MatCreateRedundantMatrix(a, ranks(), MPI_COMM_NULL, reuse, result))
REUSE(concatenation, concatenation(a, reuse, result))
REUSE(sum_of_blocks, sum_of_blocks(a, reuse, result))
REUSE(kronecker, kronecker(a, reuse, result))
REUSE(local_rows, MatMPIAIJGetLocalMat(a, reuse, result))
REUSE(merged_rows, MatMPIAIJGetLocalMatMerge(a, reuse, NULL, result))
REUSE(condensed_rows, MatMPIAIJGetLocalMatCondensed(a, reuse, NULL, NULL, result))
REUSE(block_of_ranks, MatGetMultiProcBlock(a, PETSC_COMM_WORLD, reuse, result))

static PetscErrorCode reuse_sequential_products(Mat a)
{
    Mat diagonal;
    PetscCall(MatGetDiagonalBlock(a, &diagonal));
    PetscCall(reuse_rart(diagonal));
    return reuse_product_with_transpose(diagonal);
}

static PetscErrorCode reuse_parallel_parts(Mat a)
{
    if (ranks() == 1)
        return 0;
    PetscCall(reuse_local_rows(a));
    PetscCall(reuse_merged_rows(a));
    PetscCall(reuse_rows_for_columns(a));
    PetscCall(reuse_condensed_rows(a));
    return reuse_block_of_ranks(a);
}

static PetscErrorCode gather_twice(Mat a, PetscInt length)
{
    Mat *parts;
    IS is;
    PetscCall(ISCreateStride(PETSC_COMM_SELF, length, 0, 1, &is));
    PetscCall(MatCreateSubMatrices(a, 1, &is, &is, MAT_INITIAL_MATRIX, &parts));
    PetscCall(take(parts[0]));
    PetscCall(nudge(a));
    PetscCall(MatCreateSubMatrices(a, 1, &is, &is, MAT_REUSE_MATRIX, &parts));
    PetscCall(check_changed(parts[0]));
    PetscCall(MatDestroySubMatrices(1, &parts));
    return ISDestroy(&is);
}

static PetscErrorCode reuse_gathered_submatrices(Mat a)
{
    PetscCall(gather_twice(a, N - 10));
    return gather_twice(a, N);
}

static PetscErrorCode multiply_by_algorithm(Mat a, MatProductType type, const char *algorithm)
{
    Mat result;
    PetscCall(MatProductCreate(a, a, NULL, &result));
    PetscCall(MatProductSetType(result, type));
    PetscCall(MatProductSetAlgorithm(result, algorithm));
    PetscCall(MatProductSetFromOptions(result));
    PetscCall(MatProductSymbolic(result));
    PetscCall(MatProductNumeric(result));
    PetscCall(take(result));
    PetscCall(nudge(a));
    PetscCall(MatProductNumeric(result));
    PetscCall(check_changed(result));
    return MatDestroy(&result);
}

static PetscErrorCode repeat_numeric_products(Mat a)
{
    PetscCall(multiply_by_algorithm(a, MATPRODUCT_AB, "scalable"));
    PetscCall(multiply_by_algorithm(a, MATPRODUCT_PtAP, "scalable"));
    return multiply_by_algorithm(a, MATPRODUCT_PtAP, ranks() == 1 ? "rap" : "allatonce");
}

/* Of another matrix, since PETSc 3.25 keeps a matrix's inverse through a shift. */
static PetscErrorCode invert_the_diagonal_again(Mat a)
{
    Mat inverse, shifted;
    PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &shifted));
    PetscCall(MatShift(shifted, 1));
    PetscCall(create_empty(&inverse, N));
    PetscCall(MatInvertBlockDiagonalMat(a, inverse));
    PetscCall(take(inverse));
    PetscCall(MatInvertBlockDiagonalMat(shifted, inverse));
    PetscCall(check_changed(inverse));
    PetscCall(MatDestroy(&shifted));
    return MatDestroy(&inverse);
}

/* A copy has the settings of its original, so that the option plans it at once. */
static PetscErrorCode duplicate(Mat a)
{
    Mat copy, second;
    if (current_way == WRAPPER) {
        PetscCall(PetscOptionsSetValue(NULL, "-rsbg_at_once", NULL));
        PetscCall(rsbg_petsc_wrap(a));
        PetscCall(PetscOptionsClearValue(NULL, "-rsbg_at_once"));
    }
    PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &copy));
    PetscCall(check(copy));
    PetscCall(nudge(copy));
    PetscCall(check_changed(copy));
    PetscCall(check_changed(a));
    PetscCall(MatDuplicate(copy, MAT_SHARE_NONZERO_PATTERN, &second));
    PetscCall(check_changed(second));
    PetscCall(MatCopy(copy, second, SAME_NONZERO_PATTERN));
    PetscCall(check_changed(second));
    PetscCall(MatDestroy(&second));
    return MatDestroy(&copy);
}

static const struct scenario all[] = {
    SCENARIO(reuse_transpose),
    SCENARIO(reuse_hermitian_transpose),
    SCENARIO(reuse_product),
    SCENARIO(reuse_transposed_product),
    SCENARIO(reuse_triple_product),
    SCENARIO(reuse_ptap),
    SCENARIO(reuse_galerkin),
    SCENARIO(reuse_sequential_products),
    SCENARIO(repeat_numeric_products),
    SCENARIO(reuse_conversion),
    SCENARIO(reuse_conversion_from_baij),
    SCENARIO(reuse_conversion_from_dense),
    SCENARIO(reuse_conversion_from_sell),
    SCENARIO(reuse_conversion_from_nest),
    SCENARIO(reuse_conversion_from_is),
    SCENARIO(reuse_submatrix),
    SCENARIO(reuse_crossed_submatrix),
    SCENARIO(reuse_gathered_submatrices),
    SCENARIO(reuse_redundant_matrix),
    SCENARIO(reuse_concatenation),
    SCENARIO(reuse_sum_of_blocks),
    SCENARIO(reuse_kronecker),
    SCENARIO(reuse_parallel_parts),
    SCENARIO(invert_the_diagonal_again),
    SCENARIO(duplicate),
};

const struct scenarios reuse_scenarios = {all, COUNT(all)};
