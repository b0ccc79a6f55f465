#include "plan/site.h"

#include "base/error.h"
#include "base/record.h"
#include "model/grade.h"

#include <stdio.h>
#include <string.h>

bool names_cpu(const char *device)
{
    return !*device || strcmp(device, "cpu") == 0;
}

static const struct calibration *find_gpu(const rsbg_profile *profile, const char *name)
{
    struct identity any = {0};
    char mismatch[2 * DESCRIPTION_SIZE];
    memcpy(any.kind, name, strcspn(name, ":"));
    return profile_find(profile, &any, mismatch);
}

static void imagine_gpu(struct site *site, const char *name, const struct identity *identity,
                        const rsbg_options *options)
{
    const char *number = strchr(name, ':');
    site->device = (struct device){.identity = *identity, .threads = machine_threads(options)};
    snprintf(site->device.name, NAME_SIZE, "%.16s%.16s", identity->kind, number ? number : ":0");
    site->hypothetical = true;
}

static rsbg_status open_gpu(struct site *site, const char *name, struct lookup lookup,
                            const rsbg_profile *profile, const rsbg_options *options,
                            rsbg_error *error)
{
    rsbg_error cause = {RSBG_ERROR_UNAVAILABLE, "the profile knows no GPU"};
    if (lookup.on_this_machine &&
        device_open(&site->device, lookup.gpu, name, options, &cause) == RSBG_OK)
        return RSBG_OK;
    const struct calibration *known = lookup.in_the_profile ? find_gpu(profile, name) : NULL;
    if (!known || cause.status == RSBG_ERROR_MEMORY)
        return FAIL(error, cause.status, "%s", cause.message);
    imagine_gpu(site, name, &known->identity, options);
    site->device.methods = lookup.gpu;
    return RSBG_OK;
}

rsbg_status site_open(struct site *site, const char *name, struct lookup lookup,
                      const rsbg_profile *profile, const rsbg_options *options, rsbg_error *error)
{
    bool cpu = names_cpu(name);
    *site = (struct site){.profile_path = profile ? profile->path : NULL};
    TRY(cpu ? device_open(&site->device, lookup.cpu, name, options, error)
            : open_gpu(site, name, lookup, profile, options, error));
    site->calibration = profile_find(profile, &site->device.identity, site->mismatch);
    return RSBG_OK;
}

void site_describe(const struct site *site, rsbg_type type, rsbg_record *map)
{
    const struct identity *identity = &site->device.identity;
    record_add_text(map, "device", site->device.name);
    record_add_text(map, "device_model", identity->model);
    record_add_text(map, "software", identity->software);
    record_add_boolean(map, "hypothetical", site->hypothetical);

    rsbg_record *model = record_add_map(map, "model");
    record_add_text(model, "source", site->calibration ? "profile" : "built-in");
    if (site->profile_path)
        record_add_text(model, "profile", site->profile_path);
    if (site->calibration && site->mismatch[0])
        record_add_text(model, "mismatch", site->mismatch);
    if (site->calibration && !calibration_has_type(site->calibration, type))
        record_add_boolean(model, "untrained_type", true);
    const struct grade grade = grade_recall(site->calibration, type);
    if (grade.products > 0)
        record_add_real(model, "grade", grade.error);
    if (calibration_constant(site->calibration, "machine_busy", 0) != 0)
        record_add_boolean(model, "trained_while_busy", true);
}
