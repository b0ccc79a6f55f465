/* A profile in a few lines. */
#ifndef RSBG_CLI_DIGEST_H
#define RSBG_CLI_DIGEST_H

#include "models.h"

/* Of one of a device's `grades`. */
struct line grade_in_words(const json_t *grade);

/* For a device of an inspected profile: its bandwidths, fits and unrollings. */
void print_digest(const json_t *profile, size_t device);

#endif
