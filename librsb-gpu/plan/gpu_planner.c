/* Which variants a GPU offers for a matrix. */
#include "backend/gpu/build.h"
#include "base/error.h"
#include "plan/gpu.h"

#include <stdlib.h>
#include <string.h>

/* Without our kernels, nothing can pad the vectors to whole blocks. */
static bool is_possible(struct gpu_variant v, const rsbg_matrix *matrix,
                        const struct gpu_study *study)
{
    if (v.family->triangle && matrix->symmetry == SYMMETRY_GENERAL)
        return false;
    return study->gpu->own_kernels ||
           (v.family->vendor && study->pattern->rows % v.r == 0 && study->pattern->cols % v.c == 0);
}

/* ELL pads every row to the longest, which on most matrices is past all reason, and past 32 bits.
 */
static bool is_absurd(const struct gpu_forecast *forecast, const struct problem *problem)
{
    const struct candidate *candidate = &forecast->candidate;
    const double stored = candidate->fill * (double)pattern_entries(&problem->matrix->pattern);
    return forecast->variant.family->vendor &&
           strcmp(candidate->name, problem->options->variant) != 0 &&
           (stored > INT32_MAX || (candidate->fill > MAX_BLOCK * MAX_BLOCK && stored > 1 << 20));
}

static rsbg_status forecast_pattern(struct gpu_forecasts *forecasts, const struct problem *problem,
                                    const struct pattern *pattern, rsbg_error *error)
{
    const struct device *device = problem->device;
    const struct gpu_properties gpu =
        device->gpu ? device->gpu->properties : gpu_recall_properties(problem->calibration);
    struct gpu_study study = {pattern, problem->matrix->type, .gpu = &gpu};
    struct gpu_forecaster forecaster = {problem->calibration, problem->options, device,
                                        .study = &study};
    struct gpu_variant variants[MAX_GPU_VARIANTS];
    TRY(gpu_study_run(&study, device->threads, error));
    for (int n = 0, count = gpu_variants(variants, device->identity.kind); n < count; n++) {
        if (!is_possible(variants[n], problem->matrix, &study))
            continue;
        struct gpu_forecast *next = &forecasts->items[forecasts->count];
        *next = gpu_forecast(&forecaster, variants[n],
                             1 + gpu_keeps_both(problem->matrix, variants[n], problem->options));
        forecasts->count += !is_absurd(next, problem);
    }
    return RSBG_OK;
}

rsbg_status gpu_forecast_all(struct gpu_forecasts **out, const struct problem *problem,
                             rsbg_error *error)
{
    const struct pattern *pattern = &problem->matrix->pattern;
    if (!(*out = allocate(1, sizeof **out)))
        return OUT_OF_MEMORY(error, "a ranking");
    (*out)->count = 0;
    if (!gpu_stores_transpose(problem->matrix, problem->options))
        return forecast_pattern(*out, problem, pattern, error);
    struct pattern transpose;
    TRY(pattern_transpose(&transpose, NULL, pattern, problem->device->threads, error));
    rsbg_status status = forecast_pattern(*out, problem, &transpose, error);
    pattern_destroy(&transpose);
    return status;
}

static rsbg_status predict(const struct problem *problem, struct candidates *candidates,
                           rsbg_error *error)
{
    struct gpu_forecasts *forecasts;
    rsbg_status status = gpu_forecast_all(&forecasts, problem, error);
    for (int n = 0; status == RSBG_OK && n < forecasts->count; n++)
        if (!candidates_add(candidates, &forecasts->items[n].candidate))
            status = OUT_OF_MEMORY(error, "a ranking");
    free(forecasts);
    return status;
}

static rsbg_status build(const struct problem *problem, const struct candidate *candidate,
                         struct engine **out, rsbg_error *error)
{
    const struct device *device = problem->device;
    struct gpu_variant variant;
    if (!gpu_variant_find(&variant, device->identity.kind, candidate->name) ||
        (variant.family->triangle && problem->matrix->symmetry == SYMMETRY_GENERAL))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%s has no variant '%s' for this matrix",
                    device->name, candidate->name);
    return gpu_engine_create(out, device, problem->matrix, variant, problem->options, error);
}

const struct planner gpu_planner = {predict, build, gpu_train};
