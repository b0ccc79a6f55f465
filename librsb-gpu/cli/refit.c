#include "models.h"
#include "progress.h"

static rsbg_status check_exists(const rsbg_profile *profile, rsbg_error *error)
{
    rsbg_record *record;
    rsbg_status status = rsbg_profile_describe(&record, profile, error);
    if (rsbg_record_text(record, "warning"))
        progress_warning(rsbg_record_text(record, "warning"));
    if (status == RSBG_OK && !rsbg_record_text(record, "path"))
        status = fail(error, RSBG_ERROR_IO, "there is no profile to refit; 'rsbg train' makes one");
    rsbg_record_free(record);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    const char *path = call_profile_path(call, call->argument_count ? call->arguments[0] : NULL);
    const char *output = call_flag(call, "output");
    rsbg_profile *profile;
    bool failed = rsbg_profile_load(&profile, path, error) || check_exists(profile, error) ||
                  rsbg_profile_refit(profile, error) ||
                  save_and_tell(profile, output ? output : path, call, error);
    rsbg_profile_free(profile);
    return failed ? error->status : RSBG_OK;
}

const struct command refit_command = {
    .name = "refit",
    .usage = "[FILE]",
    .summary = "Fit a profile's models again, from its samples",
    .most_arguments = 1,
    .shared_flags = "profile json",
    .flags = (const struct flag[]){{"output", "FILE", "Save there, and not in place", 'o'}, {0}},
    .run = run,
};
