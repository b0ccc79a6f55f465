#include "command.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Column-major. */
struct dense {
    rsbg_type type;
    int64_t rows, cols;
    void *numbers;
};

struct work {
    rsbg_matrix *matrix, *given_x;
    rsbg_profile *profile;
    rsbg_plan *plan;
    struct dense x, y;
};

static int parts_of(rsbg_type type)
{
    return type == RSBG_FLOAT_COMPLEX || type == RSBG_DOUBLE_COMPLEX ? 2 : 1;
}

static bool is_single(rsbg_type type)
{
    return type == RSBG_FLOAT || type == RSBG_FLOAT_COMPLEX;
}

/* Part 0 of an element is real, and part 1 imaginary. */
static double get(const struct dense *dense, int64_t element, int part)
{
    int64_t at = element * parts_of(dense->type) + part;
    return is_single(dense->type) ? ((float *)dense->numbers)[at] : ((double *)dense->numbers)[at];
}

static void put(const struct dense *dense, int64_t element, int part, double number)
{
    int64_t at = element * parts_of(dense->type) + part;
    if (is_single(dense->type))
        ((float *)dense->numbers)[at] = (float)number;
    else
        ((double *)dense->numbers)[at] = number;
}

static rsbg_status zeros(struct dense *dense, rsbg_type type, int64_t rows, int64_t cols,
                         rsbg_error *error)
{
    size_t size = (is_single(type) ? sizeof(float) : sizeof(double)) * (size_t)parts_of(type);
    *dense = (struct dense){type, rows, cols, calloc((size_t)(rows * cols) + 1, size)};
    return dense->numbers ? RSBG_OK : fail(error, RSBG_ERROR_MEMORY, "out of memory for vectors");
}

static rsbg_status scatter(const struct dense *x, const rsbg_matrix *given, rsbg_error *error)
{
    int64_t rows = rsbg_matrix_rows(given), entries = rsbg_matrix_entries(given);
    int64_t *row_start = calloc((size_t)(rows + 1 + entries), sizeof *row_start);
    if (!row_start)
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for vectors");
    int64_t *columns = row_start + rows + 1;
    struct dense values;
    rsbg_status status = zeros(&values, rsbg_matrix_type(given), entries, 1, error);
    if (status == RSBG_OK)
        status =
            rsbg_matrix_export(given, row_start, columns, values.numbers, RSBG_INDEX_64, error);
    for (int64_t row = 0; status == RSBG_OK && row < rows; row++)
        for (int64_t k = row_start[row]; k < row_start[row + 1]; k++)
            for (int part = 0; part < parts_of(values.type); part++)
                put(x, columns[k] * rows + row, part, get(&values, k, part));
    free(values.numbers);
    free(row_start);
    return status;
}

/* The columns of the given X, or its one row; without it, x = (1, 2, 3, ...). */
static rsbg_status make_x(struct work *work, int64_t length, rsbg_error *error)
{
    const rsbg_matrix *given = work->given_x;
    int64_t rows = given ? rsbg_matrix_rows(given) : length,
            cols = given ? rsbg_matrix_cols(given) : 1;
    if (rows != length && (rows != 1 || cols != length))
        return fail(error, RSBG_ERROR_FORMAT,
                    "X is %" PRId64 " by %" PRId64 ", but this product needs %" PRId64 " rows",
                    rows, cols, length);
    rsbg_status status =
        zeros(&work->x, rsbg_matrix_type(work->matrix), length, rows == length ? cols : 1, error);
    for (int64_t i = 0; status == RSBG_OK && !given && i < length; i++)
        put(&work->x, i, 0, (double)(i + 1));
    return status == RSBG_OK && given ? scatter(&work->x, given, error) : status;
}

/* X comes first: if it is complex, so must the matrix be. */
static rsbg_status read_inputs(struct work *work, const struct call *call, rsbg_error *error)
{
    rsbg_status status = call_profile(&work->profile, call, error);
    if (status == RSBG_OK && call->argument_count > 1)
        status = call_matrix(&work->given_x, call, 1, error);
    if (status == RSBG_OK && parts_of(rsbg_matrix_type(work->given_x)) == 2)
        status = rsbg_options_set(
            call->options, "type",
            is_single(rsbg_matrix_type(work->given_x)) ? "float-complex" : "double-complex", error);
    return status == RSBG_OK ? call_matrix(&work->matrix, call, 0, error) : status;
}

/* --op has several spellings, of which the plan tells one. */
static rsbg_status planned_op(rsbg_transpose *op, const rsbg_plan *plan, rsbg_error *error)
{
    rsbg_record *facts;
    rsbg_status status = rsbg_plan_describe(&facts, plan, error);
    const char *name = rsbg_record_text(facts, "op");
    if (name && strcmp(name, "plain") != 0)
        *op = strcmp(name, "transposed") == 0 ? RSBG_TRANS : RSBG_CONJ_TRANS;
    rsbg_record_free(facts);
    return status;
}

static rsbg_status multiply(struct work *work, rsbg_transpose op, rsbg_error *error)
{
    const struct dense *x = &work->x, *y = &work->y;
    static const float single_one[2] = {1};
    static const double double_one[2] = {1}, zero[2];
    const void *one = is_single(x->type) ? (const void *)single_one : double_one;
    if (x->cols == 1)
        return rsbg_spmv(work->plan, op, one, x->numbers, zero, y->numbers, error);
    return rsbg_spmm(work->plan, op, RSBG_COL_MAJOR, x->cols, one, x->numbers, x->rows, zero,
                     y->numbers, y->rows, error);
}

static void print_dense(const struct dense *dense)
{
    int parts = parts_of(dense->type);
    progress_finish();
    printf("%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
           parts == 2 ? "complex" : "real", dense->rows, dense->cols);
    for (int64_t element = 0; element < dense->rows * dense->cols && !ferror(stdout); element++)
        for (int part = 0; part < parts; part++)
            printf("%.17g%c", get(dense, element, part), part + 1 < parts ? ' ' : '\n');
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    rsbg_transpose op = RSBG_NO_TRANS;
    struct work work = {0};
    rsbg_status status = read_inputs(&work, call, error);
    if (status == RSBG_OK)
        status = rsbg_plan_create(&work.plan, work.matrix, work.profile, call->options, error);
    if (status == RSBG_OK)
        status = planned_op(&op, work.plan, error);
    int64_t rows = rsbg_matrix_rows(work.matrix), cols = rsbg_matrix_cols(work.matrix);
    if (status == RSBG_OK)
        status = make_x(&work, op == RSBG_NO_TRANS ? cols : rows, error);
    if (status == RSBG_OK)
        status = zeros(&work.y, work.x.type, op == RSBG_NO_TRANS ? rows : cols, work.x.cols, error);
    if (status == RSBG_OK)
        status = multiply(&work, op, error);
    if (status == RSBG_OK)
        print_dense(&work.y);
    free(work.x.numbers);
    free(work.y.numbers);
    rsbg_plan_free(work.plan);
    rsbg_profile_free(work.profile);
    rsbg_matrix_free(work.given_x);
    rsbg_matrix_free(work.matrix);
    return status;
}

const struct command multiply_command = {
    .name = "multiply",
    .usage = "MATRIX [X]",
    .summary = "Print the product of a matrix and a vector",
    .details = "X is a matrix file with a column for each vector, or a number on each line; "
               "without it, x = (1, 2, 3, "
               "...). The result is a Matrix Market array with 17 digits.",
    .least_arguments = 1,
    .most_arguments = 2,
    .shared_flags = PLANNING_FLAGS,
    .run = run,
};
