/* A profile in memory: a calibration for each device that it has been trained on. */
#ifndef RSBG_STORE_PROFILE_H
#define RSBG_STORE_PROFILE_H

#include "model/calibration.h"

struct rsbg_profile {
    char *path; /* where it was loaded from or saved to; NULL if neither */
    int format_version;
    int64_t revision; /* how often its file has been written */
    struct calibration *calibrations;
    int64_t count, capacity;
};

/* The calibration of the same kind of device that comes closest to `identity`; NULL if there is
 * none, or no profile. `mismatch` says in a sentence how it differs, and is empty if it does not.
 * An identity with an empty model stands for any device of its kind. */
const struct calibration *profile_find(const rsbg_profile *profile, const struct identity *identity,
                                       char mismatch[2 * DESCRIPTION_SIZE]);

/* Copies `calibration` in. Where the profile has the same curve or constant, the later stays. */
rsbg_status profile_add(rsbg_profile *profile, const struct calibration *calibration,
                        rsbg_error *error);

#endif
