#include "ranking.h"

#include <stdio.h>

enum { DEFAULT_TOP = 10 };

static const struct column columns[] = {
    {"threads", "threads", AS_COUNT},
    {"time", "seconds", AS_SECONDS},
    {"spread", "spread", AS_PERCENT},
    {"trials", "trials", AS_COUNT},
    {"vs CSR", "speedup", AS_RATIO},
    {"predicted", "predicted_seconds", AS_SECONDS},
    {"rank", "predicted_rank", AS_COUNT},
    {"build", "build_seconds", AS_SECONDS},
    {0},
};

static void show(const rsbg_record *ranking, int64_t top)
{
    print_candidates(ranking, columns, top ? top : DEFAULT_TOP, NULL);
    print_verdict(ranking);
    if (rsbg_record_number(ranking, "cached") == 1)
        puts("Nothing had to be timed: the cache knew it all.");
    else
        printf("Timed %.0f variants in %s.\n", rsbg_record_number(ranking, "timed"),
               in_seconds(rsbg_record_number(ranking, "elapsed_seconds")).text);
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    if (call_default(call, "effort", "measure", error))
        return error->status;
    return rank_and_print(call, rsbg_measure, show, error);
}

const struct command tune_command = {
    .name = "tune",
    .usage = "MATRIX",
    .summary = "Time the model's best few; remember the winner",
    .details = "The effort is measure. A program gets the same winner, with nothing timed, from a "
               "plan that has the same options effort and cache.",
    .least_arguments = 1,
    .most_arguments = 1,
    .shared_flags = PLANNING_FLAGS "json csv effort keep cutoff time-limit cache contention fresh",
    .flags = (const struct flag[]){TOP_FLAG, {0}},
    .run = run,
};
