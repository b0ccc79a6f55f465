#include "train/train.h"

#include "base/clock.h"
#include "base/error.h"
#include "model/grade.h"
#include "store/profile.h"
#include "train/stages.h"

static const double quick_seconds = 14.5, seconds_per_type = 80;

static void warn_if_outdone(const struct trainer *trainer, const rsbg_profile *profile)
{
    const struct calibration *earlier = profile_own(profile, &trainer->device->identity);
    for (rsbg_type type = RSBG_FLOAT; earlier && type <= RSBG_DOUBLE_COMPLEX; type++)
        if (precedence_by_grades(earlier, trainer->calibration).types[type] == ITS_OWN)
            progress_warn(trainer->options,
                          "an earlier training of %s has a better grade, and stays; the option "
                          "replace overrules that",
                          type_names[type]);
}

static rsbg_status conclude(const struct trainer *trainer, rsbg_profile *profile, rsbg_error *error)
{
    const struct calibration *calibration = trainer->calibration;
    if (!calibration->curve_count && !calibration->constant_count && !calibration->bandwidth_count)
        return RSBG_OK;
    TRY(trainer_note_noise(trainer, error));
    TRY(calibration_fit(trainer->calibration, trainer->syllabus->count, error));
    warn_if_outdone(trainer, profile);
    return profile_add(profile, calibration, error);
}

static double time_budget(const rsbg_options *options, unsigned types)
{
    if (options->time_limit > 0)
        return options->time_limit;
    return __builtin_popcount(types) * (options->quick ? quick_seconds : seconds_per_type);
}

rsbg_status train_device(rsbg_profile *profile, const struct device *device,
                         const rsbg_options *options, rsbg_error *error)
{
    TRY(fit_check_available(error));
    struct calibration calibration = {.identity = device->identity};
    const struct syllabus *syllabus = device->methods->syllabus;
    const unsigned types = options->types ? options->types : 1U << RSBG_DOUBLE;
    struct trainer trainer = {
        options,         device,
        syllabus,        &calibration,
        clock_seconds(), .gauge = gauge_create(NULL, syllabus->patience[options->quick])};
    trainer.deadline = trainer.start + time_budget(options, types);
    cache_open(&trainer.journal, options);
    rsbg_status status = train_course(&trainer, types, error);
    for (int64_t i = 0; i < calibration.curve_count; i++)
        calibration.curves[i].partial = status == RSBG_ERROR_CANCELLED;
    if (status == RSBG_OK || status == RSBG_ERROR_CANCELLED) {
        rsbg_status concluded = conclude(&trainer, profile, error);
        status = concluded == RSBG_OK ? status : concluded;
    }
    if (status == RSBG_OK)
        cache_forget_training(&trainer.journal, &device->identity, types);
    cache_close(&trainer.journal);
    calibration_destroy(&calibration);
    return status;
}
