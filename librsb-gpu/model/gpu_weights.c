#include "model/gpu_weights.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum kin { SCALAR, BLOCKS, TRIANGLE, HOT, MANY, CSR, COO, ELL, BSR, VENDOR_MANY, KIN_COUNT };

/* As fitted to generated matrices on an H100; 1 where none of them told. */
/* clang-format off */
static const double builtin[GPU_TERM_COUNT][KIN_COUNT] = {
    /*                        scalar blocks trian.    hot   many    CSR    COO    ELL    BSR v.many */
    [GPU_TERM_CACHED_CURVE] = { 0.08,     0,  0.04,  0.11,  0.06,  0.13,  0.19,   0.2,  0.16,  0.42},
    [GPU_TERM_MEMORY_CURVE] = { 0.21,  0.25,  0.21,  0.19,  0.12,  0.19,  0.18,  0.16,  0.29,   0.3},
    [GPU_TERM_CACHED_BYTES] = { 0.23,  0.47,  0.41,  0.95,  0.76,   1.2,  0.87,  0.16,  0.59,   2.1},
    [GPU_TERM_MEMORY_BYTES] = { 0.57,  0.48,  0.18,  0.48,  0.66,  0.92,  0.71,   0.7,  0.68,   3.5},
    [GPU_TERM_SLICES]       = {  2.1,   1.7,   1.8,   2.1,   1.2,  0.54,  0.91,     0,  0.47,   1.2},
    [GPU_TERM_ROUNDS]       = {  0.4,  0.85,   4.1,   1.6,     0,     0,     0,     0,     0,     0},
    [GPU_TERM_VALUES]       = {    0,  0.69,   2.9,  0.25,  0.78,  0.43,  0.79,   0.9,     0,     0},
    [GPU_TERM_COLUMNS]      = { 0.62,     0,  0.77,  0.77,   1.6,     0,     0,     0,   1.8,   1.5},
    [GPU_TERM_SHUFFLES]     = { 0.37,   1.2,  0.54,  0.37,   1.6,     0,     0,     0,     0,     0},
    [GPU_TERM_CACHED_LINES] = { 0.56,  0.25,  0.75,  0.75,  0.88,   0.9,  0.82,  0.13,   1.8,  0.94},
    [GPU_TERM_MEMORY_LINES] = {    0,     0,  0.44,  0.76,  0.43,     0,     0,     0,   1.9,  0.21},
    [GPU_TERM_SECTORS]      = { 0.56,  0.77,   1.1,  0.39,  0.32,  0.24,  0.26,   1.1,  0.82,   1.4},
    [GPU_TERM_SCATTERED]    = { 0.56,  0.32,  0.62,  0.03,     0,  0.68,  0.65,     0,     0,     0},
    [GPU_TERM_FAR]          = { 0.85,   1.1,     1,   1.1,  0.34,  0.71,  0.94,     1,     1,  0.27},
    [GPU_TERM_START]        = {  0.8,  0.86,   1.8,   2.4,  0.76,   4.4,   3.5,     1,   1.9,   8.2},
    [GPU_TERM_HEIGHT]       = {  0.2,  0.12,  0.63,  0.21,   0.6,  0.22,  0.21,   0.2,     0,     0},
    [GPU_TERM_CHAIN]        = { 0.59,  0.54,     0,  0.73,  0.74,     1,     0,  0.41,   2.4,   3.3},
    [GPU_TERM_DEPTH]        = {  1.5,  0.83,   2.5,  0.59,  0.17,     0,     0,     0,  0.78,   0.4},
    [GPU_TERM_JOIN]         = {  1.4,   1.5,     0,   2.3,   1.8,     0,     0,     0,     0,     0},
};
/* clang-format on */

static const double untrained_spread = 0.3;

static enum kin kin_of(struct gpu_variant variant, bool many)
{
    const struct gpu_family *family = variant.family;
    if (many)
        return family->vendor ? VENDOR_MANY : MANY;
    if (family->triangle || family->hot)
        return family->hot ? HOT : TRIANGLE;
    if (!family->vendor)
        return variant.r * variant.c == 1 ? SCALAR : BLOCKS;
    if (family->format == VENDOR_ELL || family->format == VENDOR_SLICED_ELL)
        return ELL;
    return family->format == VENDOR_CSR ? CSR : family->format == VENDOR_COO ? COO : BSR;
}

void gpu_kernel_kind(char kind[NAME_SIZE], struct gpu_variant variant, rsbg_type type, bool many)
{
    static const char *const own[] = {"scalar", "blocks", "triangle", "hot"};
    const struct gpu_family *family = variant.family;
    const char *name = family->vendor ? strchr(family->name, '-') + 1 : own[kin_of(variant, false)];
    snprintf(kind, NAME_SIZE, "%s.%s%s", type_names[type], name, many ? "-many" : "");
}

static const char *name_of(char name[NAME_SIZE], const struct gpu_weights *weights,
                           const char *what, const char *suffix)
{
    snprintf(name, NAME_SIZE, "%.30s.%s%s", weights->kind, what, suffix);
    return name;
}

struct gpu_weights gpu_recall_weights(const struct calibration *calibration,
                                      struct gpu_variant variant, rsbg_type type, bool many)
{
    struct gpu_weights weights;
    char name[NAME_SIZE];
    gpu_kernel_kind(weights.kind, variant, type, many);
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        weights.terms[term] =
            gpu_known(calibration, name_of(name, &weights, gpu_term_labels[term].name, ""),
                      builtin[term][kin_of(variant, many)]);
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        weights.spreads[regime] =
            gpu_known(calibration, name_of(name, &weights, regime_names[regime], "_spread"),
                      untrained_spread);
    return weights;
}

rsbg_status gpu_note_weights(struct calibration *calibration, const struct gpu_weights *weights,
                             rsbg_error *error)
{
    char name[NAME_SIZE];
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        TRY(calibration_set_constant(calibration,
                                     name_of(name, weights, gpu_term_labels[term].name, ""),
                                     weights->terms[term], error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        TRY(calibration_set_constant(calibration,
                                     name_of(name, weights, regime_names[regime], "_spread"),
                                     weights->spreads[regime], error));
    return RSBG_OK;
}
