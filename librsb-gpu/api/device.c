#include "api/devices.h"
#include "api/refit.h"
#include "base/error.h"
#include "base/record.h"
#include "train/train.h"

#include <string.h>

rsbg_status rsbg_profile_train(rsbg_profile *profile, const rsbg_options *options,
                               rsbg_error *error)
{
    REQUIRE(profile, error);
    options = options_or_defaults(options);
    if (strcmp(options->device, "auto") == 0)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "training measures one device at a time: name cpu or gpu, not auto");
    struct site site;
    TRY(site_open(&site, options->device, all_devices(false), NULL, options, error));
    rsbg_status status = train_device(profile, &site.device, options, error);
    device_close(&site.device);
    return profile_refresh(profile, status, error);
}

rsbg_status rsbg_devices_describe(rsbg_record **out, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    rsbg_record *root = record_create(), *list = record_add_list(root, "devices");
    rsbg_status status = cpu_device.describe(list, error);
    if (status == RSBG_OK)
        status = gpu_device.describe(list, error);
    if (status == RSBG_OK)
        return record_finish(out, root, error);
    record_destroy(root);
    return status;
}
