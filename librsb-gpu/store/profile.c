#include "store/profile.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/grade.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How two identities of a kind can differ; a higher bit matters more to a prediction. */
enum { OTHER_THREADS = 1, OTHER_SOFTWARE = 2, OTHER_KERNELS = 4, OTHER_HARDWARE = 8 };

rsbg_profile *profile_create(void)
{
    rsbg_profile *profile = allocate_zeroed(1, sizeof *profile);
    if (profile)
        profile->format_version = PROFILE_FORMAT_VERSION;
    return profile;
}

void profile_destroy(rsbg_profile *profile)
{
    if (!profile)
        return;
    for (int64_t i = 0; i < profile->count; i++)
        calibration_destroy(&profile->calibrations[i]);
    profile_destroy(profile->refitted);
    free(profile->calibrations);
    free(profile->path);
    free(profile);
}

static int differences(const struct identity *a, const struct identity *b)
{
    bool same_hardware = a->fingerprint == b->fingerprint && strcmp(a->model, b->model) == 0;
    return (same_hardware ? 0 : OTHER_HARDWARE) |
           (a->kernel_version == b->kernel_version ? 0 : OTHER_KERNELS) |
           (strcmp(a->software, b->software) == 0 ? 0 : OTHER_SOFTWARE) |
           (a->threads == b->threads ? 0 : OTHER_THREADS);
}

static bool is_of_kind(const struct identity *identity, const char *kind)
{
    if (strcmp(kind, "gpu") == 0)
        return strcmp(identity->kind, "cpu") != 0;
    return strcmp(identity->kind, kind) == 0;
}

static bool is_closer(const struct calibration *a, const struct calibration *b,
                      const struct identity *wanted)
{
    int order = differences(&a->identity, wanted) - differences(&b->identity, wanted);
    if (order == 0)
        order = (a->identity.threads < wanted->threads) - (b->identity.threads < wanted->threads);
    if (order == 0)
        order =
            abs(a->identity.threads - wanted->threads) - abs(b->identity.threads - wanted->threads);
    return order ? order < 0 : a->measured_at > b->measured_at;
}

void identity_mismatch(char mismatch[2 * DESCRIPTION_SIZE], const struct identity *trained,
                       const struct identity *wanted)
{
    const size_t size = 2 * (size_t)DESCRIPTION_SIZE;
    int found = differences(trained, wanted);
    if (!wanted->model[0])
        snprintf(mismatch, size, "the profile was trained on a device that is not in use here (%s)",
                 trained->model);
    else if (found & OTHER_HARDWARE)
        snprintf(mismatch, size, "the profile was trained on another machine (%s)", trained->model);
    else if (found & OTHER_KERNELS)
        snprintf(mismatch, size, "the profile was trained with %s kernels (version %d, not %d)",
                 trained->kernel_version < wanted->kernel_version ? "older" : "newer",
                 trained->kernel_version, wanted->kernel_version);
    else if (found & OTHER_SOFTWARE)
        snprintf(mismatch, size, "the profile was trained with %.100s, not %.100s",
                 trained->software, wanted->software);
    else if (trained->threads < wanted->threads)
        snprintf(mismatch, size, "the profile was trained with a thread count of %d, not %d",
                 trained->threads, wanted->threads);
    else
        mismatch[0] = '\0';
}

const struct calibration *profile_find(const rsbg_profile *profile, const struct identity *identity,
                                       char mismatch[2 * DESCRIPTION_SIZE])
{
    const struct calibration *best = NULL;
    profile = profile && profile->refitted ? profile->refitted : profile;
    for (int64_t i = 0; profile && i < profile->count; i++) {
        const struct calibration *calibration = &profile->calibrations[i];
        if (is_of_kind(&calibration->identity, identity->kind) &&
            (!best || is_closer(calibration, best, identity)))
            best = calibration;
    }
    mismatch[0] = '\0';
    if (best)
        identity_mismatch(mismatch, &best->identity, identity);
    return best;
}

struct calibration *profile_own(const rsbg_profile *profile, const struct identity *identity)
{
    for (int64_t i = 0; i < profile->count; i++) {
        struct calibration *own = &profile->calibrations[i];
        if (strcmp(own->identity.kind, identity->kind) == 0 &&
            !differences(&own->identity, identity))
            return own;
    }
    return NULL;
}

rsbg_status profile_add(rsbg_profile *profile, const struct calibration *calibration,
                        rsbg_error *error)
{
    const struct identity *identity = &calibration->identity;
    struct calibration *old = profile_own(profile, identity);
    if (old)
        return calibration_merge(old, calibration, precedence_by_grades(old, calibration), error);
    if (!reserve(&profile->calibrations, &profile->capacity, profile->count + 1,
                 sizeof *calibration))
        return OUT_OF_MEMORY(error, "a profile");
    struct calibration *added = &profile->calibrations[profile->count];
    *added = (struct calibration){.identity = *identity};
    rsbg_status status =
        calibration_merge(added, calibration, (struct precedence){.machine = THE_LATER}, error);
    if (status == RSBG_OK)
        profile->count++;
    else
        calibration_destroy(added);
    return status;
}

rsbg_status profile_merge(rsbg_profile *profile, const rsbg_profile *other, rsbg_error *error)
{
    for (int64_t i = 0; other != profile && i < other->count; i++)
        TRY(profile_add(profile, &other->calibrations[i], error));
    return RSBG_OK;
}
