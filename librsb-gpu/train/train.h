/* Training a device, from its syllabus to a profile. */
#ifndef RSBG_TRAIN_TRAIN_H
#define RSBG_TRAIN_TRAIN_H

#include "method/device.h"

/* Measures and fits, and adds the result to `profile`, also if cancelled. */
rsbg_status train_device(rsbg_profile *profile, const struct device *device,
                         const rsbg_options *options, rsbg_error *error);

#endif
