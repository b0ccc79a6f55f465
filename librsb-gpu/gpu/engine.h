/* Engines on a GPU. */
#ifndef RSBG_GPU_ENGINE_H
#define RSBG_GPU_ENGINE_H

#include "gpu/encodings.h"
#include "method/device.h"

/* The method `build`. Obeys the options op, vectors, updates and repeatable. */
rsbg_status gpu_build(struct engine **out, const struct problem *problem, struct variant variant,
                      double fill, rsbg_error *error);

static inline rsbg_status gpu_check_size(const rsbg_matrix *matrix, rsbg_error *error)
{
    return pattern_entries(&matrix->pattern) < NO_ORIGIN
               ? RSBG_OK
               : FAIL(error, RSBG_ERROR_LIMIT, "a matrix on a GPU must have fewer than %u entries",
                      NO_ORIGIN);
}

/* Whether an engine keeps the matrix and its transpose, and not just the one that is asked for. */
static inline bool gpu_keeps_both(const struct problem *problem, struct gpu_variant variant)
{
    return problem_view(problem).symmetry == SYMMETRY_GENERAL &&
           (problem->options->repeatable || (is_vendors(variant) && !variant.family->transposes));
}

#endif
