#include "model/weights.h"

#include "base/error.h"
#include "base/scalar.h"

#include <math.h>
#include <stdio.h>

static const char *joined(char name[NAME_SIZE], const char *kind, const char *what)
{
    snprintf(name, NAME_SIZE, "%.30s.%s", kind, what);
    return name;
}

/* A profile is a file, so its numbers may be anything. */
static double known(const struct calibration *calibration, const char *kind, const char *what,
                    double otherwise)
{
    char name[NAME_SIZE];
    const double value = calibration_constant(calibration, joined(name, kind, what), otherwise);
    return value >= 0 && is_moderate(1 + value) ? value : otherwise;
}

void weights_recall(struct weights *weights, const struct calibration *calibration)
{
    const struct formula *formula = weights->formula;
    for (int term = 0; term < formula->count; term++)
        weights->of[term] =
            known(calibration, weights->kind, formula->terms[term].name, weights->of[term]);
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        weights->spreads[regime] = known(calibration, weights->kind, formula->spread_names[regime],
                                         formula->untrained_spread);
}

rsbg_status weights_note(const struct weights *weights, struct calibration *calibration,
                         rsbg_error *error)
{
    const struct formula *formula = weights->formula;
    char name[NAME_SIZE];
    for (int term = 0; term < formula->count; term++)
        TRY(calibration_set_constant(calibration,
                                     joined(name, weights->kind, formula->terms[term].name),
                                     weights->of[term], error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        TRY(calibration_set_constant(calibration,
                                     joined(name, weights->kind, formula->spread_names[regime]),
                                     weights->spreads[regime], error));
    return RSBG_OK;
}

double estimate_seconds(const struct estimate *estimate, const double *weights)
{
    double seconds = estimate->known;
    for (int term = 0; term < estimate->weights.formula->count; term++)
        seconds += weights[term] * estimate->terms[term];
    return seconds;
}

double estimate_spread(const struct estimate *estimate)
{
    const double *spreads = estimate->weights.spreads, share = estimate->memory_share;
    return (1 - share) * spreads[REGIME_CACHE] + share * spreads[REGIME_MEMORY];
}

struct interval interval_around(double seconds, double spread,
                                const struct calibration *calibration)
{
    const double others = calibration_constant(calibration, "noise_slowdown", 0);
    return (struct interval){seconds / exp(SPREADS_IN_INTERVAL * spread),
                             seconds * exp(SPREADS_IN_INTERVAL * hypot(spread, others))};
}

/* The factors of release 1.0, named "build", are of other encoders. */
static const char build_name[] = "memory.setup";

double build_factor(const struct calibration *calibration, rsbg_type type)
{
    const double factor =
        known(calibration, type_names[calibration_nearest_type(calibration, type)], build_name, 1);
    return fmin(fmax(factor, 1e-4), 1e4);
}

rsbg_status build_factor_note(double factor, struct calibration *calibration, rsbg_type type,
                              rsbg_error *error)
{
    char name[NAME_SIZE];
    return calibration_set_constant(calibration, joined(name, type_names[type], build_name), factor,
                                    error);
}
