#include "print.h"

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    rsbg_matrix *matrix;
    rsbg_record *facts = NULL;
    rsbg_status status = call_matrix(&matrix, call, 0, error);
    if (status == RSBG_OK)
        status = rsbg_matrix_describe(&facts, matrix, error);
    if (status == RSBG_OK)
        status = print_record(call, facts, NULL, error);
    rsbg_record_free(facts);
    rsbg_matrix_free(matrix);
    return status;
}

const struct command info_command = {
    .name = "info",
    .usage = "MATRIX",
    .summary = "Print a matrix's size, symmetry and structure",
    .details = "Entries are counted in both triangles, after duplicates have been summed.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = "json csv type threads",
    .run = run,
};
