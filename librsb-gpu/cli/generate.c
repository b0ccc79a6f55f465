#include "command.h"

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    const char *output = call_flag(call, "output");
    rsbg_matrix *matrix;
    rsbg_status status = rsbg_matrix_generate(&matrix, call->arguments[0], call->options, error);
    if (status == RSBG_OK)
        status = rsbg_matrix_write(matrix, output ? output : "-", error);
    rsbg_matrix_free(matrix);
    return status;
}

const struct command generate_command = {
    .name = "generate",
    .usage = "RECIPE",
    .summary = "Write a seeded matrix as Matrix Market",
    .details =
        "RECIPE is KIND or KIND:KEY=VALUE,..., as in mesh:rows=9000,block=3,seed=7. The kinds "
        "are band, dense, stencil, mesh, random, power-law and circuit. The keys are rows, "
        "cols, degree (blocks in a row), reach (how far from the diagonal they lie), block "
        "(3 or 3x2), symmetry (general, symmetric, hermitian or skew), eliminated (the share "
        "of unknowns to drop), values (reals or integers) and seed.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = "type threads",
    .flags =
        (const struct flag[]){
            {"output", "FILE", "Write to FILE, compressed if it ends in .gz", 'o'}, {0}},
    .run = run,
};
