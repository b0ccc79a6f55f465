/* Who holds which arrays: borrowed ones, and those that a matrix shares with a plan of CSR. */
#include "lender.h"
#include "unit.h"

#include "base/arithmetic.h"
#include "base/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rsbg_status import(rsbg_matrix **out, const struct lender *l, unsigned flags,
                          rsbg_error *error)
{
    return rsbg_matrix_from_arrays(out, RSBG_CSR, l->oracle.type, l->oracle.rows, l->oracle.cols,
                                   l->entries, l->arrays[0], l->arrays[1], l->arrays[2],
                                   l->flags | flags, &(rsbg_options){.threads = 3}, error);
}

static rsbg_matrix *matrix_of(const struct lender *lender, unsigned flags)
{
    rsbg_matrix *matrix;
    assert_ok(import(&matrix, lender, flags, NULL));
    return matrix;
}

static rsbg_plan *plan_of(const rsbg_matrix *matrix, const char *variant, int threads)
{
    rsbg_options options = {.threads = threads};
    rsbg_plan *plan;
    snprintf(options.variant, NAME_SIZE, "%s", variant);
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, &options, NULL));
    return plan;
}

static struct lender small_lender(enum symmetry symmetry)
{
    return lender_create((struct oracle){RSBG_DOUBLE, symmetry, 80, .cols = 80}, TEXTURE_NODES, 9,
                         0);
}

TEST(borrowed_arrays_are_used_in_place_and_followed_through_updates)
{
    for (int n = 0; n < 16; n++) {
        const enum symmetry symmetry = n < 10 ? SYMMETRY_GENERAL : (enum symmetry)(n % 3 + 1);
        const unsigned flags = n % 5 == 3 ? RSBG_ONE_BASED : n % 5 == 4 ? RSBG_INDEX_64 : 0;
        const struct oracle oracle = {(rsbg_type)(n / 2 % TYPE_COUNT), symmetry, 203,
                                      .cols = symmetry ? 203 : 3001};
        struct lender lender = lender_create(oracle, (enum texture)(n % TEXTURE_COUNT), 7, flags);
        rsbg_matrix *matrix = matrix_of(&lender, RSBG_BORROW);
        assert_ptr_equal(matrix->values, lender.arrays[2]);
        assert_int_equal(matrix->pattern.columns == lender.arrays[1], !flags);
        rsbg_plan *plans[] = {plan_of(matrix, "csr", 1 + n % 7), plan_of(matrix, "", 2)};
        for (uint64_t round = 0; round < 2; round++) {
            for (int k = 0; k < COUNT_OF(plans); k++)
                lender_check(&lender, plans[k], round);
            lender_redraw(&lender, round + 5);
            assert_ok(rsbg_matrix_set_values(matrix, lender.arrays[2], NULL));
            for (int k = 0; k < COUNT_OF(plans); k++)
                assert_ok(rsbg_plan_update(plans[k], matrix, NULL));
        }
        rsbg_matrix_free(matrix);
        for (int k = 0; k < COUNT_OF(plans); k++) {
            lender_check(&lender, plans[k], 2);
            rsbg_plan_free(plans[k]);
        }
        lender_destroy(&lender);
    }
}

TEST(the_callers_arrays_are_never_written)
{
    struct lender lender = small_lender(SYMMETRY_GENERAL);
    int32_t *columns = lender.arrays[1], first = columns[0];
    double factors[80], *values = lender.arrays[2], before = values[3] = 5, after[80 * 9];
    for (int k = 0; k < COUNT_OF(factors); k++)
        factors[k] = 2;
    rsbg_matrix *matrix = matrix_of(&lender, RSBG_BORROW);
    assert_ok(rsbg_matrix_scale(matrix, factors, NULL, NULL));
    assert_ok(rsbg_matrix_export(matrix, NULL, NULL, after, 0, NULL));
    assert_true(values[3] == before && after[3] == 2 * before);
    rsbg_matrix_free(matrix);

    columns[0] = columns[1];
    columns[1] = first;
    matrix = matrix_of(&lender, RSBG_BORROW);
    assert_int_equal(matrix->pattern.columns[0], first);
    assert_int_equal(columns[1], first);
    rsbg_matrix_free(matrix);
    lender_destroy(&lender);
}

