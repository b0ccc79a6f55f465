#include "advice.h"
#include "explain.h"
#include "ranking.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_TOP = 10 };

static const struct column columns[] = {
    {"time", "seconds", AS_SECONDS},
    {"from", "seconds_low", AS_SECONDS},
    {"to", "seconds_high", AS_SECONDS},
    {"vs CSR", "speedup", AS_RATIO},
    {"fill", "fill", AS_RATIO},
    {"size", "bytes", AS_BYTES},
    {"build", "build_seconds", AS_SECONDS},
    {"limit", "limit", AS_TEXT},
    {0},
};

static void show(const rsbg_record *ranking, int64_t top)
{
    if (find_unrolling(ranking, 0, 0))
        print_grid(ranking, (struct column){"Predicted MFLOPS", "mflops", AS_COUNT});
    print_candidates(ranking, columns, top ? top : DEFAULT_TOP, NULL);
    putchar('\n');
    print_advice(stdout, ranking);
}

static rsbg_status predict_solve(const struct call *call, const char *part, rsbg_error *error)
{
    bool upper = strcmp(part, "upper") == 0;
    if (!upper && strcmp(part, "lower") != 0)
        return fail(error, RSBG_ERROR_ARGUMENT, "--solve takes lower or upper, not '%s'", part);
    if (call_flag(call, "device") && strcmp(call_flag(call, "device"), "cpu") != 0)
        return fail(error, RSBG_ERROR_ARGUMENT, "solves run on the CPU only");
    call_uses_only(call, "solve profile json csv device threads isa type op vectors", "on a solve");
    rsbg_profile *profile = NULL;
    rsbg_matrix *matrix = NULL;
    rsbg_record *prediction = NULL;
    rsbg_status status = call_profile(&profile, call, error);
    if (status == RSBG_OK)
        status = call_matrix(&matrix, call, 0, error);
    if (status == RSBG_OK)
        status = rsbg_triangle_predict(&prediction, matrix, upper ? RSBG_UPPER : 0, profile,
                                       call->options, error);
    if (status == RSBG_OK)
        status = print_record(call, prediction, NULL, error);
    rsbg_record_free(prediction);
    rsbg_matrix_free(matrix);
    rsbg_profile_free(profile);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    if (call_flag(call, "solve"))
        return predict_solve(call, call_flag(call, "solve"), error);
    if (call_flag(call, "explain") && call_flag(call, "csv"))
        return fail(error, RSBG_ERROR_ARGUMENT, "a calculation is no table: choose text or --json");
    if (call_flag(call, "explain") && prints_text(call))
        return explain_prediction(call, error);
    return rank_and_print(call, rsbg_predict, show, error);
}

const struct command predict_command = {
    .name = "predict",
    .usage = "MATRIX",
    .summary = "Rank the variants without building any",
    .details =
        "Nine measurements in ten should fall between the times 'from' and 'to'. A GPU that "
        "the profile knows need not be present. --explain is of the first choice, or of --variant.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = PLANNING_FLAGS "json csv explain",
    .flags = (const struct flag[]){TOP_FLAG,
                                   {"solve", "PART",
                                    .help = "Predict a triangular solve instead [lower, upper]"},
                                   {0}},
    .run = run,
};
