/* The sampled fill of all 64 shapes, against a count of their blocks. */
#include "unit.h"

#include "features/fill.h"

#include <math.h>
#include <stdlib.h>

static double counted_fill(const struct pattern *pattern, bool triangle, int r, int c)
{
    int32_t *last_strip = calloc((size_t)pattern->cols + 1, sizeof *last_strip);
    double blocks = 0, entries = 0;
    for (int32_t row = 0; row < pattern->rows; row++)
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            int32_t column = pattern->columns[k];
            if (triangle && column >= row)
                break;
            blocks += last_strip[column / c] != row / r + 1;
            last_strip[column / c] = row / r + 1;
            entries++;
        }
    free(last_strip);
    return blocks * r * c / entries;
}

/* Shapes with little fill are held to `tolerance`, and the others to twice that. */
static void check_estimate(const char *recipe, bool exact, double tolerance)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    for (int triangle = 0; triangle <= (matrix->symmetry != SYMMETRY_GENERAL); triangle++) {
        struct fill fill;
        struct view view = view_of(matrix, 2);
        view.triangle = triangle;
        assert_ok(fill_of(&fill, &view, NULL));
        assert_int_equal(fill.exact, exact);
        for (int r = 1; r <= MAX_BLOCK; r++)
            for (int c = 1; c <= MAX_BLOCK; c++) {
                double counted = counted_fill(&matrix->pattern, triangle, r, c);
                double estimated = fill.ratio[r - 1][c - 1];
                if (!(fabs(estimated / counted - 1) <= tolerance * (counted < 2 ? 1 : 2)))
                    fail_msg("%s, %dx%d: %g for %g", recipe, r, c, estimated, counted);
            }
    }
    rsbg_matrix_free(matrix);
}

TEST(a_triangle_counts_no_image_that_is_missing)
{
    const int32_t starts[] = {0, 2, 4, 4}, columns[] = {1, 2, 0, 2};
    const double values[] = {1, 1, 1, 1};
    rsbg_matrix *matrix;
    struct fill fill;
    assert_ok(rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, 3, 3, starts, columns, values, 0, NULL));
    struct view view = view_of(matrix, 1);
    view.triangle = true;
    assert_ok(fill_of(&fill, &view, NULL));
    assert_int_equal(fill.samples, 2);
    assert_true(fill.ratio[2][2] == 9);
    rsbg_matrix_free(matrix);
}

TEST(small_matrices_are_counted_exactly)
{
    check_estimate("mesh:rows=201,block=3,symmetry=symmetric", true, 1e-4);
    check_estimate("random:rows=333,cols=77,degree=9", true, 1e-4);
}

TEST(large_matrices_are_estimated_within_three_percent)
{
    check_estimate("mesh:rows=6000,block=3,symmetry=symmetric", false, 0.03);
    check_estimate("mesh:rows=6000,block=4,eliminated=0.05", false, 0.03);
    check_estimate("stencil:rows=8000,degree=27", false, 0.03);
    check_estimate("circuit:rows=30000", false, 0.03);
}

static struct fill fill_on(int threads)
{
    rsbg_matrix *matrix;
    struct fill fill;
    assert_ok(rsbg_matrix_generate(&matrix, "power-law:rows=20000", NULL, NULL));
    const struct view view = view_of(matrix, threads);
    assert_ok(fill_of(&fill, &view, NULL));
    rsbg_matrix_free(matrix);
    return fill;
}

TEST(the_estimate_does_not_depend_on_the_threads)
{
    const struct fill alone = fill_on(1), together = fill_on(3);
    assert_memory_equal(alone.ratio, together.ratio, sizeof alone.ratio);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_triangle_counts_no_image_that_is_missing),
        cmocka_unit_test(small_matrices_are_counted_exactly),
        cmocka_unit_test(large_matrices_are_estimated_within_three_percent),
        cmocka_unit_test(the_estimate_does_not_depend_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
