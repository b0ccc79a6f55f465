#include "model/gpu_weights.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WEIGHTS = REGIME_COUNT * GPU_TERM_COUNT };

/* Least squares in relative errors, for multiples of the default weights. A last row for each pulls
 * it gently towards 1, and settles those that no observation speaks of. */
struct system {
    const struct gpu_observation *observations;
    int count;
    double (*matrix)[WEIGHTS], *target;
    double multiples[WEIGHTS];
};

static double share_in(const struct gpu_forecast *forecast, enum regime regime)
{
    return regime == REGIME_MEMORY ? forecast->memory_share : 1 - forecast->memory_share;
}

static rsbg_status solve(struct system *system, rsbg_error *error)
{
    const double pull = 0.08;
    memset(system->matrix, 0, (size_t)(system->count + WEIGHTS) * sizeof *system->matrix);
    for (unsigned k = 0; k < WEIGHTS; k++) {
        const enum regime regime = k / GPU_TERM_COUNT;
        const enum gpu_term term = k % GPU_TERM_COUNT;
        for (int n = 0; n < system->count; n++) {
            const struct gpu_forecast *forecast = &system->observations[n].forecast;
            const double seconds = system->observations[n].seconds;
            system->matrix[n][k] = share_in(forecast, regime) *
                                   gpu_default_weight(forecast, regime, term) *
                                   forecast->terms[term] / seconds;
            system->target[n] = 1 - forecast->launch_seconds / seconds;
        }
        const int row = system->count + (int)k;
        system->matrix[row][k] = system->target[row] = term == GPU_TERM_CURVE ? 0.5 : pull;
    }
    return fit_nonnegative(system->multiples, system->matrix[0], system->target,
                           system->count + WEIGHTS, WEIGHTS, error);
}

/* Of the logarithm of predicted over measured time. Matrices that the fit has not seen stray
 * further. */
static double spread_in(const struct system *system, enum regime regime)
{
    const double untrained = 0.4, unseen = 0.05;
    double count = 0.3, squares = count * untrained * untrained;
    for (int n = 0; n < system->count; n++) {
        const double share = share_in(&system->observations[n].forecast, regime);
        double ratio = 1 - system->target[n];
        for (int k = 0; k < WEIGHTS; k++)
            ratio += system->matrix[n][k] * system->multiples[k];
        squares += share * pow(log(fmax(ratio, 0.1)), 2);
        count += share;
    }
    return hypot(sqrt(squares / count), unseen);
}

static rsbg_status learn_kernel(struct calibration *calibration, rsbg_type type,
                                struct system *system, rsbg_error *error)
{
    const struct gpu_forecast *forecast = &system->observations->forecast;
    char name[NAME_SIZE];
    TRY(solve(system, error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++) {
        for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++) {
            const double multiple = system->multiples[regime * GPU_TERM_COUNT + term];
            gpu_constant_name(name, forecast, type, regime, gpu_term_names[term]);
            TRY(calibration_set_constant(
                calibration, name, multiple * gpu_default_weight(forecast, regime, term), error));
        }
        gpu_constant_name(name, forecast, type, regime, "spread");
        TRY(calibration_set_constant(calibration, name, spread_in(system, regime), error));
    }
    return RSBG_OK;
}

static int compare_kernels(const void *left, const void *right)
{
    const struct gpu_observation *a = left, *b = right;
    char names[2][NAME_SIZE];
    gpu_constant_name(names[0], &a->forecast, RSBG_DOUBLE, REGIME_CACHE, "");
    gpu_constant_name(names[1], &b->forecast, RSBG_DOUBLE, REGIME_CACHE, "");
    return strcmp(names[0], names[1]);
}

/* The forecasts included the factor that was known before. */
static rsbg_status learn_build(struct calibration *calibration,
                               const struct gpu_observation *observations, int64_t count,
                               rsbg_error *error)
{
    double built = 0, expected = 0;
    for (int64_t n = 0; n < count; n++) {
        built += observations[n].build_seconds;
        expected += observations[n].forecast.candidate.build_seconds;
    }
    return calibration_set_constant(
        calibration, "build", calibration_constant(calibration, "build", 1) * built / expected,
        error);
}

rsbg_status gpu_learn_weights(struct calibration *calibration, rsbg_type type,
                              struct gpu_observation *observations, int64_t count,
                              rsbg_error *error)
{
    struct system system = {.matrix = allocate(count + WEIGHTS, sizeof *system.matrix),
                            .target = allocate(count + WEIGHTS, sizeof *system.target)};
    rsbg_status status = system.matrix && system.target
                             ? learn_build(calibration, observations, count, error)
                             : OUT_OF_MEMORY(error, "a fit");
    qsort(observations, (size_t)count, sizeof *observations, compare_kernels);
    for (int64_t first = 0, end = 0; first < count && status == RSBG_OK; first = end) {
        while (end < count && compare_kernels(&observations[first], &observations[end]) == 0)
            end++;
        system.observations = observations + first;
        system.count = (int)(end - first);
        status = learn_kernel(calibration, type, &system, error);
    }
    free(system.matrix);
    free(system.target);
    return status;
}
