#include "store/profile.h"

#include "api/devices.h"
#include "api/refit.h"
#include "base/error.h"
#include "base/file.h"
#include "base/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *nonempty_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

/* Named after the hardware, since the nodes of a cluster share a home. Empty if there is no home.
 */
static rsbg_status default_path(char path[PATH_MAX], rsbg_error *error)
{
    const char *chosen = nonempty_variable("RSBG_PROFILE");
    const char *cache = nonempty_variable("XDG_CACHE_HOME"), *home = nonempty_variable("HOME");
    int length = snprintf(path, PATH_MAX, "%s", chosen ? chosen : "");
    if (!chosen && (cache || home)) {
        struct machine machine;
        TRY(machine_detect(&machine, error));
        length =
            snprintf(path, PATH_MAX, "%s%s/rsb-gpu/%016" PRIx64 ".profile", cache ? cache : home,
                     cache ? "" : "/.cache", machine_fingerprint(&machine));
    }
    if (length >= PATH_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT, "the path of the default profile is too long");
    return RSBG_OK;
}

rsbg_status rsbg_profile_create(rsbg_profile **out, rsbg_error *error)
{
    REQUIRE(out, error);
    if (!(*out = profile_create()))
        return OUT_OF_MEMORY(error, "a profile");
    return RSBG_OK;
}

/* No failure, since a program may be about to train the profile and save it there. */
static rsbg_status create_in_place_of(rsbg_profile **out, const char *path, rsbg_error *error)
{
    TRY(rsbg_profile_create(out, error));
    if (nonempty_variable("RSBG_PROFILE"))
        snprintf((*out)->absence, sizeof(*out)->absence,
                 "RSBG_PROFILE names %.400s, which does not exist; the built-in model serves",
                 path);
    return RSBG_OK;
}

rsbg_status rsbg_profile_load(rsbg_profile **out, const char *path, rsbg_error *error)
{
    REQUIRE(out, error);
    char found[PATH_MAX];
    *out = NULL;
    if (!path)
        TRY(default_path(found, error));
    if (!path && access(found, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return create_in_place_of(out, found, error);
    TRY(profile_load(out, path ? path : found, error));
    const rsbg_status status = profile_refresh(*out, RSBG_OK, error);
    if (status != RSBG_OK) {
        profile_destroy(*out);
        *out = NULL;
    }
    return status;
}

static rsbg_status refresh(rsbg_profile *profile, rsbg_error *error)
{
    return profile_refresh(profile, RSBG_OK, error);
}

rsbg_status rsbg_profile_save(rsbg_profile *profile, const char *path, rsbg_error *error)
{
    REQUIRE(profile, error);
    if (path && !path[0])
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the profile's path is empty");
    if (path)
        return profile_save(profile, path, refresh, error);
    char found[PATH_MAX];
    TRY(default_path(found, error));
    if (!found[0])
        return FAIL(error, RSBG_ERROR_IO,
                    "there is no default profile: set RSBG_PROFILE, XDG_CACHE_HOME or HOME");
    TRY(file_create_folders(found, error));
    return profile_save(profile, found, refresh, error);
}

rsbg_status rsbg_profile_refit(rsbg_profile *profile, rsbg_error *error)
{
    REQUIRE(profile, error);
    return profile_refresh(profile, profile_refit(profile, error), error);
}

rsbg_status rsbg_profile_merge(rsbg_profile *profile, const rsbg_profile *other, rsbg_error *error)
{
    REQUIRE(profile, error);
    return other ? profile_refresh(profile, profile_merge(profile, other, error), error) : RSBG_OK;
}

rsbg_status rsbg_profile_describe(rsbg_record **out, const rsbg_profile *profile, rsbg_error *error)
{
    static const rsbg_profile built_in = {.format_version = PROFILE_FORMAT_VERSION};
    REQUIRE(out, error);
    *out = NULL;
    struct device cpu;
    TRY(device_open(&cpu, &cpu_device, "cpu", options_or_defaults(NULL), error));
    rsbg_record *root = record_create();
    profile_describe(root, profile ? profile : &built_in, &cpu.identity);
    return record_finish(out, root, error);
}

void rsbg_profile_free(rsbg_profile *profile)
{
    profile_destroy(profile);
}
