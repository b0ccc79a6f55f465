#include "command.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static rsbg_status print_order(const rsbg_matrix *matrix, rsbg_error *error)
{
    const int64_t rows = rsbg_matrix_rows(matrix);
    int64_t *order = calloc((size_t)rows + 1, sizeof *order);
    if (!order)
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for an ordering");
    const rsbg_status status =
        rsbg_matrix_ordering(matrix, order, RSBG_ONE_BASED | RSBG_INDEX_64, error);
    progress_finish();
    if (status == RSBG_OK)
        printf("%%%%MatrixMarket matrix array integer general\n%" PRId64 " 1\n", rows);
    for (int64_t row = 0; status == RSBG_OK && row < rows && !ferror(stdout); row++)
        printf("%" PRId64 "\n", order[row]);
    free(order);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    rsbg_matrix *matrix;
    rsbg_status status = call_matrix(&matrix, call, 0, error);
    if (status == RSBG_OK)
        status = print_order(matrix, error);
    rsbg_matrix_free(matrix);
    return status;
}

const struct command order_command = {
    .name = "order",
    .usage = "MATRIX",
    .summary = "Print a numbering of the unknowns that keeps neighbours together",
    .details = "The matrix must be square. The result is a Matrix Market array with the old number "
               "of each new row and column, counted from 1.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = "threads",
    .run = run,
};
