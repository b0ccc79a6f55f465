/* The options and the errors of rsbg_petsc_wrap. */
#include "twins.h"

static PetscErrorCode expect_failure(Mat a, PetscErrorCode expected)
{
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    PetscErrorCode code = rsbg_petsc_wrap(a);
    PetscCall(PetscPopErrorHandler());
    EXPECT(code == expected);
    return 0;
}

static PetscErrorCode refuses_other_matrices(void)
{
    Mat a;
    PetscCall(create_empty(&a, N));
    PetscCall(preallocate(a));
    PetscCall(expect_failure(a, PETSC_ERR_ARG_WRONGSTATE));
    PetscCall(fill(a, FAR, 1));
    PetscCall(MatConvert(a, MATBAIJ, MAT_INPLACE_MATRIX, &a));
    PetscCall(expect_failure(a, PETSC_ERR_ARG_WRONG));
    return MatDestroy(&a);
}

static PetscErrorCode expect_refusal_of(Mat a, const char *option, const char *value)
{
    PetscCall(PetscOptionsSetValue(NULL, option, value));
    if (current_way == WRAPPER)
        PetscCall(expect_failure(a, PETSC_ERR_LIB));
    return PetscOptionsClearValue(NULL, option);
}

/* The last can fail only in planning, which the call therefore does itself. */
static PetscErrorCode survives_wrong_options(Mat a)
{
    PetscCall(expect_refusal_of(a, "-rsbg_effort", "heroic"));
    PetscCall(check(a));
    PetscCall(expect_refusal_of(a, "-rsbg_profile", "absent.profile"));
    PetscCall(check(a));
    PetscCall(expect_refusal_of(a, "-rsbg_variant", "unheard-of"));
    return take(a);
}

static PetscErrorCode obeys_its_prefix(Mat a)
{
    PetscCall(MatSetOptionsPrefix(a, "mine_"));
    PetscCall(expect_refusal_of(a, "-mine_rsbg_effort", "heroic"));
    PetscCall(expect_refusal_of(a, "-mine_rsbg_profile", "absent.profile"));
    PetscCall(PetscOptionsSetValue(NULL, "-rsbg_effort", "heroic"));
    PetscCall(take(a));
    return PetscOptionsClearValue(NULL, "-rsbg_effort");
}

static PetscErrorCode expect_counts(Mat a, int products, PetscInt64 planned, PetscInt64 all)
{
    PetscInt64 counted_planned, counted, blocks = ranks() == 1 ? 1 : 2;
    Vec x, y;
    PetscCall(create_vectors(a, &x, &y));
    for (int i = 0; i < products; i++)
        PetscCall(MatMult(a, x, y));
    PetscCall(rsbg_petsc_count_products(a, &counted_planned, &counted));
    EXPECT(counted_planned == blocks * planned && counted == blocks * all);
    PetscCall(VecDestroy(&x));
    return VecDestroy(&y);
}

static PetscErrorCode leaves_a_little_used_copy_to_petsc(void)
{
    Mat a, copy;
    PetscCall(create(&a, FAR));
    PetscCall(rsbg_petsc_wrap(a));
    PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &copy));
    PetscCall(expect_counts(a, 3, 3, 3));
    PetscCall(expect_counts(copy, 3, 0, 3));
    PetscCall(MatDestroy(&copy));
    return MatDestroy(&a);
}

static PetscErrorCode waits_unless_bits_must_repeat(void)
{
    Mat a;
    PetscCall(create(&a, FAR));
    PetscCall(PetscOptionsSetValue(NULL, "-rsbg_at_once", "no"));
    PetscCall(rsbg_petsc_wrap(a));
    PetscCall(expect_counts(a, 3, 0, 3));
    PetscCall(PetscOptionsSetValue(NULL, "-rsbg_repeatable", "yes"));
    PetscCall(rsbg_petsc_wrap(a));
    PetscCall(expect_counts(a, 3, 3, 3));
    PetscCall(PetscOptionsClearValue(NULL, "-rsbg_repeatable"));
    PetscCall(PetscOptionsClearValue(NULL, "-rsbg_at_once"));
    return MatDestroy(&a);
}

/* Multiplies a multiple of the identity by ones. */
static PetscErrorCode expect_multiple(Mat a, PetscScalar factor, PetscInt64 *planned)
{
    PetscInt64 all;
    PetscReal error;
    Vec x, y;
    PetscCall(MatCreateVecs(a, &x, &y));
    PetscCall(VecSet(x, 1));
    PetscCall(MatMult(a, x, y));
    PetscCall(VecShift(y, -factor));
    PetscCall(VecNorm(y, NORM_1, &error));
    EXPECT(error == 0);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&y));
    return rsbg_petsc_count_products(a, planned, &all);
}

/* When the plan comes depends on timings; that it comes, and that all is right after, does not. */
static PetscErrorCode plans_in_the_end_and_follows_changes(void)
{
    PetscInt64 planned = 0;
    PetscScalar factor = 1;
    Mat a;
    PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 5000, 5000, 1, NULL, &a));
    PetscCall(assemble(a));
    PetscCall(MatShift(a, 1));
    PetscCall(PetscOptionsSetValue(NULL, "-rsbg_at_once", "no"));
    PetscCall(rsbg_petsc_wrap(a));
    PetscCall(PetscOptionsClearValue(NULL, "-rsbg_at_once"));
    for (int i = 0; i < 2000000 && !planned; i++)
        PetscCall(expect_multiple(a, factor, &planned));
    EXPECT(planned);
    for (int products = 1; products <= 256; products *= 2) {
        for (int round = 0; round < 2; round++) {
            PetscCall(MatShift(a, 1));
            factor += 1;
            for (int i = 0; i < products; i++)
                PetscCall(expect_multiple(a, factor, &planned));
        }
    }
    return MatDestroy(&a);
}

PetscErrorCode test_interface(void)
{
    static const struct scenario scenarios[] = {SCENARIO(survives_wrong_options),
                                                SCENARIO(obeys_its_prefix)};
    for (size_t i = 0; i < COUNT(scenarios); i++)
        PetscCall(run_twice(&scenarios[i], WRAPPER));
    PetscCall(leaves_a_little_used_copy_to_petsc());
    PetscCall(waits_unless_bits_must_repeat());
    PetscCall(plans_in_the_end_and_follows_changes());
    return refuses_other_matrices();
}
