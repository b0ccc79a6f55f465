#include "backend/gpu/variant.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <string.h>

static const struct gpu_family families[] = {
    {"blocks", "gpu-", "", .shapes = SHAPES_ALL},
    {"slices", "gpu-slices", "", .sorted = true},
    {"diagonals", "gpu-diagonals", "", .diagonals = true},
    {"balanced", "gpu-balanced", "", .sorted = true, .hot = true},
    {"groups", "gpu-", "-free", .shapes = SHAPES_SQUARE_OR_TALL, .off_grid = true},
    {"triangle", "gpu-", "-sym", .shapes = SHAPES_SQUARE, .varies = true, .triangle = true},
    {"triangle-groups", "gpu-", "-free-sym", .shapes = SHAPES_SQUARE, .varies = true,
     .off_grid = true, .triangle = true},

    {"rocsparse-csr", "rocsparse-csr", "", "hip", .format = VENDOR_CSR, .transposes = true,
     .many = true},
    {"rocsparse-adaptive", "rocsparse-adaptive", "", "hip", .varies = true, .format = VENDOR_CSR,
     .algorithm = 1, .transposes = true, .many = true},
    {"rocsparse-coo", "rocsparse-coo", "", "hip", .varies = true, .format = VENDOR_COO,
     .transposes = true},
    {"rocsparse-ell", "rocsparse-ell", "", "hip", .format = VENDOR_ELL, .transposes = true},
    /* Not row-major: blocks of some sizes then give wrong sums at wavefront 32. */
    {"rocsparse-gebsr", "rocsparse-gebsr-", "", "hip", SHAPES_ALL, .format = VENDOR_BLOCKS,
     .many = true},

    {"cusparse-csr", "cusparse-csr", "", "cuda", .varies = true, .format = VENDOR_CSR,
     .transposes = true, .many = true},
    {"cusparse-csr2", "cusparse-csr2", "", "cuda", .format = VENDOR_CSR, .algorithm = 1,
     .transposes = true, .many = true},
    {"cusparse-coo", "cusparse-coo", "", "cuda", .varies = true, .format = VENDOR_COO,
     .transposes = true, .many = true},
    {"cusparse-sell", "cusparse-sell", "", "cuda", .format = VENDOR_SLICED_ELL},
    {"cusparse-bsr", "cusparse-bsr-", "", "cuda", SHAPES_SQUARE, .format = VENDOR_BLOCKS,
     .algorithm = 1},
    {"cusparse-bsr-rows", "cusparse-bsr-", "-rows", "cuda", SHAPES_SQUARE, .format = VENDOR_BLOCKS,
     .algorithm = 1, .block_order = RSBG_ROW_MAJOR, .many = true},
    {"cusparse-bsrmv", "cusparse-bsrmv-", "", "cuda", SHAPES_SQUARE, .format = VENDOR_BLOCKS},
};

static bool has_shape(enum shapes shapes, int r, int c)
{
    switch (shapes) {
    case SHAPES_SCALAR:
        return r == 1 && c == 1;
    case SHAPES_SQUARE:
        return r > 1 && c == r;
    case SHAPES_SQUARE_OR_TALL:
        return r > 1 && (c == r || c == 1);
    default:
        return true;
    }
}

int gpu_variants(struct gpu_variant variants[MAX_GPU_VARIANTS], const char *kind)
{
    int count = 0;
    for (const struct gpu_family *f = families; f < families + COUNT_OF(families); f++)
        for (int r = 1; r <= MAX_BLOCK; r++)
            for (int c = 1; c <= MAX_BLOCK; c++)
                if ((!f->vendor || strcmp(f->vendor, kind) == 0) && has_shape(f->shapes, r, c))
                    variants[count++] = (struct gpu_variant){f, r, c};
    return count;
}

bool gpu_variant_find(struct gpu_variant *variant, const char *kind, const char *name)
{
    struct gpu_variant variants[MAX_GPU_VARIANTS];
    for (int i = 0, count = gpu_variants(variants, kind); i < count; i++) {
        char known[NAME_SIZE];
        gpu_variant_name(known, *variant = variants[i]);
        if (strcmp(known, name) == 0)
            return true;
    }
    return false;
}

void gpu_variant_name(char name[NAME_SIZE], struct gpu_variant variant)
{
    const struct gpu_family *family = variant.family;
    if (family->shapes == SHAPES_SCALAR)
        snprintf(name, NAME_SIZE, "%s", family->prefix);
    else
        snprintf(name, NAME_SIZE, "%s%dx%d%s", family->prefix, variant.r, variant.c,
                 family->suffix);
}
