#include "race.h"

#include "api/devices.h"
#include "base/clock.h"
#include "gpu/encodings.h"

#include <err.h>
#include <stdlib.h>

static const double turn_seconds = 0.5e-3;

/* A peer that fails is left out with a notice. */
static void enter(struct race *race, const struct candidate *candidate, bool is_peer)
{
    struct runner *runner = &race->runners[race->count];
    rsbg_error error;
    *runner =
        (struct runner){candidate, is_peer, .rig.workload = race->workload,
                        .stopwatch = {time_products, &runner->rig, .batch_seconds = turn_seconds}};
    const double start = clock_seconds();
    rsbg_status status = ranking_build(&race->ranking, candidate, &runner->rig.engine, &error);
    runner->build_seconds = clock_seconds() - start;
    if (status == RSBG_OK)
        status = rig_check(&runner->rig, &error);
    if (status == RSBG_OK) {
        race->count++;
        return;
    }
    warnx("%s: %s", candidate->name, error.message);
    if (!is_peer || race->count == 0)
        exit(EXIT_FAILURE);
    engine_destroy(runner->rig.engine);
}

static void enter_all(struct race *race, struct rules rules)
{
    const struct ranking *ranking = &race->ranking;
    const struct candidate *first = ranking->candidates.items;
    for (const struct candidate *next = first; next < first + ranking->candidates.count; next++) {
        const struct gpu_variant variant = gpu_variant_of(next->variant);
        const bool is_peer = is_vendors(variant) && !(next->variant.transforms & TRANSFORM_REORDER);
        const bool suits = ranking->options.vectors <= 1 || variant.family->many;
        if (next == first || (is_peer ? suits && next->fill <= rules.peer_fill
                                      : next < first + ranking->allowed &&
                                            next->seconds <= rules.within * first->seconds))
            enter(race, next, is_peer);
    }
}

void race_run(struct race *race, const rsbg_matrix *matrix, const rsbg_profile *profile,
              const rsbg_options *options, struct rules rules)
{
    rsbg_error error;
    race->count = 0;
    require(
        ranking_create(&race->ranking, NULL, matrix, profile, options, all_devices(false), &error),
        &error);
    if (!site_is_gpu(&race->ranking.site))
        errx(EXIT_FAILURE, "the device must be a GPU");
    require(workload_create(&race->workload, matrix, options, &error), &error);
    race->runners = calloc((size_t)race->ranking.candidates.count, sizeof *race->runners);
    if (!race->runners)
        err(EXIT_FAILURE, "a race");
    enter_all(race, rules);
    for (int turn = 0; turn < rules.turns; turn++)
        for (struct runner *runner = race->runners; runner < race->runners + race->count;
             runner++) {
            require(stopwatch_trial(&runner->stopwatch, &error), &error);
            runner->seconds = stopwatch_read(&runner->stopwatch).seconds;
        }
}

const struct runner *race_best(const struct race *race, bool of_peers)
{
    const struct runner *best = NULL;
    for (const struct runner *next = race->runners; next < race->runners + race->count; next++)
        if ((next->is_peer || !of_peers) && (!best || next->seconds < best->seconds))
            best = next;
    return best;
}

const struct runner *race_baseline(const struct race *race)
{
    for (const struct runner *next = race->runners; next < race->runners + race->count; next++)
        if (next->candidate->baseline)
            return next;
    return NULL;
}

void race_destroy(struct race *race)
{
    for (int n = 0; n < race->count; n++)
        engine_destroy(race->runners[n].rig.engine);
    free(race->runners);
    workload_destroy(race->workload);
    ranking_destroy(&race->ranking);
}