TEST(a_plan_of_csr_shares_a_copied_matrix_but_keeps_its_own_values)
{
    struct lender lender = small_lender(SYMMETRY_GENERAL);
    double zeros[80 * 9] = {0};
    for (int change = 0; change < 2; change++) {
        rsbg_matrix *matrix = matrix_of(&lender, 0);
        rsbg_plan *plan = plan_of(matrix, "csr", 2);
        assert_int_equal(matrix->held_values->holders, 2);
        assert_ok(change ? rsbg_matrix_scale(matrix, zeros, NULL, NULL)
                         : rsbg_matrix_set_values(matrix, zeros, NULL));
        lender_check(&lender, plan, 0);
        rsbg_matrix_free(matrix);
        lender_check(&lender, plan, 1);
        rsbg_plan_free(plan);
    }
    lender_destroy(&lender);
}

TEST(an_update_moves_a_plan_to_other_arrays_of_the_same_pattern_only)
{
    struct lender first = small_lender(SYMMETRY_GENERAL), second = small_lender(SYMMETRY_GENERAL);
    rsbg_matrix *matrix = matrix_of(&first, RSBG_BORROW);
    rsbg_plan *plan = plan_of(matrix, "csr", 2);
    rsbg_matrix_free(matrix);
    lender_redraw(&second, 4);
    assert_ok(rsbg_plan_update(plan, matrix = matrix_of(&second, RSBG_BORROW), NULL));
    rsbg_matrix_free(matrix);
    int32_t *last = (int32_t *)first.arrays[1] + first.entries - 1;
    *last = (*last + 1) % 80;
    assert_int_equal(rsbg_plan_update(plan, matrix = matrix_of(&first, 0), NULL),
                     RSBG_ERROR_ARGUMENT);
    rsbg_matrix_free(matrix);
    lender_destroy(&first);
    lender_check(&second, plan, 0);
    rsbg_plan_free(plan);
    lender_destroy(&second);
}

/* Large enough for three threads, each with many rounds of rows. */
TEST(a_fault_is_found_wherever_it_lies)
{
    const struct oracle oracle = {RSBG_FLOAT, SYMMETRY_GENERAL, 30000, .cols = 500};
    struct lender lender = lender_create(oracle, TEXTURE_SCATTERED, 7, 0);
    int32_t *starts = lender.arrays[0], *columns = lender.arrays[1];
    for (int n = 0; n < 120; n++) {
        const int32_t row = n < 40 ? 250 + n / 4 : 1 + (int32_t)random_below(1, (uint64_t)n, 29998);
        int32_t *place = n % 4 == 0   ? &starts[row]
                         : n % 4 == 1 ? &columns[starts[row] - 1]
                                      : &columns[starts[row] + n % 2];
        const int32_t right = *place;
        rsbg_matrix *matrix;
        *place = n % 4 == 0 ? (n % 8 ? INT32_MAX : -1) : n % 4 == 2 ? -1 : 500;
        assert_int_equal(import(&matrix, &lender, n % 3 ? RSBG_BORROW : 0, NULL),
                         RSBG_ERROR_ARGUMENT);
        *place = right;
    }
    lender_destroy(&lender);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(borrowed_arrays_are_used_in_place_and_followed_through_updates),
        cmocka_unit_test(the_callers_arrays_are_never_written),
        cmocka_unit_test(a_plan_of_csr_shares_a_copied_matrix_but_keeps_its_own_values),
        cmocka_unit_test(an_update_moves_a_plan_to_other_arrays_of_the_same_pattern_only),
        cmocka_unit_test(a_fault_is_found_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
