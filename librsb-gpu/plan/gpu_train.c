/* What training measures on a GPU: the device, then each kernel, ours and the vendor's, on bands of
 * several widths in its cache and out of it. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "measure/gpu_probe.h"
#include "plan/gpu.h"

#include <math.h>
#include <stdlib.h>

enum { DENSE = 0 };

int64_t gpu_sample_bytes(const struct device *device, enum regime regime)
{
    const int64_t cache = device->gpu->properties.cache;
    return min64(regime == REGIME_CACHE ? cache / 3 : cache * 2, device->memory / 16);
}

static struct protocol protocol_of(const struct trainer *trainer)
{
    return (struct protocol){3, trainer->options->quick ? 0.1e-3 : 0.2e-3};
}

static rsbg_status probe_transfer(struct trainer *trainer, enum gpu_probe way, const char *latency,
                                  const char *rate, rsbg_error *error)
{
    const int64_t bytes = gpu_sample_bytes(trainer->device, REGIME_CACHE) / 2;
    double little, much;
    TRY(trainer_report(trainer, "measuring transfers", error));
    TRY(probe_gpu(&little, trainer->device, way, sizeof(double), protocol_of(trainer), error));
    TRY(probe_gpu(&much, trainer->device, way, bytes, protocol_of(trainer), error));
    TRY(calibration_set_constant(trainer->calibration, latency, little, error));
    return calibration_set_constant(trainer->calibration, rate,
                                    (double)bytes / fmax(much - little, much / 2), error);
}

static rsbg_status probe_device(struct trainer *trainer, rsbg_error *error)
{
    const struct device *device = trainer->device;
    struct calibration *calibration = trainer->calibration;
    double seconds;
    TRY(gpu_note_properties(calibration, &device->gpu->properties, error));
    TRY(probe_transfer(trainer, PROBE_UPLOAD, "upload_seconds", "upload_bandwidth", error));
    TRY(probe_transfer(trainer, PROBE_DOWNLOAD, "download_seconds", "download_bandwidth", error));
    if (!device->gpu->properties.own_kernels)
        return RSBG_OK;
    TRY(probe_gpu(&seconds, device, PROBE_READ, 0, (struct protocol){9, 0.3e-3}, error));
    TRY(calibration_set_constant(calibration, "launch_seconds", seconds, error));
    const int64_t largest = 8 * gpu_sample_bytes(device, REGIME_MEMORY);
    for (int64_t bytes = largest / 1024 + 1; bytes <= largest; bytes += bytes * 2 / 3 + 1) {
        TRY(trainer_report(trainer, "measuring bandwidth", error));
        TRY(probe_gpu(&seconds, device, PROBE_READ, bytes, protocol_of(trainer), error));
        const double rate = (double)bytes / seconds;
        TRY(calibration_add_bandwidth(calibration, (struct bandwidth){(double)bytes, rate, rate},
                                      error));
    }
    return RSBG_OK;
}

/* The `step`-th width has at least step + 1 blocks. */
static struct recipe band_for(struct gpu_variant v, rsbg_type type, int64_t bytes, int width,
                              int step)
{
    const bool triangle = v.family->triangle;
    const int64_t size = (int64_t)type_size(type),
                  degree = max64(step + 1, (width + v.c / 2) / v.c);
    const int64_t rows = width == DENSE
                             ? (int64_t)sqrt((double)(bytes << triangle) / (double)(size + 1))
                             : bytes / (degree * (size * v.c * v.r + 2) / v.r + 2 * size);
    return (struct recipe){width == DENSE ? GRAPH_DENSE : GRAPH_BAND,
                           type,
                           triangle ? SYMMETRY_SYMMETRIC : SYMMETRY_GENERAL,
                           (int32_t)round_up(rows + 1, (int64_t)v.r * v.c),
                           .degree = (int)(triangle ? 2 * degree : degree),
                           .r = v.r,
                           .c = v.c};
}

static unsigned operations_for(struct gpu_variant v, enum regime regime)
{
    if (v.family->triangle)
        return 1U << OPERATION_SYMMETRIC;
    const bool updates = regime == REGIME_MEMORY && v.family->sorted && !v.family->hot;
    return 1U << OPERATION_PLAIN | (unsigned)gpu_has_curve_for_many(v) << OPERATION_MANY |
           (unsigned)updates << OPERATION_UPDATE;
}

