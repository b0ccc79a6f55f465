#include "unit.h"

#include "generate/generate.h"
#include "matrix/product.h"
#include "matrix/typed.h"

#include <stdlib.h>

static rsbg_matrix *generated(struct recipe recipe, int threads)
{
    rsbg_matrix *matrix;
    assert_ok(matrix_generate(&matrix, &recipe, threads, NULL));
    return matrix;
}

static void assert_canonical(const struct pattern *pattern)
{
    for (int32_t row = 0; row < pattern->rows; row++)
        for (int64_t k = pattern->row_start[row], previous = -1; k < pattern->row_start[row + 1];
             previous = pattern->columns[k++])
            assert_true(pattern->columns[k] > previous && pattern->columns[k] < pattern->cols);
}

static void assert_symmetry_holds(const rsbg_matrix *matrix)
{
    struct pattern transposed;
    int64_t *origin, entries = pattern_entries(&matrix->pattern);
    assert_ok(pattern_transpose(&transposed, &origin, &matrix->pattern, 3, NULL));
    for (int32_t row = 0; row <= transposed.rows; row++)
        assert_int_equal(transposed.row_start[row], matrix->pattern.row_start[row]);
    for (int64_t k = 0; k < entries; k++) {
        double complex image = scalar_get(matrix->type, matrix->values, origin[k]);
        assert_int_equal(transposed.columns[k], matrix->pattern.columns[k]);
        assert_true(scalar_get(matrix->type, matrix->values, k) ==
                    mirror_image(matrix->symmetry, image));
    }
    pattern_destroy(&transposed);
    free(origin);
}

TEST(every_recipe_gives_a_canonical_matrix_of_its_size_and_symmetry)
{
    static const int32_t sizes[] = {0, 1, 2, 17, 230};
    for (int n = 0; n < 7 * 4 * 5 * 6; n++) {
        struct recipe recipe = {.graph = (enum graph)(n % 7),
                                .symmetry = (enum symmetry)(n / 7 % 4),
                                .rows = sizes[n / 28 % 5],
                                .type = (rsbg_type)(n / 3 % 4),
                                .degree = n % 3 ? 7 : 27,
                                .reach = n % 11 * 9,
                                .r = 1 + n / 140,
                                .c = 1 + n % 5,
                                .eliminated = n % 13 < 4 ? 0.2 : 0,
                                .seed = (uint64_t)n};
        recipe.cols = recipe.symmetry == SYMMETRY_GENERAL ? n % 97 : 0;
        rsbg_matrix *matrix = generated(recipe, 2);
        assert_int_equal(matrix->pattern.rows, recipe.rows);
        assert_int_equal(matrix->pattern.cols, recipe.cols ? recipe.cols : recipe.rows);
        assert_true(recipe.rows < 230 || pattern_entries(&matrix->pattern) > 0);
        assert_canonical(&matrix->pattern);
        if (recipe.symmetry != SYMMETRY_GENERAL)
            assert_symmetry_holds(matrix);
        matrix_destroy(matrix);
    }
}

TEST(threads_change_nothing_and_degrees_are_as_asked)
{
    for (enum graph graph = GRAPH_BAND; graph <= GRAPH_CIRCUIT; graph++) {
        struct recipe recipe = {.graph = graph, .type = RSBG_DOUBLE, .rows = 30000, .degree = 7};
        recipe.cols = graph == GRAPH_DENSE ? 7 : 0;
        rsbg_matrix *one = generated(recipe, 1), *many = generated(recipe, 5);
        int64_t entries = pattern_entries(&one->pattern);
        assert_in_range(entries, 30000 * 6, 30000 * 8);
        assert_int_equal(matrix_hash(one), matrix_hash(many));
        assert_memory_equal(one->values, many->values, (size_t)entries * sizeof(double));
        matrix_destroy(one);
        matrix_destroy(many);
    }
}

TEST(a_band_is_whole_blocks_on_the_grid)
{
    struct recipe recipe = {.rows = 600, .degree = 5, .reach = 40, .r = 3, .c = 4};
    rsbg_matrix *matrix = generated(recipe, 1);
    const struct pattern *pattern = &matrix->pattern;
    for (int64_t row = 0; row < 600; row++) {
        assert_int_equal(pattern_row_length(pattern, row), 20);
        for (int64_t k = 0; k < 20; k++) {
            int32_t corner = pattern->columns[20 * (row - row % 3) + k - k % 4];
            assert_int_equal(corner % 4, 0);
            assert_int_equal(pattern->columns[20 * row + k], corner + k % 4);
        }
    }
    matrix_destroy(matrix);
}

TEST(a_large_scattered_pattern_transposes_on_many_threads)
{
    struct recipe recipe = {
        .graph = GRAPH_POWER_LAW, .symmetry = SYMMETRY_SKEW, .rows = 20000, .degree = 9};
    rsbg_matrix *matrix = generated(recipe, 4);
    assert_symmetry_holds(matrix);
    matrix_destroy(matrix);
}

TEST(the_reference_product_is_the_one_on_paper)
{
    rsbg_matrix *matrix =
        generated((struct recipe){.graph = GRAPH_DENSE, .type = RSBG_DOUBLE_COMPLEX, .rows = 2}, 1);
    const double complex values[] = {1, 2 * I, 3, 4}, x[] = {1, 10};
    const double complex expected[3][2] = {{1 + 20 * I, 43}, {31, 40 + 2 * I}, {31, 40 - 2 * I}};
    for (int k = 0; k < 4; k++)
        scalar_set(matrix->type, matrix->values, k, values[k]);
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++) {
        double complex y[] = {1, 2};
        struct product product = product_of(op, x, y);
        product.alpha = 2;
        product.beta = I;
        assert_ok(matrix_reference_product(matrix, &product, NULL));
        assert_true(y[0] == 2 * expected[op][0] + I && y[1] == 2 * expected[op][1] + 2 * I);
    }
    matrix_destroy(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_recipe_gives_a_canonical_matrix_of_its_size_and_symmetry),
        cmocka_unit_test(threads_change_nothing_and_degrees_are_as_asked),
        cmocka_unit_test(a_band_is_whole_blocks_on_the_grid),
        cmocka_unit_test(a_large_scattered_pattern_transposes_on_many_threads),
        cmocka_unit_test(the_reference_product_is_the_one_on_paper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
