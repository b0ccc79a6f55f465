/* The curves come from regular bands. Here whole predictions meet generated meshes, graphs and
 * circuits of many sizes, and what the curves leave unexplained sets the weights of the terms. */
#include "train/stages.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "train/campaign.h"
#include "train/examination.h"

#include <math.h>
#include <stdlib.h>

#define SYMMETRIC .symmetry = SYMMETRY_SYMMETRIC

/* Every third is kept out of the fit, to grade it. They are timed among the others, so that both
 * meet the same moods of the machine. */
static const struct recipe kinds[] = {
    {GRAPH_MESH, SYMMETRIC, .degree = 15, .r = 3, .c = 3, .eliminated = 0.03},
    {GRAPH_POWER_LAW, .degree = 10},
    {GRAPH_STENCIL, SYMMETRIC, .degree = 9},

    {GRAPH_MESH, SYMMETRIC, .degree = 14},
    {GRAPH_STENCIL, .degree = 7},
    {GRAPH_MESH, .degree = 22, .r = 3, .c = 3},

    {GRAPH_MESH, SYMMETRIC, .degree = 8, .r = 6, .c = 6},
    {GRAPH_CIRCUIT, .degree = 6},
    {GRAPH_RANDOM, .degree = 20, .reach = 20000},

    {GRAPH_RANDOM, .cols = 30, .degree = 800},
    {GRAPH_MESH, .degree = 12, .r = 4, .c = 4},
    {GRAPH_CIRCUIT, SYMMETRIC, .degree = 9},

    {GRAPH_POWER_LAW, .degree = 3},
    {GRAPH_STENCIL, .degree = 27},
    {GRAPH_MESH, SYMMETRIC, .degree = 10, .r = 5, .c = 5, .eliminated = 0.02},

    {GRAPH_RANDOM, .degree = 120, .reach = 400},
    {GRAPH_MESH, SYMMETRIC, .degree = 20, .r = 2, .c = 2},
    {GRAPH_POWER_LAW, .degree = 18},

    {GRAPH_RANDOM, SYMMETRIC, .degree = 3, .reach = 3000},
    {GRAPH_POWER_LAW, SYMMETRIC, .degree = 40},
    {GRAPH_MESH, .degree = 7},
};

static bool is_kept_out(const struct observation *observation)
{
    return observation->group % 3 == 2;
}

static int compare_observations(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return is_kept_out(a) != is_kept_out(b) ? is_kept_out(a) - is_kept_out(b)
                                            : a->matrix - b->matrix;
}

static rsbg_status learn_and_grade(const struct campaign *campaign, rsbg_error *error)
{
    const struct trainer *trainer = campaign->trainer;
    struct observation *all = campaign->observations;
    int64_t fitted = 0;
    for (int64_t n = 0; n < campaign->count; n++)
        fitted += !is_kept_out(&all[n]);
    struct grade grade = {0};
    if (fitted > 0) {
        qsort(all, (size_t)campaign->count, sizeof *all, compare_observations);
        TRY(learn_weights(trainer->calibration, all, fitted, error));
        TRY(build_factor_note(exp(campaign->build_logarithms / campaign->builds),
                              trainer->calibration, campaign->type, error));
        grade = examine(trainer->calibration, all + fitted, campaign->count - fitted);
    }
    grade.waiting = trainer_waiting(trainer);
    grade.insists = trainer->options->replace;
    return grade_note(grade, trainer->calibration, campaign->type, error);
}

rsbg_status train_weights(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error)
{
    struct campaign campaign = {trainer, type, deadline, kinds, .kind_count = COUNT_OF(kinds)};
    rsbg_status status = campaign_run(&campaign, error);
    if (status == RSBG_OK)
        status = learn_and_grade(&campaign, error);
    free(campaign.observations);
    return status;
}
