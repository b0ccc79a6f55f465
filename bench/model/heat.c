#include "heat.h"

#include "../source.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const double turn_seconds = 1e-3;

void heat_open(struct heat *heat, const rsbg_matrix *matrix, const rsbg_options *options)
{
    rsbg_error error;
    heat->count = 0;
    require(workload_create(&heat->workload, matrix, options, &error), &error);
}

const struct entrant *heat_find(const struct heat *heat, const struct candidate *candidate)
{
    for (const struct entrant *next = heat->entrants; next < heat->entrants + heat->count; next++)
        if (strcmp(next->candidate->name, candidate->name) == 0 &&
            next->candidate->variant.threads == candidate->variant.threads)
            return next;
    return NULL;
}

void heat_enter(struct heat *heat, const struct ranking *ranking, const struct candidate *candidate)
{
    if (heat_find(heat, candidate))
        return;
    if (heat->count == MAX_ENTRANTS)
        errx(EXIT_FAILURE, "over %d variants contend", MAX_ENTRANTS);
    struct entrant *entrant = &heat->entrants[heat->count++];
    rsbg_error error;
    *entrant = (struct entrant){
        candidate, .rig.workload = heat->workload,
        .stopwatch = {time_products, &entrant->rig, .batch_seconds = turn_seconds}};
    require(ranking_build(ranking, candidate, &entrant->rig.engine, &error), &error);
    require(rig_check(&entrant->rig, &error), &error);
}

void heat_run(struct heat *heat, int turns)
{
    struct entrant *const end = heat->entrants + heat->count;
    struct turns taken = {0};
    rsbg_error error;
    for (int turn = 0; turn < turns; turn++)
        for (struct entrant *next = heat->entrants; next < end; next++) {
            require(stopwatch_rewarm(&next->stopwatch, &error), &error);
            require(stopwatch_trial(&next->stopwatch, &error), &error);
        }
    for (struct entrant *next = heat->entrants; next < end; next++)
        turns_add(&taken, &next->stopwatch);
    for (struct entrant *next = heat->entrants; next < end; next++)
        next->timing = turns_read(&taken, &next->stopwatch);
}

const struct entrant *heat_winner(const struct heat *heat)
{
    const struct entrant *winner = heat->entrants;
    for (const struct entrant *next = winner; next < heat->entrants + heat->count; next++)
        if (next->timing.seconds < winner->timing.seconds)
            winner = next;
    return winner;
}

void heat_close(struct heat *heat)
{
    for (int n = 0; n < heat->count; n++)
        engine_destroy(heat->entrants[n].rig.engine);
    workload_destroy(heat->workload);
}
