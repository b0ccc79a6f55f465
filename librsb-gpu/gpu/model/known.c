#include "gpu/model/known.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>

static double gpu_known(const struct calibration *calibration, const char *name, double otherwise)
{
    const double value = calibration_constant(calibration, name, otherwise);
    return value == 0 || is_moderate(value) ? value : otherwise;
}

double gpu_known_near(const struct calibration *calibration, const char *name, double usual)
{
    return fmin(fmax(gpu_known(calibration, name, usual), usual / 1e4), usual * 1e4);
}

rsbg_status gpu_note_properties(struct calibration *calibration, const struct gpu_properties *gpu,
                                rsbg_error *error)
{
    TRY(calibration_set_constant(calibration, "cache_bytes", (double)gpu->cache, error));
    TRY(calibration_set_constant(calibration, "shared_bytes", (double)gpu->shared_memory, error));
    TRY(calibration_set_constant(calibration, "own_kernels", gpu->own_kernels, error));
    TRY(calibration_set_constant(calibration, "library_extras", gpu->extras, error));
    return calibration_set_constant(calibration, "multiprocessors", gpu->multiprocessors, error);
}

struct gpu_properties gpu_recall_properties(const struct calibration *calibration)
{
    return (struct gpu_properties){
        .cache = (int64_t)gpu_known_near(calibration, "cache_bytes", 32 << 20),
        .shared_memory = (int64_t)gpu_known_near(calibration, "shared_bytes", 64 << 10),
        .multiprocessors = (int)ceil(gpu_known_near(calibration, "multiprocessors", 100)),
        .own_kernels = gpu_known(calibration, "own_kernels", 1) != 0,
        .extras = (unsigned)fmin(gpu_known(calibration, "library_extras", 0), 1 << EXTRA_COUNT)};
}

/* Twice the L2 is read at the memory's speed, or more slowly for the launch. If anything larger is
 * read much faster, there is a cache behind it. That ends where a byte's time is halfway from the
 * least to the memory's, which is between two points of the curve. */
int64_t gpu_last_cache(const struct calibration *calibration, int64_t l2)
{
    if (!calibration || !calibration->bandwidth_count)
        return l2;
    const struct bandwidth *first = calibration->bandwidths,
                           *last = first + calibration->bandwidth_count - 1, *knee = last;
    for (const struct bandwidth *point = first; point < last; point++)
        if (point->bytes > 2 * (double)l2 && point->all_threads > knee->all_threads)
            knee = point;
    if (knee->all_threads < 1.25 * last->all_threads)
        return l2;
    const double halfway = 2 / (1 / knee->all_threads + 1 / last->all_threads);
    while (knee[1].all_threads > halfway)
        knee++;
    return (int64_t)fmin(sqrt(knee->bytes * knee[1].bytes), 1e4 * (double)l2);
}

double gpu_band_bytes(int64_t last_cache, enum regime regime)
{
    return regime == REGIME_CACHE ? (double)last_cache / 3 : 2 * (double)last_cache;
}

int gpu_widest_band(struct gpu_variant variant)
{
    return variant.family->diagonals ? MAX_PAGES : 256;
}

double gpu_memory_bandwidth(const struct calibration *calibration, const struct gpu_properties *gpu)
{
    const double usual_for_a_multiprocessor = 24e9;
    if (calibration && calibration->bandwidth_count)
        return calibration->bandwidths[calibration->bandwidth_count - 1].all_threads;
    return usual_for_a_multiprocessor * gpu->multiprocessors;
}

static int launches(struct gpu_variant variant)
{
    return 1 + (is_triangle(variant) || variant.family->hot);
}

double gpu_launch_seconds(const struct calibration *calibration, struct gpu_variant variant)
{
    return launches(variant) * gpu_known_near(calibration, "launch_seconds", 2e-6);
}

struct curve_key gpu_curve_key(struct gpu_variant v, rsbg_type type, enum regime regime)
{
    const struct gpu_family *family = v.family;
    struct curve_key key = {
        "", v.r, v.c, type, is_triangle(v) ? OPERATION_SYMMETRIC : OPERATION_PLAIN, regime};
    snprintf(key.kernel, NAME_SIZE, "%s",
             is_triangle(v)     ? "triangle"
             : family->off_grid ? "blocks"
                                : family->encoding.family);
    return key;
}

bool gpu_multiplies_many(struct gpu_variant variant)
{
    return is_vendors(variant) ? variant.family->many : !is_triangle(variant);
}

/* The kernels for many vectors serve all shapes, so a few shapes speak for the rest. */
bool gpu_has_curve_for_many(struct gpu_variant variant)
{
    return gpu_multiplies_many(variant) && (variant.c == variant.r || variant.c == 1);
}
