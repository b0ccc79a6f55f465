#include "print.h"

#include <stdio.h>

static void print_device(const rsbg_record *device)
{
    printf("%-8s", rsbg_record_text(device, "name"));
    if (rsbg_record_number(device, "available") != 1) {
        printf("unavailable: %s\n", rsbg_record_text(device, "reason"));
        return;
    }
    printf("%s, with %s of memory\n        %s\n", rsbg_record_text(device, "model"),
           in_units(rsbg_record_number(device, "memory"), "B").text,
           rsbg_record_text(device, "software"));
    if (!rsbg_record_get(device, "llc"))
        return;
    printf("        cores: %.0f; threads by default: %.0f\n", rsbg_record_number(device, "cores"),
           rsbg_record_number(device, "threads"));
    printf("        caches: %.0f KiB and %.0f KiB for each core, then %.0f MiB in all\n",
           rsbg_record_number(device, "l1") / 0x1p10, rsbg_record_number(device, "l2") / 0x1p10,
           rsbg_record_number(device, "llc") / 0x1p20);
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    rsbg_record *description;
    rsbg_status status = rsbg_devices_describe(&description, error);
    const rsbg_record *devices = rsbg_record_get(description, "devices");
    if (status == RSBG_OK && !prints_text(call))
        status = print_record(call, description, "devices", error);
    for (int64_t i = 0; prints_text(call) && i < rsbg_record_count(devices); i++)
        print_device(rsbg_record_at(devices, i));
    rsbg_record_free(description);
    return status;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "List the CPU and the GPUs, or why there are none",
    .shared_flags = "json csv",
    .run = run,
};
