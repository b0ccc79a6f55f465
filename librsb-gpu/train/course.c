#include "train/stages.h"

#include "base/clock.h"
#include "base/error.h"
#include "train/bands.h"

#include <math.h>

/* The moment when `share` of the time left until `deadline` has passed. */
static double part_of(double deadline, double share)
{
    double now = clock_seconds();
    return now + share * (deadline - now);
}

static rsbg_status run_stage(struct bands bands[REGIME_COUNT], enum stage stage, int visits,
                             double deadline, rsbg_error *error)
{
    if (stage == STAGE_MACHINE)
        return train_machine(bands->trainer, deadline, error);
    if (stage == STAGE_SOLVES)
        return train_solves(bands->trainer, bands->type, deadline, error);
    return bands_train(&bands[stage == STAGE_CACHE ? REGIME_CACHE : REGIME_MEMORY], visits,
                       deadline, error);
}

/* The stages take turns, so that a sample's trials lie far apart, and no passing disturbance can
 * slow them all. A stage's first pass may use up the time of its later ones. */
static rsbg_status run_passes(struct bands bands[REGIME_COUNT], enum stage first, double deadline,
                              rsbg_error *error)
{
    struct trainer *trainer = bands->trainer;
    const double budget = deadline - clock_seconds();
    double spent[STAGE_COUNT] = {0};
    bool more = true;
    for (trainer->pass = 0; more; trainer->pass++) {
        more = false;
        for (enum stage stage = first; stage < STAGE_COUNT; stage++) {
            const struct allowance allowance =
                trainer->syllabus->stages[stage][trainer->options->quick];
            const double start = clock_seconds(), left = allowance.share * budget - spent[stage];
            if (trainer->pass >= allowance.passes || (trainer->pass > 0 && left <= 0))
                continue;
            TRY(run_stage(bands, stage, allowance.visits, fmin(start + left, deadline), error));
            spent[stage] += clock_seconds() - start;
            more = true;
        }
    }
    return RSBG_OK;
}

static rsbg_status train_curves(struct trainer *trainer, rsbg_type type, enum stage first,
                                double deadline, rsbg_error *error)
{
    struct bands bands[REGIME_COUNT] = {{trainer, type, .regime = REGIME_CACHE},
                                        {trainer, type, .regime = REGIME_MEMORY}};
    const rsbg_status status = run_passes(bands, first, deadline, error);
    bands_destroy(&bands[REGIME_CACHE]);
    bands_destroy(&bands[REGIME_MEMORY]);
    return status ? status : calibration_fit(trainer->calibration, trainer->syllabus->count, error);
}

rsbg_status train_course(struct trainer *trainer, unsigned types, rsbg_error *error)
{
    enum stage first = STAGE_MACHINE;
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        if (!(types & 1U << type))
            continue;
        const double deadline = part_of(trainer->deadline, 1.0 / __builtin_popcount(types >> type));
        TRY(train_curves(trainer, type, first, deadline, error));
        TRY(train_weights(trainer, type, deadline, error));
        first = STAGE_CACHE;
    }
    return trainer->gauge.patience > 0 ? gauge_record(&trainer->gauge, trainer->calibration, error)
                                       : RSBG_OK;
}
