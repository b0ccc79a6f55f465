/* Fitting a profile's curves again, each with its own device's count of cycles and bytes. */
#ifndef RSBG_API_REFIT_H
#define RSBG_API_REFIT_H

#include "store/profile.h"

rsbg_status profile_refit(rsbg_profile *profile, rsbg_error *error);

/* After any change, which ended with `status`: gives the profile the refitted copy that it needs,
 * if any. Without GSL the curves serve as they are. */
rsbg_status profile_refresh(rsbg_profile *profile, rsbg_status status, rsbg_error *error);

#endif
