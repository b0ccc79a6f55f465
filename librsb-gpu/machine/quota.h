/* A container's CPU quota, which OpenMP does not know of. */
#ifndef RSBG_MACHINE_QUOTA_H
#define RSBG_MACHINE_QUOTA_H

#include <stdint.h>

/* The whole CPUs that the control groups listed in the file `membership`, and their ancestors,
 * allow under the mount point `root`; at least 1, and INT32_MAX if they set no limit. */
int64_t quota_cpus(const char *membership, const char *root);

#endif
