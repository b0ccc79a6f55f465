/* `make check-huge`: a band whose values alone pass 4 GiB is imported, planned, multiplied and
 * checked. It needs 11 GB of memory, and so is no part of `make check`. */
#include <rsb-gpu.h>

#include <complex.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2120000, WIDTH = 127, COLS = ROWS + 3 * WIDTH };

static rsbg_error error;

static void require(rsbg_status status)
{
    if (status != RSBG_OK)
        errx(EXIT_FAILURE, "%s", error.message);
}

static void *new_array(int64_t count, size_t size)
{
    void *array = calloc((size_t)count, size);
    if (!array)
        errx(EXIT_FAILURE, "out of memory");
    return array;
}

/* Whole numbers, so that sums are exact; with odd periods, so that an offset that wraps shows. */
static double complex value_of(int64_t k)
{
    return (double)(k % 1021) + (double)(k % 13) * I;
}

static int32_t column_of(int64_t k)
{
    return (int32_t)(k / WIDTH + 3 * (k % WIDTH) + k % 3 % 2);
}

static rsbg_matrix *import_band(void)
{
    const int64_t entries = (int64_t)ROWS * WIDTH;
    int32_t *starts = new_array(ROWS + 1, sizeof *starts);
    int32_t *columns = new_array(entries, sizeof *columns);
    double complex *values = new_array(entries, sizeof *values);
    for (int64_t k = 0; k < entries; k++) {
        starts[k / WIDTH + 1]++;
        columns[k] = column_of(k);
        values[k] = value_of(k);
    }
    for (int32_t row = 0; row < ROWS; row++)
        starts[row + 1] += starts[row];
    rsbg_matrix *matrix;
    require(rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE_COMPLEX, ROWS, COLS, starts, columns, values,
                                 0, &error));
    free(starts);
    free(columns);
    free(values);
    return matrix;
}

static int64_t wrong_elements(rsbg_plan *plan, rsbg_transpose op)
{
    const double complex one = 1, zero = 0;
    double complex *x = new_array(COLS, sizeof *x), *y = new_array(COLS, sizeof *y);
    for (int32_t i = 0; i < COLS; i++)
        x[i] = 1 + i % 11;
    require(rsbg_spmv(plan, op, &one, x, &zero, y, &error));
    for (int64_t k = 0; k < (int64_t)ROWS * WIDTH; k++)
        y[op ? column_of(k) : k / WIDTH] -= value_of(k) * creal(x[op ? k / WIDTH : column_of(k)]);
    int64_t wrong = 0;
    for (int32_t i = 0; i < COLS; i++)
        wrong += y[i] != 0;
    free(x);
    free(y);
    return wrong;
}

int main(void)
{
    rsbg_matrix *matrix = import_band();
    rsbg_plan *plan;
    rsbg_record *facts;
    require(rsbg_plan_create(&plan, matrix, NULL, NULL, &error));
    rsbg_matrix_free(matrix);
    require(rsbg_plan_describe(&facts, plan, &error));
    int64_t wrong = wrong_elements(plan, RSBG_NO_TRANS) + wrong_elements(plan, RSBG_TRANS);
    printf("%s holds %.2f GiB; %lld elements of the plain and the transposed product are wrong\n",
           rsbg_record_text(facts, "name"), rsbg_record_number(facts, "bytes") / 0x1p30,
           (long long)wrong);
    rsbg_record_free(facts);
    rsbg_plan_free(plan);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
