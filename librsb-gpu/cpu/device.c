#include "cpu/device.h"

#include "base/error.h"
#include "base/record.h"
#include "cpu/engine.h"
#include "cpu/model/forecast.h"
#include "cpu/model/offers.h"
#include "cpu/syllabus.h"

#include <stdio.h>

static rsbg_status open_cpu(struct device *device, __attribute__((unused)) const char *name,
                            const rsbg_options *options, rsbg_error *error)
{
    *device = (struct device){device->methods, "cpu", .threads = machine_threads(options),
                              .ranks = machine_ranks(options)};
    TRY(machine_isa(&device->isa, options, error));
    TRY(machine_detect(&device->machine, error));
    device->memory = device->machine.memory;
    struct identity *identity = &device->identity;
    *identity = (struct identity){.kind = "cpu",
                                  .fingerprint = machine_fingerprint(&device->machine),
                                  .threads = device->threads,
                                  .kernel_version = KERNEL_VERSION};
    snprintf(identity->model, sizeof identity->model, "%s", device->machine.model);
    snprintf(identity->software, sizeof identity->software, "%s", isa_names[device->isa]);
    return RSBG_OK;
}

static rsbg_status describe(rsbg_record *list, rsbg_error *error)
{
    struct device cpu = {0};
    TRY(open_cpu(&cpu, "cpu", options_or_defaults(NULL), error));
    rsbg_record *map = record_add_map(list, NULL);
    record_add_text(map, "name", cpu.name);
    record_add_boolean(map, "available", true);
    record_add_text(map, "model", cpu.identity.model);
    record_add_text(map, "software", cpu.identity.software);
    record_add_integer(map, "memory", cpu.memory);
    record_add_integer(map, "cores", cpu.machine.cores);
    record_add_integer(map, "threads", cpu.threads);
    record_add_integer(map, "l1", cpu.machine.l1);
    record_add_integer(map, "l2", cpu.machine.l2);
    record_add_integer(map, "llc", cpu.machine.llc);
    return RSBG_OK;
}

const struct device_methods cpu_device = {.open = open_cpu,
                                          .describe = describe,
                                          .encodings = cpu_encodings,
                                          .weighed = TRANSFORM_REORDER | TRANSFORM_MIRROR |
                                                     TRANSFORM_TRANSPOSE | TRANSFORM_PACK,
                                          .reads_pending = true,
                                          .appraise = cpu_appraise,
                                          .forecast = cpu_forecast,
                                          .build = cpu_build,
                                          .syllabus = &cpu_syllabus};
