#include "models.h"

#include <limits.h>

static rsbg_status add_file(rsbg_profile *profile, const char *path, rsbg_error *error)
{
    rsbg_profile *other;
    rsbg_status status = rsbg_profile_load(&other, path, error);
    if (status == RSBG_OK)
        status = rsbg_profile_merge(profile, other, error);
    rsbg_profile_free(other);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    const char *output = call_flag(call, "output");
    if (!output)
        return fail(error, RSBG_ERROR_ARGUMENT, "name the merged profile with -o FILE");
    rsbg_profile *profile;
    rsbg_status status = rsbg_profile_create(&profile, error);
    for (int i = 0; i < call->argument_count && status == RSBG_OK; i++)
        status = add_file(profile, call->arguments[i], error);
    if (status == RSBG_OK)
        status = save_and_tell(profile, output, call, error);
    rsbg_profile_free(profile);
    return status;
}

const struct command merge_command = {
    .name = "merge",
    .usage = "FILE... -o FILE",
    .summary = "Join profiles",
    .details =
        "Where two have a model of the same thing on the same device, the one measured later "
        "stays. What the output file already holds takes part.",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .shared_flags = "json",
    .flags = (const struct flag[]){{"output", "FILE", "The profile to add them to", 'o'}, {0}},
    .run = run,
};
