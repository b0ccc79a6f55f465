/* A site is a device together with the model that serves it. */
#ifndef RSBG_PLAN_SITE_H
#define RSBG_PLAN_SITE_H

#include "method/device.h"
#include "store/profile.h"

/* The kinds of device, where to look for a GPU, and how hard to look at the matrix. */
struct lookup {
    const struct device_methods *cpu, *gpu;
    bool on_this_machine, in_the_profile;
    bool frugal; /* as in a problem */
};

struct site {
    struct device device;
    const struct calibration *calibration; /* NULL: the built-in model */
    const char *profile_path;              /* NULL if the profile has no file */
    char mismatch[2 * DESCRIPTION_SIZE];   /* how the calibration's device differs from this one */
    bool hypothetical;                     /* known only from the profile */
};

bool names_cpu(const char *device);

/* `name` is a value of the option `device`, other than "auto". The site borrows from `profile`.
 * If a GPU is in none of the places of `lookup`, this fails with the machine's reason. */
rsbg_status site_open(struct site *site, const char *name, struct lookup lookup,
                      const rsbg_profile *profile, const rsbg_options *options, rsbg_error *error);

static inline bool site_is_gpu(const struct site *site)
{
    return !names_cpu(site->device.name);
}

/* Adds `device` and the like, and a map `model` on what predicts for values of `type`. */
void site_describe(const struct site *site, rsbg_type type, rsbg_record *map);

#endif
