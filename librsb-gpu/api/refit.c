#include "api/refit.h"

#include "api/devices.h"
#include "method/syllabus.h"

static counted_rate *count_for(const struct calibration *calibration)
{
    return (names_cpu(calibration->identity.kind) ? &cpu_device : &gpu_device)->syllabus->count;
}

rsbg_status profile_refit(rsbg_profile *profile, rsbg_error *error)
{
    TRY(fit_check_available(error));
    for (int64_t i = 0; i < profile->count; i++)
        TRY(calibration_fit(&profile->calibrations[i], count_for(&profile->calibrations[i]),
                            error));
    return RSBG_OK;
}

static rsbg_status add_refitted_copy(rsbg_profile *profile, rsbg_error *error)
{
    rsbg_profile *copy = profile_create();
    rsbg_status status =
        copy ? profile_merge(copy, profile, error) : OUT_OF_MEMORY(error, "a profile");
    for (int64_t i = 0; status == RSBG_OK && i < copy->count; i++)
        if (!calibration_is_pooled(&copy->calibrations[i]))
            status =
                calibration_fit(&copy->calibrations[i], count_for(&copy->calibrations[i]), error);
    if (status == RSBG_OK)
        profile->refitted = copy;
    else
        profile_destroy(copy);
    return status;
}

rsbg_status profile_refresh(rsbg_profile *profile, rsbg_status status, rsbg_error *error)
{
    bool outdated = false;
    for (int64_t i = 0; i < profile->count; i++)
        outdated |= !calibration_is_pooled(&profile->calibrations[i]);
    profile_destroy(profile->refitted);
    profile->refitted = NULL;
    if (status != RSBG_OK || !outdated || fit_check_available(NULL) != RSBG_OK)
        return status;
    return add_refitted_copy(profile, error);
}
