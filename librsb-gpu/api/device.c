#include "base/error.h"
#include "base/record.h"
#include "plan/site.h"
#include "plan/trainer.h"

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
    TRY(site_open(&site, options->device, ON_THIS_MACHINE, NULL, options, error));
    rsbg_status status = train_device(profile, &site.device, site.planner, options, error);
    site_close(&site);
    return status;
}

static void describe_cpu(rsbg_record *map, const struct device *cpu)
{
    record_add_text(map, "name", cpu->name);
    record_add_boolean(map, "available", true);
    record_add_text(map, "model", cpu->identity.model);
    record_add_text(map, "software", cpu->identity.software);
    record_add_integer(map, "memory", cpu->memory);
    record_add_integer(map, "cores", cpu->machine.cores);
    record_add_integer(map, "threads", cpu->threads);
    record_add_integer(map, "l1", cpu->machine.l1);
    record_add_integer(map, "l2", cpu->machine.l2);
    record_add_integer(map, "llc", cpu->machine.llc);
}

rsbg_status rsbg_devices_describe(rsbg_record **out, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    struct device cpu;
    TRY(device_open_cpu(&cpu, NULL, options_or_defaults(NULL), error));
    rsbg_record *root = record_create(), *list = record_add_list(root, "devices");
    describe_cpu(record_add_map(list, NULL), &cpu);
    device_describe_gpus(list);
    return record_finish(out, root, error);
}
