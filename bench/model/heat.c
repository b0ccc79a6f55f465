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

/* The same variant on as many threads; and of the same size, if `built` is given. */
static const struct entrant *find(const struct heat *heat, const struct candidate *candidate,
                                  const struct engine *built)
{
    for (const struct entrant *next = heat->entrants; next < heat->entrants + heat->count; next++)
        if (strcmp(next->candidate->name, candidate->name) == 0 &&
            next->candidate->variant.threads == candidate->variant.threads &&
            (!built || engine_bytes(built) == engine_bytes(next->rig.engine)))
            return next;
    return NULL;
}

/* What `mixed` is made of depends on the model, so each ranking builds its own. */
const struct entrant *heat_enter(struct heat *heat, const struct ranking *ranking,
                                 const struct candidate *candidate)
{
    const struct entrant *same = find(heat, candidate, NULL);
    if (same && strcmp(candidate_family(candidate), "mixed") != 0)
        return same;
    struct engine *engine;
    rsbg_error error;
    require(ranking_build(ranking, candidate, &engine, &error), &error);
    if ((same = find(heat, candidate, engine))) {
        engine_destroy(engine);
        return same;
    }
    if (heat->count == MAX_ENTRANTS)
        errx(EXIT_FAILURE, "over %d variants contend", MAX_ENTRANTS);
    struct entrant *entrant = &heat->entrants[heat->count++];
    *entrant = (struct entrant){
        candidate,
        {engine, heat->workload},
        .stopwatch = {time_products, &entrant->rig, .batch_seconds = turn_seconds}};
    require(rig_check(&entrant->rig, &error), &error);
    return entrant;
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
