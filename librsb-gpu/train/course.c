#include "train/stages.h"

#include "base/clock.h"
#include "base/error.h"

/* The moment when `share` of the time left until `deadline` has passed. */
static double part_of(double deadline, double share)
{
    double now = clock_seconds();
    return now + share * (deadline - now);
}

static rsbg_status train_type(struct trainer *trainer, rsbg_type type, double deadline,
                              rsbg_error *error)
{
    const struct syllabus *syllabus = trainer->syllabus;
    const bool quick = trainer->options->quick;
    TRY(train_bands(trainer, type, REGIME_CACHE,
                    part_of(deadline, syllabus->shares[STAGE_CACHE][quick]), error));
    TRY(train_solves(trainer, type, part_of(deadline, syllabus->shares[STAGE_SOLVES][quick]),
                     error));
    TRY(train_bands(trainer, type, REGIME_MEMORY,
                    part_of(deadline, syllabus->shares[STAGE_MEMORY][quick]), error));
    TRY(calibration_fit(trainer->calibration, error));
    if (syllabus->digest)
        TRY(syllabus->digest(trainer->calibration, trainer->device, type, error));
    return train_weights(trainer, type, deadline, error);
}

rsbg_status train_course(struct trainer *trainer, unsigned types, rsbg_error *error)
{
    TRY(train_machine(trainer, part_of(trainer->deadline, 0.25), error));
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        if (types & 1U << type)
            TRY(train_type(trainer, type,
                           part_of(trainer->deadline, 1.0 / __builtin_popcount(types >> type)),
                           error));
    return trainer->gauge.patience > 0 ? gauge_record(&trainer->gauge, trainer->calibration, error)
                                       : RSBG_OK;
}
