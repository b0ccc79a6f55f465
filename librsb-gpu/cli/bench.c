#include "ranking.h"

#include <math.h>
#include <stdio.h>

enum { DEFAULT_TOP = 12 };

static const struct column grids[] = {
    {"Time of one product", "seconds", AS_SECONDS},
    {"Time to build", "build_seconds", AS_SECONDS},
    {"Fill (stored values over true ones)", "fill", AS_RATIO},
    {"Raw MFLOPS (padding counted)", "raw_mflops", AS_COUNT},
    {"Effective MFLOPS", "mflops", AS_COUNT},
    {0},
};

static const struct column columns[] = {
    {"time", "seconds", AS_SECONDS},
    {"spread", "spread", AS_PERCENT},
    {"vs CSR", "speedup", AS_RATIO},
    {"MFLOPS", "mflops", AS_COUNT},
    {"raw", "raw_mflops", AS_COUNT},
    {"fill", "fill", AS_RATIO},
    {"build", "build_seconds", AS_SECONDS},
    {"moves", "expected_bytes", AS_BYTES},
    {"of peak", "bandwidth_share", AS_PERCENT},
    {0},
};

static const rsbg_record *cell_of(const rsbg_record *ranking, const rsbg_record *candidate)
{
    return find_unrolling(ranking, (int)rsbg_record_number(candidate, "r"),
                          (int)rsbg_record_number(candidate, "c"));
}

/* What the grids do not show, and their winner. */
static bool is_listed(const rsbg_record *ranking, const rsbg_record *candidate)
{
    return candidate != cell_of(ranking, candidate) || candidate == find_unrolling(ranking, 0, 0);
}

static bool has_several_unrollings(const rsbg_record *ranking)
{
    const rsbg_record *list = rsbg_record_get(ranking, "candidates");
    int cells = 0;
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        cells += rsbg_record_at(list, i) == cell_of(ranking, rsbg_record_at(list, i));
    return cells >= 8;
}

static void print_traffic(const rsbg_record *winner)
{
    double share = rsbg_record_number(winner, "bandwidth_share");
    printf(
        "It moves about %s (at least %s, at most %s), and writes %.3f bytes for each it reads.\n",
        in_units(rsbg_record_number(winner, "expected_bytes"), "B").text,
        in_units(rsbg_record_number(winner, "least_bytes"), "B").text,
        in_units(rsbg_record_number(winner, "most_bytes"), "B").text,
        rsbg_record_number(winner, "write_ratio"));
    printf("That is %s", in_units(rsbg_record_number(winner, "bandwidth"), "B/s").text);
    if (isfinite(share))
        printf(", %.0f%% of the measured bandwidth at that size.\n", 100 * share);
    else
        puts("; 'rsbg train' measures the bandwidth to compare it with.");
}

static void show(const rsbg_record *ranking, int64_t top)
{
    bool with_grids = has_several_unrollings(ranking);
    for (const struct column *figure = grids; with_grids && figure->title; figure++)
        print_grid(ranking, *figure);
    print_candidates(ranking, columns, top ? top : DEFAULT_TOP,
                     with_grids && !top ? is_listed : NULL);
    print_verdict(ranking);
    print_traffic(rsbg_record_at(rsbg_record_get(ranking, "candidates"), 0));
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    if (call_default(call, "effort", "exhaustive", error) ||
        call_default(call, "fresh", "yes", error))
        return error->status;
    return rank_and_print(call, rsbg_measure, show, error);
}

const struct command bench_command = {
    .name = "bench",
    .usage = "MATRIX",
    .summary = "Build, check and time every variant",
    .details = "The effort is exhaustive; with --effort predict only the model's choice is timed, "
               "beside CSR. An interrupted run resumes where it stopped; after a complete one, the "
               "next times everything again.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = PLANNING_FLAGS "json csv effort keep cutoff time-limit cache contention",
    .flags = (const struct flag[]){TOP_FLAG, {0}},
    .run = run,
};
