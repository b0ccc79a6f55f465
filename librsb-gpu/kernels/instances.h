/* Every kernel for one type and one instruction set: the bodies, with their constants filled in. */
#include "kernels/blocks.h"
#include "kernels/dense.h"
#include "kernels/entries.h"
#include "kernels/many.h"
#include "kernels/strips.h"

#define INSTANCE(name, body, ...)                                                                  \
    static void name(const struct leaf *leaf, const struct call *call)                             \
    {                                                                                              \
        body(leaf, call, __VA_ARGS__);                                                             \
    }

#define INSTANCES(name, ...)                                                                       \
    INSTANCE(name##_gather, __VA_ARGS__, SWEEP_GATHER)                                             \
    INSTANCE(name##_scatter, __VA_ARGS__, SWEEP_SCATTER)                                           \
    INSTANCE(name##_both, __VA_ARGS__, SWEEP_BOTH)

/* clang-format off */
#define SWEEPS(name) {name##_gather, name##_scatter, name##_both}

#define EACH_HEIGHT(apply) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8)
#define EACH_WIDTH(apply, r) \
    apply(r, 1) apply(r, 2) apply(r, 3) apply(r, 4) apply(r, 5) apply(r, 6) apply(r, 7) apply(r, 8)

#define DEFINE_SHAPE(r, c) INSTANCES(blocks_##r##x##c, multiply_blocks, r, c)
#define DEFINE_HEIGHT(r) \
    EACH_WIDTH(DEFINE_SHAPE, r) INSTANCES(many_blocks_##r, multiply_many, ENCODING_BLOCKS, r)

#define LIST_SHAPE(r, c) SWEEPS(blocks_##r##x##c),
#define LIST_HEIGHT(r) {EACH_WIDTH(LIST_SHAPE, r)},
#define LIST_MANY(r) SWEEPS(many_blocks_##r),
/* clang-format on */

EACH_HEIGHT(DEFINE_HEIGHT)
INSTANCES(diagonals, multiply_strips, false)
INSTANCES(slices, multiply_strips, true)
INSTANCES(coo, multiply_coo)
INSTANCES(csr, multiply_csr)
INSTANCES(many_diagonals, multiply_many, ENCODING_DIAGONALS, STRIP)
INSTANCES(many_slices, multiply_many, ENCODING_SLICES, STRIP)
INSTANCES(many_coo, multiply_many, ENCODING_COO, 1)
INSTANCES(many_csr, multiply_many, ENCODING_CSR, 1)

const struct kernels KERNELS = {
    .blocks = {EACH_HEIGHT(LIST_HEIGHT)},
    .others = {[ENCODING_DIAGONALS] = SWEEPS(diagonals),
               [ENCODING_SLICES] = SWEEPS(slices),
               [ENCODING_COO] = SWEEPS(coo),
               [ENCODING_CSR] = SWEEPS(csr)},
    .many_width = LANES,
    .many_blocks = {EACH_HEIGHT(LIST_MANY)},
    .many_others = {[ENCODING_DIAGONALS] = SWEEPS(many_diagonals),
                    [ENCODING_SLICES] = SWEEPS(many_slices),
                    [ENCODING_COO] = SWEEPS(many_coo),
                    [ENCODING_CSR] = SWEEPS(many_csr)},
    .scale = scale_dense,
    .add = add_dense,
    .read = read_dense,
};
