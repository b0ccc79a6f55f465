#include "gpu/encodings.h"

#define ROW(...) &(const struct gpu_family){__VA_ARGS__}.encoding

const struct encoding *const gpu_encodings[] = {
    ROW(.encoding = {"blocks", "gpu-", .shapes = SHAPES_ALL}),
    ROW(.encoding = {"slices", "gpu-slices"}, .sorted = true),
    ROW(.encoding = {"diagonals", "gpu-diagonals"}, .diagonals = true),
    ROW(.encoding = {"balanced", "gpu-balanced"}, .sorted = true, .hot = true),
    ROW(.encoding = {"groups", "gpu-", "-free", SHAPES_SQUARE_OR_TALL}, .off_grid = true),
    ROW(.encoding = {"triangle", "gpu-", "", SHAPES_SQUARE, .triangles = TRIANGLES_ONE},
        .varies = true),
    ROW(.encoding = {"triangle-groups", "gpu-", "-free", SHAPES_SQUARE, .triangles = TRIANGLES_ONE},
        .varies = true, .off_grid = true),

    ROW(.encoding = {"rocsparse-csr", "rocsparse-csr", .vendor = "hip"}, .format = VENDOR_CSR,
        .transposes = true, .many = true),
    ROW(.encoding = {"rocsparse-adaptive", "rocsparse-adaptive", .vendor = "hip"}, .varies = true,
        .format = VENDOR_CSR, .algorithm = 1, .transposes = true, .many = true),
    ROW(.encoding = {"rocsparse-coo", "rocsparse-coo", .vendor = "hip"}, .varies = true,
        .format = VENDOR_COO, .transposes = true),
    ROW(.encoding = {"rocsparse-ell", "rocsparse-ell", .vendor = "hip"}, .format = VENDOR_ELL,
        .transposes = true),
    /* Not row-major: blocks of some sizes then give wrong sums at wavefront 32. */
    ROW(.encoding = {"rocsparse-gebsr", "rocsparse-gebsr-", "", SHAPES_ALL, .vendor = "hip"},
        .format = VENDOR_BLOCKS, .many = true),

    ROW(.encoding = {"cusparse-csr", "cusparse-csr", .vendor = "cuda"}, .varies = true,
        .format = VENDOR_CSR, .transposes = true, .many = true),
    ROW(.encoding = {"cusparse-csr2", "cusparse-csr2", .vendor = "cuda"}, .format = VENDOR_CSR,
        .algorithm = 1, .transposes = true, .many = true),
    ROW(.encoding = {"cusparse-coo", "cusparse-coo", .vendor = "cuda"}, .varies = true,
        .format = VENDOR_COO, .transposes = true, .many = true),
    ROW(.encoding = {"cusparse-sell", "cusparse-sell", .vendor = "cuda"},
        .format = VENDOR_SLICED_ELL),
    ROW(.encoding = {"cusparse-bsr", "cusparse-bsr-", "", SHAPES_SQUARE, .vendor = "cuda"},
        .format = VENDOR_BLOCKS, .algorithm = 1),
    ROW(.encoding = {"cusparse-bsr-rows", "cusparse-bsr-", "-rows", SHAPES_SQUARE,
                     .vendor = "cuda"},
        .format = VENDOR_BLOCKS, .algorithm = 1, .block_order = RSBG_ROW_MAJOR, .many = true),
    ROW(.encoding = {"cusparse-bsrmv", "cusparse-bsrmv-", "", SHAPES_SQUARE, .vendor = "cuda"},
        .format = VENDOR_BLOCKS),
    NULL};
