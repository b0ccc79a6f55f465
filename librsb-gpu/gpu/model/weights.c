#include "gpu/model/weights.h"

#include <stdio.h>
#include <string.h>

enum kin { SCALAR, BLOCKS, TRIANGLE, HOT, MANY, CSR, COO, ELL, BSR, VENDOR_MANY, KIN_COUNT };

/* As fitted to generated matrices on an H100; 1 where none of them told. */
/* clang-format off */
static const double builtin[GPU_TERM_COUNT][KIN_COUNT] = {
    /*                         scalar blocks trian.    hot   many    CSR    COO    ELL    BSR v.many */
    [GPU_TERM_CACHED_CURVE]  = { 0.08,     0,  0.06,  0.12,  0.14,  0.13,  0.19,   0.2,  0.14,  0.41},
    [GPU_TERM_MEMORY_CURVE]  = { 0.21,  0.25,   0.2,  0.18,  0.12,  0.19,  0.18,  0.16,   0.3,  0.33},
    [GPU_TERM_CACHED_BYTES]  = { 0.09,  0.35,  0.37,     1,  0.67,   1.1,  0.88,  0.07,  0.29,     2},
    [GPU_TERM_MEMORY_BYTES]  = {  0.6,  0.48,   0.2,  0.54,  0.62,  0.93,  0.72,  0.71,   0.7,   3.4},
    [GPU_TERM_CACHED_SLICES] = {  2.6,   2.1,   1.3,   2.2,     0,  0.33,   0.1,  0.96,  0.89,  0.77},
    [GPU_TERM_MEMORY_SLICES] = { 0.93,   1.5,  0.98,  0.74,   2.2,  0.63,   1.1,     0,  0.27,  0.73},
    [GPU_TERM_ROUNDS]        = { 0.51,  0.93,   4.2,   1.7,     0,     0,     0,     0,     0,     0},
    [GPU_TERM_VALUES]        = {    0,  0.65,     3,  0.08,  0.74,  0.44,  0.76,  0.83,     0,     0},
    [GPU_TERM_COLUMNS]       = { 0.54,     0,  0.79,  0.74,   1.6,     0,     0,     0,   1.7,   1.4},
    [GPU_TERM_SHUFFLES]      = { 0.44,   1.3,  0.67,  0.31,   1.8,     0,     0,     0,     0,     0},
    [GPU_TERM_CACHED_LINES]  = { 0.44,  0.24,  0.79,  0.64,  0.96,  0.97,  0.87,  0.15,   1.4,  0.81},
    [GPU_TERM_MEMORY_LINES]  = {    0,     0,  0.41,  0.73,  0.42,     0,     0,     0,     2,  0.24},
    [GPU_TERM_SECTORS]       = { 0.65,  0.75,   1.1,   0.5,  0.31,  0.22,  0.26,  0.93,   0.9,   1.2},
    [GPU_TERM_SCATTERED]     = {  0.5,  0.35,  0.69,     0,     0,  0.69,  0.65,  0.06,     0,     0},
    [GPU_TERM_FAR]           = { 0.92,   1.1,     1,   1.2,  0.35,  0.76,     1,     1,     1,  0.91},
    [GPU_TERM_START]         = { 0.79,  0.86,   1.8,   2.5,  0.83,   4.4,   3.5,     1,     2,   8.3},
    [GPU_TERM_HEIGHT]        = {  0.2,  0.13,  0.64,  0.21,  0.59,  0.22,  0.21,   0.2,     0,     0},
    [GPU_TERM_CHAIN]         = {  0.6,  0.52,     0,  0.66,  0.72,     1,     0,  0.41,   2.5,     3},
    [GPU_TERM_DEPTH]         = {  1.5,  0.85,   2.5,  0.55,  0.18,     0,     0,     0,   0.8,  0.41},
    [GPU_TERM_JOIN]          = {  1.4,   1.5,     0,   2.3,   1.8,     0,     0,     0,     0,     0},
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

void gpu_recall_weights(struct weights *weights, const struct calibration *calibration,
                        struct gpu_variant variant, rsbg_type type, bool many)
{
    static const char *const own[] = {"scalar", "blocks", "triangle", "hot"};
    const char *name = is_vendors(variant) ? strchr(variant.family->encoding.family, '-') + 1
                                           : own[kin_of(variant, false)];
    struct weights kin = {.formula = &gpu_formula};
    snprintf(kin.kind, NAME_SIZE, "%s.%s%s", type_names[type], name, many ? "-many" : "");
    if (strcmp(kin.kind, weights->kind) == 0)
        return;
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        kin.of[term] = builtin[term][kin_of(variant, many)];
    weights_recall(&kin, calibration);
    *weights = kin;
}
