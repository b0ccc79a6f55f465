/* The device, then each kernel, ours and the vendor's, on bands in its cache and out of it. */
#include "gpu/syllabus.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "gpu/gpu.h"
#include "gpu/model/rates.h"
#include "gpu/probe.h"

#include <math.h>

/* Reads go far enough to pass a cache of 64 times the L2. */
static struct sizes sizes(const struct device *device, const struct calibration *calibration)
{
    const struct gpu_properties *gpu = &device->gpu->properties;
    const int64_t most = device->memory / 16, cache = gpu_last_cache(calibration, gpu->cache);
    const int64_t near = min64((int64_t)gpu_band_bytes(cache, REGIME_CACHE), most),
                  far = min64((int64_t)gpu_band_bytes(cache, REGIME_MEMORY), most);
    const int64_t most_read = min64(min64(256 * gpu->cache, INT64_C(2) << 30), 2 * most);
    const double unit = (double)far;
    return (struct sizes){gpu->cache / 64,
                          gpu->own_kernels ? most_read : 0,
                          {near, far},
                          .scales = {{2 * unit, 2.5, 3, 2, 0},
                                     {0.04 * unit, 2.5, 3, 1, 24},
                                     {0.008 * unit, 2.5, 3, 1, 24},
                                     {0.12 * unit, 2.5, 3, 2, 0},
                                     {0.42 * unit, 2.5, 3, 5, 0},
                                     {0.26 * unit, 2.5, 3, 7, 0},
                                     {0.001 * unit, 2.5, 3, 5, 24}}};
}

static rsbg_status open_reader(struct reader *reader, const struct device *device, int64_t bytes,
                               rsbg_error *error)
{
    return gpu_probe_open(reader, device, PROBE_READ, bytes, error);
}

static rsbg_status time_probe(double *seconds, const struct prober *prober, enum gpu_probe what,
                              int64_t bytes, rsbg_error *error)
{
    struct reader probe;
    TRY(gpu_probe_open(&probe, prober->device, what, bytes, error));
    rsbg_status status = prober->time(prober, probe.by_all, probe.context, seconds, error);
    reader_close(&probe);
    return status;
}

static rsbg_status probe_transfer(const struct prober *prober, enum gpu_probe way,
                                  const char *latency, const char *rate, rsbg_error *error)
{
    const int64_t bytes = sizes(prober->device, NULL).bands[REGIME_CACHE] / 2;
    double little, much;
    TRY(time_probe(&little, prober, way, sizeof(double), error));
    TRY(time_probe(&much, prober, way, bytes, error));
    TRY(calibration_set_constant(prober->calibration, latency, little, error));
    return calibration_set_constant(prober->calibration, rate,
                                    (double)bytes / fmax(much - little, much / 2), error);
}

static rsbg_status probe(const struct prober *prober, rsbg_error *error)
{
    const struct gpu_properties *gpu = &prober->device->gpu->properties;
    double launch;
    TRY(gpu_note_properties(prober->calibration, gpu, error));
    TRY(probe_transfer(prober, PROBE_UPLOAD, "upload_seconds", "upload_bandwidth", error));
    TRY(probe_transfer(prober, PROBE_DOWNLOAD, "download_seconds", "download_bandwidth", error));
    if (!gpu->own_kernels)
        return RSBG_OK;
    TRY(time_probe(&launch, prober, PROBE_READ, 0, error));
    return calibration_set_constant(prober->calibration, "launch_seconds", launch, error);
}

/* Blocks off the grid have the kernels, and so the curves, of those on it. */
static unsigned operations_for(struct gpu_variant v, const struct device *device,
                               enum regime regime)
{
    if (v.family->off_grid || !is_present(v, &device->gpu->properties))
        return 0;
    if (is_triangle(v))
        return 1U << OPERATION_SYMMETRIC;
    const bool updates = regime == REGIME_MEMORY && v.family->sorted && !v.family->hot;
    return 1U << OPERATION_PLAIN | (unsigned)gpu_has_curve_for_many(v) << OPERATION_MANY |
           (unsigned)updates << OPERATION_UPDATE;
}

/* A small matrix is sliced more coarsely for many vectors, which would slow a plain product. */
static struct lesson lesson(const struct device *device, const struct calibration *calibration,
                            struct variant variant, rsbg_type type, enum regime regime)
{
    const struct gpu_variant v = gpu_variant_of(variant);
    return (struct lesson){gpu_curve_key(v, type, regime), operations_for(v, device, regime),
                           .apart = (unsigned)(regime == REGIME_CACHE) << OPERATION_MANY,
                           .overhead = gpu_launch_seconds(calibration, v),
                           .widest = gpu_widest_band(v)};
}

const struct syllabus gpu_syllabus = {
    .widths = {[REGIME_CACHE] = {{3, 8, 20, 56, NO_WIDTH}, {5, 24, NO_WIDTH}},
               [REGIME_MEMORY] = {{5, 14, 50, NO_WIDTH}, {24, NO_WIDTH}}},
    .protocols = {{{3, 0.2e-3}, {3, 0.1e-3}}, {{3, 0.2e-3}, {3, 0.1e-3}}},
    .stages = {[STAGE_MACHINE] = {{0.25, 1, 0}, {0.25, 1, 0}},
               [STAGE_CACHE] = {{0.2, 1, 1}, {0.2, 1, 1}},
               [STAGE_MEMORY] = {{0.42, 1, 1}, {0.42, 1, 1}}},
    .sizes = sizes,
    .open_reader = open_reader,
    .probe = probe,
    .lesson = lesson,
    .count = gpu_counted_mflops};
