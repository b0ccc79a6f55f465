#include "unit.h"

#include "base/random.h"
#include "matrix/typed.h"

#include <math.h>
#include <stdlib.h>

/*  1  0 -2
 *  0  0  4 */
static rsbg_matrix *example(double unit)
{
    const int32_t starts[] = {0, 2, 3}, columns[] = {2, 0, 2};
    const double values[] = {-2 * unit, unit, 4 * unit};
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, 2, 3, starts, columns, values, 0, NULL));
    return matrix;
}

static rsbg_matrix *generated(const char *recipe)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    return matrix;
}

static double norm_of(const rsbg_matrix *matrix, rsbg_norm which)
{
    double norm;
    assert_ok(rsbg_matrix_norm(matrix, which, &norm, NULL));
    return norm;
}

TEST(norms_neither_overflow_nor_vanish_nor_hide_a_nan)
{
    const double units[] = {1, 0x1p600, 0x1p-600, NAN};
    for (int i = 0; i < 4; i++) {
        rsbg_matrix *matrix = example(units[i]);
        const double expected[] = {6, 4, sqrt(21)};
        for (rsbg_norm which = RSBG_NORM_ONE; which <= RSBG_NORM_FROBENIUS; which++)
            assert_true(isnan(units[i]) ? isnan(norm_of(matrix, which))
                                        : norm_of(matrix, which) == expected[which] * units[i]);
        rsbg_matrix_free(matrix);
    }
}

TEST(scaling_shows_in_the_diagonal_and_in_a_sorted_export)
{
    rsbg_matrix *matrix = example(1);
    assert_ok(rsbg_matrix_scale(matrix, (double[]){2, 3}, (double[]){5, 7, 10}, NULL));
    int64_t starts[3], columns[3];
    double values[3], diagonal[] = {NAN, NAN};
    assert_ok(
        rsbg_matrix_export(matrix, starts, columns, values, RSBG_ONE_BASED | RSBG_INDEX_64, NULL));
    assert_ok(rsbg_matrix_diagonal(matrix, diagonal, NULL));
    assert_memory_equal(starts, ((int64_t[]){1, 3, 4}), sizeof starts);
    assert_memory_equal(columns, ((int64_t[]){1, 3, 3}), sizeof columns);
    assert_memory_equal(values, ((double[]){10, -40, 120}), sizeof values);
    assert_memory_equal(diagonal, ((double[]){10, 0}), sizeof diagonal);
    rsbg_matrix_free(matrix);
}

/*  3u  .  .
 * -4u  . 12u   with u = i in the complex types, which are also scaled by i, and else u = 1. */
static void check_operations(rsbg_type type)
{
    const double complex unit = type_is_complex(type) ? complex_of(0, 1) : 1;
    const int32_t rows[] = {1, 0, 1}, columns[] = {2, 0, 0};
    const double given[] = {12, 3, -4}, norms[] = {12, 16, 13}, scaled[] = {3, -8, 24};
    double complex values[3], left[2], diagonal[2];
    for (int k = 0; k < 3; k++)
        scalar_set(type, values, k, given[k] * unit);
    for (int row = 0; row < 2; row++)
        scalar_set(type, left, row, (row + 1) * unit);
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_from_arrays(&matrix, RSBG_COO, type, 2, 3, 3, rows, columns, values, 0,
                                      NULL, NULL));
    for (rsbg_norm which = RSBG_NORM_ONE; which <= RSBG_NORM_FROBENIUS; which++)
        assert_true(fabs(norm_of(matrix, which) - norms[which]) < 1e-13);
    assert_ok(rsbg_matrix_diagonal(matrix, diagonal, NULL));
    assert_true(scalar_get(type, diagonal, 0) == 3 * unit && scalar_get(type, diagonal, 1) == 0);
    assert_ok(rsbg_matrix_scale(matrix, left, NULL, NULL));
    assert_ok(rsbg_matrix_export(matrix, NULL, NULL, values, 0, NULL));
    for (int k = 0; k < 3; k++)
        assert_true(scalar_get(type, values, k) == scaled[k] * unit * unit);
    rsbg_matrix_free(matrix);
}

TEST(every_type_has_norms_a_diagonal_scaling_and_an_export)
{
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        check_operations(type);
}

TEST(symmetry_outlives_just_the_scalings_that_keep_it)
{
    enum { SIZE = 300 };
    double complex left[SIZE], conjugate[SIZE];
    for (uint64_t i = 0; i < SIZE; i++) {
        left[i] = complex_of(random_unit(1, i), random_unit(2, i));
        conjugate[i] = conj(left[i]);
    }
    for (int right = 0; right < 3; right++) {
        for (enum symmetry kind = SYMMETRY_SYMMETRIC; kind <= SYMMETRY_SKEW; kind++) {
            rsbg_options *options;
            rsbg_matrix *matrix;
            const char *const recipes[] = {NULL, "mesh:rows=300,symmetry=symmetric",
                                           "mesh:rows=300,symmetry=hermitian",
                                           "mesh:rows=300,symmetry=skew"};
            assert_ok(rsbg_options_create(&options, NULL));
            assert_ok(rsbg_options_set(options, "type", "double-complex", NULL));
            assert_ok(rsbg_matrix_generate(&matrix, recipes[kind], options, NULL));
            assert_ok(
                rsbg_matrix_scale(matrix, left, (void *[]){left, conjugate, NULL}[right], NULL));
            bool keeps = right == (kind == SYMMETRY_HERMITIAN);
            assert_int_equal(matrix->symmetry, keeps ? kind : SYMMETRY_GENERAL);
            rsbg_matrix_free(matrix);
            rsbg_options_free(options);
        }
    }
}

TEST(a_change_past_rounding_loses_the_symmetry_and_its_return_restores_it)
{
    rsbg_matrix *matrix = generated("band:rows=40,degree=4,reach=20,symmetry=symmetric");
    double values[160];
    assert_in_range(rsbg_matrix_entries(matrix), 100, 160);
    assert_ok(rsbg_matrix_export(matrix, NULL, NULL, values, 0, NULL));
    for (int64_t k = 0; k < rsbg_matrix_entries(matrix); k++) {
        double kept = values[k];
        values[k] = k % 2 ? -kept : kept + 1e-12;
        assert_ok(rsbg_matrix_set_values(matrix, values, NULL));
        assert_int_equal(matrix->symmetry, SYMMETRY_GENERAL);
        values[k] = kept;
        assert_ok(rsbg_matrix_set_values(matrix, values, NULL));
        assert_int_equal(matrix->symmetry, SYMMETRY_SYMMETRIC);
    }
    rsbg_matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(norms_neither_overflow_nor_vanish_nor_hide_a_nan),
        cmocka_unit_test(scaling_shows_in_the_diagonal_and_in_a_sorted_export),
        cmocka_unit_test(every_type_has_norms_a_diagonal_scaling_and_an_export),
        cmocka_unit_test(symmetry_outlives_just_the_scalings_that_keep_it),
        cmocka_unit_test(a_change_past_rounding_loses_the_symmetry_and_its_return_restores_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
