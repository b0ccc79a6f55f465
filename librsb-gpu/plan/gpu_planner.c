/* Which variants a GPU offers for a matrix. */
#include "backend/gpu/build.h"
#include "base/error.h"
#include "matrix/fill.h"
#include "plan/trainer.h"

#include <stdio.h>

static const double usual_bandwidth = 1.5e12, usual_launch_seconds = 4e-6;

static struct candidate forecast(const struct problem *problem, struct gpu_variant variant,
                                 double fill)
{
    const struct pattern *pattern = &problem->matrix->pattern;
    const double size = (double)type_size(problem->matrix->type);
    const double stored = fill * (double)pattern_entries(pattern);
    const double index = (variant.family->vendor ? 4.0 : 2.0) / (variant.r * variant.c);
    struct candidate candidate = {.r = variant.r,
                                  .c = variant.c,
                                  .padded = gpu_variant_padded(variant),
                                  .repeatable = !variant.family->varies,
                                  .fill = fill,
                                  .bytes = stored * (size + index)};
    gpu_variant_name(candidate.name, variant);
    snprintf(candidate.family, NAME_SIZE, "%s", variant.family->name);
    snprintf(candidate.device, NAME_SIZE, "%s", problem->device->name);
    const double moved = candidate.bytes + size * ((double)pattern->rows + pattern->cols);
    candidate.traffic = (struct traffic){moved, moved, moved + stored * size, size * pattern->rows};
    candidate.seconds = usual_launch_seconds + moved / usual_bandwidth;
    candidate.low = candidate.seconds / 2;
    candidate.high = candidate.seconds * 2;
    return candidate;
}

static rsbg_status predict(const struct problem *problem, struct candidates *candidates,
                           rsbg_error *error)
{
    struct gpu_variant variants[MAX_GPU_VARIANTS];
    struct fill fill;
    fill_estimate(&fill, &problem->matrix->pattern, false, problem->device->threads);
    for (int i = 0, n = gpu_variants(variants, problem->device->identity.kind); i < n; i++) {
        const struct gpu_variant v = variants[i];
        const struct candidate candidate = forecast(problem, v, fill.ratio[v.r - 1][v.c - 1]);
        if (!v.family->triangle && !v.family->off_grid && !candidates_add(candidates, &candidate))
            return OUT_OF_MEMORY(error, "a ranking");
    }
    return RSBG_OK;
}

static rsbg_status build(const struct problem *problem, const struct candidate *candidate,
                         struct engine **out, rsbg_error *error)
{
    const struct device *device = problem->device;
    struct gpu_variant variant;
    if (!gpu_variant_find(&variant, device->identity.kind, candidate->name))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%s has no variant '%s'", device->name,
                    candidate->name);
    return gpu_engine_create(out, device, problem->matrix, variant, problem->options, error);
}

static rsbg_status train(struct trainer *trainer, rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_UNAVAILABLE, "the model of %s has nothing to train",
                trainer->device->name);
}

const struct planner gpu_planner = {predict, build, train};
