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

static const char *explain_limit(const char *limit)
{
    static const char *const explanations[][2] = {
        {"bandwidth", "only fewer bytes would be faster"},
        {"arithmetic", "the kernel's instructions set the pace"},
        {"gathers", "reads of x are scattered; a reordering may help"},
        {"short rows", "starting and ending rows outweighs the work in them"},
        {"imbalance", "some threads have more to do than others"},
        {"launch", "starting the threads or the kernel outweighs the work"},
        {"transfers", "keep x and y on the GPU to avoid them"},
    };
    for (size_t i = 0; i < sizeof explanations / sizeof explanations[0]; i++)
        if (strcmp(limit, explanations[i][0]) == 0)
            return explanations[i][1];
    return "see the manual";
}

static void print_choice(const rsbg_record *advice)
{
    double threads = rsbg_record_number(advice, "threads");
    const char *limit = rsbg_record_text(advice, "limit");
    if (rsbg_record_number(advice, "keep_csr") == 1)
        printf("\nAdvice  keep CSR");
    else
        printf("\nAdvice  use %s", rsbg_record_text(advice, "variant"));
    if (threads > 0)
        printf(", on %.0f thread%s", threads, threads > 1 ? "s" : "");
    if (rsbg_record_number(advice, "keep_csr") == 0)
        printf(", for %.2f times the speed of CSR", rsbg_record_number(advice, "speedup"));
    if (rsbg_record_text(advice, "convert_to"))
        printf("\n        converting to %s pays after %.0f products, and new values after %.0f",
               rsbg_record_text(advice, "convert_to"),
               rsbg_record_number(advice, "break_even_calls"),
               rsbg_record_number(advice, "break_even_reuse"));
    printf("\nLimit   %s: %s\n", limit, explain_limit(limit));
}

static void print_suggestions(const rsbg_record *advice)
{
    const rsbg_record *declare = rsbg_record_get(advice, "declare"),
                      *renumber = rsbg_record_get(advice, "renumber");
    if (declare)
        printf("Declare the matrix %s, for %s at %.2f times the speed\n",
               rsbg_record_text(declare, "symmetry"), rsbg_record_text(declare, "variant"),
               rsbg_record_number(declare, "speedup"));
    if (renumber)
        printf("Order   the unknowns as 'rsbg order' does, for %s at %.2f times the speed\n",
               rsbg_record_text(renumber, "variant"), rsbg_record_number(renumber, "speedup"));
}

static void print_devices(const rsbg_record *devices)
{
    for (int64_t i = 0; rsbg_record_count(devices) > 1 && i < rsbg_record_count(devices); i++) {
        const rsbg_record *device = rsbg_record_at(devices, i);
        printf("%s%s: %s in %s%s, built in %s%s\n", i ? "        then " : "Best on ",
               rsbg_record_text(device, "device"), rsbg_record_text(device, "variant"),
               in_seconds(rsbg_record_number(device, "seconds")).text,
               rsbg_record_number(device, "host_vectors") == 1 ? " with vectors on the host" : "",
               in_seconds(rsbg_record_number(device, "build_seconds")).text,
               strcmp(rsbg_record_text(device, "source"), "profile") ? " (untrained)" : "");
    }
}

static void print_block_size(const rsbg_record *size, const char *label, const char *user)
{
    if (size)
        printf("%-8s%.0f x %.0f with fill %.2f, if you stay with %s\n", label,
               rsbg_record_number(size, "r"), rsbg_record_number(size, "c"),
               rsbg_record_number(size, "fill"), user);
}

static void show(const rsbg_record *ranking, int64_t top)
{
    const rsbg_record *advice = rsbg_record_get(ranking, "advice");
    if (find_unrolling(ranking, 0, 0))
        print_grid(ranking,
                   (struct column){"Predicted MFLOPS of r x c blocks", "mflops", AS_COUNT});
    print_candidates(ranking, columns, top ? top : DEFAULT_TOP, NULL);
    print_choice(advice);
    print_suggestions(advice);
    print_devices(rsbg_record_get(advice, "devices"));
    print_block_size(rsbg_record_get(advice, "bsr"), "BSR", "PETSc's BAIJ or cuSPARSE");
    print_block_size(rsbg_record_get(advice, "gebsr"), "GEBSR", "rocSPARSE");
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
    return rank_and_print(call, rsbg_predict, show, error);
}

const struct command predict_command = {
    .name = "predict",
    .usage = "MATRIX",
    .summary = "Rank the variants without building any",
    .details = "Nine measurements in ten should fall between the times 'from' and 'to'. A GPU that "
               "the profile knows need not be present.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = PLANNING_FLAGS "json csv",
    .flags = (const struct flag[]){TOP_FLAG,
                                   {"solve", "PART",
                                    .help = "Predict a triangular solve instead [lower, upper]"},
                                   {0}},
    .run = run,
};
