#include "grid.h"
#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void shuffle(int32_t *labels, int32_t count)
{
    for (int32_t n = count - 1; n > 0; n--) {
        const int64_t other = random_below(1, (uint64_t)n, n + 1);
        const int32_t label = labels[n];
        labels[n] = labels[other];
        labels[other] = label;
    }
}

static rsbg_matrix *pattern_of_grid(int32_t side, bool shuffled)
{
    const int32_t rows = 2 * side * side;
    int32_t *labels = calloc(21 * (size_t)rows, sizeof *labels), *from = labels + rows,
            *to = from + 10 * (size_t)rows, count = 0;
    rsbg_matrix *matrix;
    for (int32_t row = 0; row < rows; row++)
        labels[row] = row;
    shuffle(labels, shuffled ? rows : 0);
    for (int32_t row = 0; row < rows; row++)
        for (int k = 0; k < 10; k++) {
            static const int across[] = {0, -1, 1, 0, 0}, down[] = {0, 0, 0, -1, 1};
            const int32_t i = row / 2 / side + down[k / 2], j = row / 2 % side + across[k / 2];
            if (i >= 0 && i < side && j >= 0 && j < side) {
                from[count] = labels[row];
                to[count++] = labels[2 * (i * side + j) + k % 2];
            }
        }
    double *zeros = calloc((size_t)count + 1, sizeof *zeros);
    assert_ok(rsbg_matrix_from_arrays(&matrix, RSBG_COO, RSBG_DOUBLE, rows, rows, count, from, to,
                                      zeros, 0, NULL, NULL));
    free(zeros);
    free(labels);
    return matrix;
}

double constant(int32_t row, int32_t column)
{
    return row >= 0 && column >= 0 ? 0.1 : 0;
}

double few(int32_t row, int32_t column)
{
    return row == column ? 0.7 : row < column ? -0.1 : -0.3;
}

double others_as_few(int32_t row, int32_t column)
{
    return 3 * few(row, column);
}

double arbitrary(int32_t row, int32_t column)
{
    return 1 + random_unit((uint64_t)row, (uint64_t)column);
}

double floats(int32_t row, int32_t column)
{
    return (float)arbitrary(row, column);
}

double few_and_a_field(int32_t row, int32_t column)
{
    return row == column ? arbitrary(row, row) : -0.1;
}

double symmetric(int32_t row, int32_t column)
{
    return arbitrary((int32_t)max64(row, column), (int32_t)min64(row, column));
}

double nearly_symmetric(int32_t row, int32_t column)
{
    return symmetric(row, column) * (row < column ? 1 + 4 * DBL_EPSILON : 1);
}

void grid_fill(const struct grid *grid, rule *value_at)
{
    for (int32_t row = 0; row < grid->rows; row++)
        for (int32_t k = grid->starts[row]; k < grid->starts[row + 1]; k++)
            grid->values[k] = value_at(row, grid->columns[k]);
}

rsbg_status grid_import(struct grid *grid, unsigned flags, rsbg_error *error)
{
    rsbg_matrix_free(grid->matrix);
    rsbg_matrix *matrix = NULL;
    const rsbg_status status = rsbg_matrix_from_arrays(
        &matrix, RSBG_CSR, RSBG_DOUBLE, grid->rows, grid->rows, grid->entries, grid->starts,
        grid->columns, grid->values, flags, NULL, error);
    grid->matrix = matrix;
    return status;
}

struct grid grid_of(int32_t side, bool shuffled, rule *value_at)
{
    struct grid grid = {.matrix = pattern_of_grid(side, shuffled)};
    grid.rows = (int32_t)rsbg_matrix_rows(grid.matrix);
    grid.entries = (int32_t)rsbg_matrix_entries(grid.matrix);
    grid.starts = calloc((size_t)grid.rows + 1, sizeof *grid.starts);
    grid.columns = calloc((size_t)grid.entries, sizeof *grid.columns);
    grid.values = calloc((size_t)grid.entries, sizeof *grid.values);
    assert_ok(rsbg_matrix_export(grid.matrix, grid.starts, grid.columns, NULL, 0, NULL));
    grid_fill(&grid, value_at);
    assert_ok(grid_import(&grid, 0, NULL));
    return grid;
}

void grid_destroy(struct grid *grid)
{
    rsbg_matrix_free(grid->matrix);
    free(grid->starts);
    free(grid->columns);
    free(grid->values);
}

double error_of(rsbg_plan *plan, const struct grid *grid)
{
    double *x = calloc(2 * (size_t)grid->rows, sizeof *x), *y = x + grid->rows;
    double one = 1, zero = 0, worst = 0;
    for (int32_t row = 0; row < grid->rows; row++)
        x[row] = 1 + random_unit(7, (uint64_t)row);
    assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &one, x, &zero, y, NULL));
    for (int32_t row = 0; row < grid->rows; row++) {
        double sum = 0, size = 0;
        for (int32_t k = grid->starts[row]; k < grid->starts[row + 1]; k++) {
            sum += grid->values[k] * x[grid->columns[k]];
            size += fabs(grid->values[k] * x[grid->columns[k]]);
        }
        assert_int_equal(!isnan(sum), !isnan(y[row]));
        worst = fmax(worst, fabs(y[row] - sum) / size);
    }
    free(x);
    return worst;
}

void assert_right(rsbg_plan *plan, const struct grid *grid)
{
    assert_true(error_of(plan, grid) < 16 * DBL_EPSILON);
}

void update(rsbg_plan *plan, const struct grid *grid)
{
    assert_ok(rsbg_matrix_set_values(grid->matrix, grid->values, NULL));
    assert_ok(rsbg_plan_update(plan, grid->matrix, NULL));
}
