#include "gpu/model/weights.h"

#include <stdio.h>
#include <string.h>

#define NAMED(term, name, meaning, pull, limit) [GPU_TERM_##term] = {name, meaning, pull},

static const struct formula formula = {
    GPU_TERM_COUNT,          {GPU_TERMS(NAMED)},
    .least_weight = 0.2,     .spread_names = {"cache_spread", "memory_spread"},
    .untrained_spread = 0.3, .unseen_spread = 0.045};

enum kin { SCALAR, BLOCKS, TRIANGLE, HOT, MANY, CSR, COO, ELL, BSR, VENDOR_MANY, KIN_COUNT };

/* From generated matrices on an H100. */
/* clang-format off */
static const double costs[REGIME_COUNT][WORK_COUNT][KIN_COUNT] = {{ /* in cache */
    /*                         scalar blocks trian.    hot   many    CSR    COO    ELL    BSR v.many */
    [WORK_BYTES]             = { 0.32,  0.55,  0.02,  0.66,  0.29,   1.7,   1.2,  0.33,     0,   4.8},
    [WORK_SLICES]            = {  2.6,   2.2,  0.24,   6.6,  0.15,  0.43,  0.07,   3.7,  0.33,  0.69},
    [WORK_ROUNDS]            = { 0.06,     0,   1.2,   1.4,  0.01,     0,     0,     0,     0,     0},
    [WORK_VALUES]            = {    0,     0,   5.4,  0.02,     2,  0.44,  0.43,   1.2,     0,     0},
    [WORK_COLUMNS]           = {    0,  0.01,   0.7,  0.52,  0.81,     0,     0,  0.03,  0.71,     0},
    [WORK_SHUFFLES]          = { 0.59,   1.4,  0.05,  0.31,   1.7,     0,     0,     0,     0,     0},
}, { /* from memory */
    [WORK_BYTES]             = { 0.81,  0.87,  0.59,  0.85,  0.49,   1.2,     1,  0.85,     1,   3.3},
    [WORK_SLICES]            = { 0.92,     0,     2,   0.3,   3.7,  0.44,     1,  0.04,  0.27,     0},
    [WORK_ROUNDS]            = {  0.3,  0.28,   3.1,   1.1,  0.15,     0,     0,     0,     0,     0},
    [WORK_VALUES]            = {    0,  0.35,   2.8,  0.05,   1.5,  0.46,   0.8,   1.2,     0,     0},
    [WORK_COLUMNS]           = {    0,     0,  0.75,  0.61,   1.8,     0,  0.09,  0.02,  0.71,   9.2},
    [WORK_SHUFFLES]          = { 0.47,   0.5,  0.22,   0.3,   2.5,     0,     0,     0,     0,     0},
}};
static const double builtin[GPU_TERM_COUNT][KIN_COUNT] = {
    [GPU_TERM_CACHED_KERNEL] = {    1,     1,     1,     1,     1,     1,     1,     1,     1,     1},
    [GPU_TERM_MEMORY_KERNEL] = {    1,     1,     1,     1,     1,     1,     1,     1,     1,     1},
    [GPU_TERM_CACHED_LINES]  = { 0.36,  0.24,     2,  0.78,  0.25,  0.02,  0.78,   0.2,     2,  0.01},
    [GPU_TERM_MEMORY_LINES]  = { 0.07,     0,  0.41,   0.9,  0.54,     0,  0.05,  0.12,   3.2,  0.79},
    [GPU_TERM_SECTORS]       = { 0.81,  0.86,  0.84,  0.13,  0.44,  0.74,  0.31,   0.3,  0.41,   1.8},
    [GPU_TERM_SCATTERED]     = {  0.2,  0.14,     1,     0,     0,  0.18,  0.51,  0.06,     0,  0.23},
    [GPU_TERM_FAR]           = { 0.92,   1.1,     1,   1.2,  0.35,  0.76,     1,     1,     1,  0.91},
    [GPU_TERM_START]         = { 0.56,  0.53,   1.4,   1.9,  0.33,   5.3,   3.3,  0.86,   3.9,   6.2},
    [GPU_TERM_HEIGHT]        = {  0.2,  0.47,  0.56,  0.21,  0.82,  0.22,  0.21,   0.2,     0,     0},
    [GPU_TERM_WIDTH]         = {    0,  0.19,  0.06,     0,     0,     0,     0,     0,     0,     0},
    [GPU_TERM_CHAIN]         = { 0.71,  0.67,  0.11,  0.58,   0.8,     1,     0,  0.33,   2.3,  0.52},
    [GPU_TERM_DEPTH]         = { 0.07,  0.25,   2.1,  0.55,  0.22,     0,     0,     0,  0.94,  0.43},
    [GPU_TERM_JOIN]          = {  1.3,   1.2,  0.37,   1.9,   1.9,     0,     0,     0,     0,     0},
};
/* clang-format on */

static enum kin kin_of(struct gpu_variant variant, bool many)
{
    const struct gpu_family *family = variant.family;
    if (many)
        return is_vendors(variant) ? VENDOR_MANY : MANY;
    if (is_triangle(variant) || family->hot)
        return family->hot ? HOT : TRIANGLE;
    if (!is_vendors(variant))
        return variant.r * variant.c == 1 ? SCALAR : BLOCKS;
    if (family->format == VENDOR_ELL || family->format == VENDOR_SLICED_ELL)
        return ELL;
    return family->format == VENDOR_CSR ? CSR : family->format == VENDOR_COO ? COO : BSR;
}

double gpu_cost_of(enum gpu_work work, enum regime regime, struct gpu_variant variant, bool many)
{
    return costs[regime][work][kin_of(variant, many)];
}

double gpu_builtin_weight(enum gpu_term term, struct gpu_variant variant, bool many)
{
    return builtin[term][kin_of(variant, many)];
}

void gpu_recall_weights(struct weights *weights, const struct calibration *calibration,
                        struct gpu_variant variant, rsbg_type type, bool many)
{
    static const char *const own[] = {"scalar", "blocks", "triangle", "hot"};
    const char *name = is_vendors(variant) ? strchr(variant.family->encoding.family, '-') + 1
                                           : own[kin_of(variant, false)];
    struct weights kin = {.formula = &formula};
    snprintf(kin.kind, NAME_SIZE, "%s.%s%s",
             type_names[calibration_nearest_type(calibration, type)], name, many ? "-many" : "");
    if (strcmp(kin.kind, weights->kind) == 0)
        return;
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        kin.of[term] = gpu_builtin_weight(term, variant, many);
    weights_recall(&kin, calibration);
    *weights = kin;
}
