#include "solve/cost.h"

#include "cpu/model/cost.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    double row_seconds, entry_seconds; /* before training, for a real type */
} kernels[SOLVE_KERNEL_COUNT] = {
    [SOLVE_LEVELS] = {"levels", 1.5e-9, 0.6e-9},
    [SOLVE_CHAIN] = {"chain", 4e-9, 0.6e-9},
    [SOLVE_SCATTERED] = {"scattered", 1.5e-9, 2e-9},
    [SOLVE_MANY] = {"many", 6e-9, 2e-9},
};

struct curve_key solve_curve_key(enum solve_kernel which, rsbg_type type, enum regime regime)
{
    struct curve_key key = {"", 1, 1, type, OPERATION_SOLVE, regime};
    snprintf(key.kernel, sizeof key.kernel, "%s", kernels[which].name);
    return key;
}

double solve_bytes(const struct solve_counts *counts)
{
    double size = (double)type_size(counts->type), index = sizeof(int32_t);
    return counts->entries * (size + index) +
           counts->rows * (3 * index + 2 * size * counts->vectors);
}

/* For all the rows on one thread. An untrained curve out of cache is the one in cache. */
static double kernel_seconds(const struct solve_counts *counts,
                             const struct calibration *calibration, enum solve_kernel which,
                             enum regime regime)
{
    struct curve_key key = solve_curve_key(which, counts->type, regime);
    const struct curve *curve = calibration_curve(calibration, &key);
    key.regime = REGIME_CACHE;
    curve = curve ? curve : calibration_curve(calibration, &key);
    if (!curve)
        return (1 + type_is_complex(counts->type)) *
               (counts->rows * kernels[which].row_seconds +
                counts->entries * kernels[which].entry_seconds);
    double uses = counts->entries * (which == SOLVE_MANY ? MANY_VECTORS : 1);
    return 1e-6 * type_flops(counts->type) * uses /
           curve_mflops(curve, counts->entries / counts->rows);
}

static double mix(double from, double to, double share)
{
    return from + share * (to - from);
}

/* Chains and distant reads can only add to the time of rows that have neither. */
static double serial_seconds(const struct solve_counts *counts,
                             const struct calibration *calibration, double memory_share)
{
    double near = kernel_seconds(counts, calibration, SOLVE_LEVELS, REGIME_CACHE);
    double far = kernel_seconds(counts, calibration, SOLVE_LEVELS, REGIME_MEMORY);
    double chain = kernel_seconds(counts, calibration, SOLVE_CHAIN, REGIME_CACHE);
    double scattered = kernel_seconds(counts, calibration, SOLVE_SCATTERED, REGIME_MEMORY);
    double seconds = mix(near, far, memory_share);
    seconds = mix(seconds, fmax(seconds, chain), (double)counts->outline.levels / counts->rows);
    seconds = mix(seconds, fmax(seconds, scattered), counts->distant);
    double many = kernel_seconds(counts, calibration, SOLVE_MANY, REGIME_CACHE) / near;
    return seconds * mix(1, fmax(1, many), (counts->vectors - 1.0) / (MANY_VECTORS - 1));
}

double solve_seconds(const struct solve_counts *counts, const struct calibration *calibration,
                     const struct device *device)
{
    if (counts->rows == 0)
        return 0;
    struct conditions conditions = {.calibration = calibration,
                                    .device = device,
                                    .type = counts->type,
                                    .vectors = counts->vectors,
                                    .threads = counts->outline.lanes};
    conditions_settle(&conditions, solve_bytes(counts));
    return fmax(counts->outline.span * serial_seconds(counts, calibration, conditions.memory_share),
                solve_bytes(counts) / conditions.bandwidth);
}
