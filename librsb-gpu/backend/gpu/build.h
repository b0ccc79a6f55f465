/* Engines on a GPU. */
#ifndef RSBG_BACKEND_GPU_BUILD_H
#define RSBG_BACKEND_GPU_BUILD_H

#include "backend/engine.h"
#include "backend/gpu/gpu.h"
#include "backend/gpu/variant.h"

/* Obeys the options op, vectors, updates and repeatable. */
rsbg_status gpu_engine_create(struct engine **out, const struct device *device,
                              const rsbg_matrix *matrix, struct gpu_variant variant,
                              const rsbg_options *options, rsbg_error *error);

/* Whether an engine keeps the matrix and its transpose, and not just the one that is asked for. */
static inline bool gpu_keeps_both(const rsbg_matrix *matrix, struct gpu_variant variant,
                                  const rsbg_options *options)
{
    return matrix->symmetry == SYMMETRY_GENERAL &&
           (options->repeatable || (variant.family->vendor && !variant.family->transposes));
}

/* Whether the one that is asked for is the transpose. */
static inline bool gpu_stores_transpose(const rsbg_matrix *matrix, const rsbg_options *options)
{
    return matrix->symmetry == SYMMETRY_GENERAL && options->op != RSBG_NO_TRANS;
}

#endif
