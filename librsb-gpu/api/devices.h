/* The list of devices: the one place that names them. */
#ifndef RSBG_API_DEVICES_H
#define RSBG_API_DEVICES_H

#include "cpu/device.h"
#include "gpu/device.h"
#include "plan/site.h"

/* With `imagined`, a GPU that only the profile knows will do. */
static inline struct lookup all_devices(bool imagined)
{
    return (struct lookup){&cpu_device, &gpu_device, .on_this_machine = true,
                           .in_the_profile = imagined};
}

#endif