/* Stored values per row, ending with -1. */
static const int *usual_widths(enum regime regime, bool quick)
{
    static const int widths[REGIME_COUNT][2][6] = {
        [REGIME_CACHE] = {{3, 10, 40, DENSE, -1}, {5, 40, -1}},
        [REGIME_MEMORY] = {{5, 14, 50, -1}, {24, -1}}};
    return widths[regime][quick];
}

/* The most used shapes first: the squares, the single rows and columns, the rest. */
static int compare_variants(const void *left, const void *right)
{
    int keys[2];
    for (int side = 0; side < 2; side++) {
        const struct gpu_variant *v = side ? right : left;
        const int kind = v->r == v->c ? 0 : v->r == 1 || v->c == 1 ? 1 : 2;
        keys[side] = (kind * MAX_BLOCK + v->r - 1) * MAX_BLOCK + v->c;
    }
    return keys[0] - keys[1];
}

struct course {
    const struct trainer *trainer;
    rsbg_type type;
    enum regime regime;
    struct exercise *exercises;
    int64_t count;
};

/* Blocks off the grid have the kernels, and so the curves, of those on it. */
static void add_exercise(struct course *course, struct gpu_variant v, int width, int step)
{
    const struct trainer *trainer = course->trainer;
    if (v.family->off_grid || (!v.family->vendor && !trainer->device->gpu->properties.own_kernels))
        return;
    struct exercise *exercise = &course->exercises[course->count++];
    *exercise = (struct exercise){
        band_for(v, course->type, gpu_sample_bytes(trainer->device, course->regime), width, step),
        .key = gpu_curve_key(v, course->type, course->regime),
        .operations = operations_for(v, course->regime),
        .overhead = gpu_launch_seconds(trainer->calibration, v), .protocol = protocol_of(trainer)};
    gpu_variant_name(exercise->variant, v);
}

/* Variants of one shape come together, and so share each band. */
static void add_exercises(struct course *course)
{
    const rsbg_options *options = course->trainer->options;
    const int *widths =
        options->width_count ? options->widths : usual_widths(course->regime, options->quick);
    const int most_widths = options->width_count ? options->width_count : MAX_WIDTHS;
    struct gpu_variant variants[MAX_GPU_VARIANTS];
    const int count = gpu_variants(variants, course->trainer->device->identity.kind);
    qsort(variants, (size_t)count, sizeof *variants, compare_variants);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_variants(&variants[first], &variants[end]) == 0)
            end++;
        for (int step = 0; step < most_widths && widths[step] >= 0; step++)
            for (int n = first; n < end; n++)
                add_exercise(course, variants[n], widths[step], step);
    }
}

static rsbg_status train_regime(struct trainer *trainer, rsbg_type type, enum regime regime,
                                double deadline, rsbg_error *error)
{
    struct exercise *exercises =
        allocate((int64_t)MAX_GPU_VARIANTS * MAX_WIDTHS, sizeof *exercises);
    if (!exercises)
        return OUT_OF_MEMORY(error, "training");
    struct course course = {trainer, type, regime, exercises, 0};
    add_exercises(&course);
    const char *stage = regime == REGIME_CACHE ? "timing the GPU's kernels in cache"
                                               : "timing the GPU's kernels out of cache";
    rsbg_status status = trainer_run(trainer, stage, exercises, course.count, deadline, error);
    free(exercises);
    return status;
}

rsbg_status gpu_train(struct trainer *trainer, rsbg_error *error)
{
    TRY(probe_device(trainer, error));
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        if (!(trainer->types & 1U << type))
            continue;
        const double start = clock_seconds();
        const double span =
            (trainer->deadline - start) / __builtin_popcount(trainer->types >> type);
        TRY(train_regime(trainer, type, REGIME_CACHE, start + 0.2 * span, error));
        TRY(train_regime(trainer, type, REGIME_MEMORY, start + 0.65 * span, error));
        TRY(calibration_fit(trainer->calibration, error));
        TRY(gpu_calibrate(trainer, type, start + span, error));
    }
    return RSBG_OK;
}
