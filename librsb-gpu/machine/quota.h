/* A container's quotas, which OpenMP and hwloc do not know of. */
#ifndef RSBG_MACHINE_QUOTA_H
#define RSBG_MACHINE_QUOTA_H

#include <stdint.h>

/* The whole CPUs that the control groups listed in the file `membership`, and their ancestors,
 * allow under the mount point `root`; at least 1, and INT32_MAX if they set no limit. */
int64_t quota_cpus(const char *membership, const char *root);

/* The same for memory; INT64_MAX if they set no limit. */
int64_t quota_bytes(const char *membership, const char *root);

#endif
