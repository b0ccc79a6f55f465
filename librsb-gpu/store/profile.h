/* A profile in memory: a calibration for each device that it has been trained on. */
#ifndef RSBG_STORE_PROFILE_H
#define RSBG_STORE_PROFILE_H

#include "model/calibration.h"

#include <stddef.h>

enum { PROFILE_FORMAT_VERSION = 1 };

struct rsbg_profile {
    char *path; /* where it was loaded from or saved to; NULL if neither */
    int format_version;
    int64_t revision; /* how often its file has been written */
    struct calibration *calibrations;
    int64_t count, capacity;
    /* What predictions go by, if some curves were fitted alone by release 1.0: a copy with them
     * fitted together. Never saved. */
    struct rsbg_profile *refitted;
    /* A sentence, if the user named a file that is not there; never saved. */
    char absence[sizeof(rsbg_error)];
};

/* An empty profile, or NULL. */
rsbg_profile *profile_create(void);
void profile_destroy(rsbg_profile *profile);

/* Why the profile is empty, if its user cannot have meant that; else NULL. */
static inline const char *profile_warning(const rsbg_profile *profile)
{
    return profile->absence[0] && !profile->count ? profile->absence : NULL;
}

/* The calibration of the same kind of device that comes closest to `identity`; NULL if there is
 * none, or no profile. `mismatch` says in a sentence how it differs, and is empty if it does not,
 * or only has more threads.
 * An identity with an empty model stands for any device of its kind, and the kind "gpu" for either
 * vendor's. */
const struct calibration *profile_find(const rsbg_profile *profile, const struct identity *identity,
                                       char mismatch[2 * DESCRIPTION_SIZE]);

/* The calibration of this very identity, or NULL. */
struct calibration *profile_own(const rsbg_profile *profile, const struct identity *identity);

/* That sentence, for any two identities. */
void identity_mismatch(char mismatch[2 * DESCRIPTION_SIZE], const struct identity *trained,
                       const struct identity *wanted);

/* Copies `calibration` in. Where the profile has the same curve or constant, the later stays,
 * unless its training has the worse grade. */
rsbg_status profile_add(rsbg_profile *profile, const struct calibration *calibration,
                        rsbg_error *error);
rsbg_status profile_merge(rsbg_profile *profile, const rsbg_profile *other, rsbg_error *error);

/* ---- store/profile_record.c ---- */

/* As the file has it: each device with its models. */
void profile_describe_nested(rsbg_record *map, const rsbg_profile *profile);
/* As users get it: all models in one list, and a `mismatch` on CPUs that are not like `cpu`. */
void profile_describe(rsbg_record *map, const rsbg_profile *profile, const struct identity *cpu);

/* ---- store/profile_decode.c ---- */

/* Adds a file's MessagePack to `profile`. Messages leave naming the file to the caller. */
rsbg_status profile_decode(rsbg_profile *profile, const void *bytes, size_t size,
                           rsbg_error *error);

/* ---- store/profile_file.c ---- */

/* The same for the whole content of a file. */
rsbg_status profile_parse(rsbg_profile *profile, const void *bytes, size_t size, rsbg_error *error);

rsbg_status profile_load(rsbg_profile **out, const char *path, rsbg_error *error);
/* Afterwards the profile is what the file holds, and what `complete` has made of that before it was
 * written. After a failure, both are as they were. */
rsbg_status profile_save(rsbg_profile *profile, const char *path,
                         rsbg_status (*complete)(rsbg_profile *, rsbg_error *), rsbg_error *error);

#endif
