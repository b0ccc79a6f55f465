/* Every kernel for one type and one instruction set: the bodies, with their constants filled in. */
#include "cpu/kernels/blocks.h"
#include "cpu/kernels/dense.h"
#include "cpu/kernels/entries.h"
#include "cpu/kernels/many.h"
#include "cpu/kernels/strips.h"

#define JOINED(isa, type) isa##_##type
#define EXPANDED(isa, type) JOINED(isa, type)
#define NAMED(isa) EXPANDED(isa, TYPE_NAME)

#define INSTANCE(name, body, ...)                                                                  \
    static void name(const struct leaf *leaf, const struct call *call)                             \
    {                                                                                              \
        body(leaf, call, __VA_ARGS__);                                                             \
    }

#define INSTANCES(name, ...)                                                                       \
    INSTANCE(name##_gather, __VA_ARGS__, SWEEP_GATHER)                                             \
    INSTANCE(name##_scatter, __VA_ARGS__, SWEEP_SCATTER)                                           \
    INSTANCE(name##_both, __VA_ARGS__, SWEEP_BOTH)

/* Vectors that are at most half full gain nothing, and cost a core some of its ports; nor do slices
 * that fill one lane by lane. AVX-512 leaves both to AVX2. */
#ifdef KERNELS_AVX512
extern const struct kernels NAMED(avx2);
#define NARROWER (&NAMED(avx2))
#define WORTH(lanes) (2 * (lanes) > LANES)
#else
#define NARROWER NULL
#define WORTH(lanes) ((lanes) >= 1)
#endif

/* clang-format off */
#define SWEEPS(name) {name##_gather, name##_scatter, name##_both}
#define SWEEPS_IF(wanted, name) \
    {(wanted) ? name##_gather : NULL, (wanted) ? name##_scatter : NULL, (wanted) ? name##_both : NULL}

/* Those that no table lists are never compiled. */
#define CODED_INSTANCES(name, ...) \
    INSTANCES(name##_floats, __VA_ARGS__, STORAGE_FLOATS) \
    INSTANCES(name##_steps, __VA_ARGS__, STORAGE_STEPS) \
    INSTANCES(name##_bytes, __VA_ARGS__, STORAGE_BYTES)
#define CODED_SWEEPS(wanted, name) \
    {(wanted) ? name##_gather : NULL, 0 ? name##_scatter : NULL, (wanted) ? name##_both : NULL}
#define CODED_IF(wanted, name, form, r) { \
    [STORAGE_FLOATS] = CODED_SWEEPS((wanted) && !SINGLE && HAS_KERNELS_FOR(STORAGE_FLOATS, form, r, r), name##_floats), \
    CODED_SWEEPS((wanted) && HAS_KERNELS_FOR(STORAGE_STEPS, form, r, r), name##_steps), \
    CODED_SWEEPS((wanted) && HAS_KERNELS_FOR(STORAGE_BYTES, form, r, r), name##_bytes)}

#define EACH_HEIGHT(apply) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8)
#define EACH_WIDTH(apply, r) \
    apply(r, 1) apply(r, 2) apply(r, 3) apply(r, 4) apply(r, 5) apply(r, 6) apply(r, 7) apply(r, 8)

#define DEFINE_SHAPE(r, c) INSTANCES(blocks_##r##x##c, multiply_blocks, r, c, STORAGE_WHOLE)
#define DEFINE_HEIGHT(r) \
    EACH_WIDTH(DEFINE_SHAPE, r) INSTANCES(many_blocks_##r, multiply_many, BLOCKED, r) \
    CODED_INSTANCES(square_##r, multiply_blocks, r, r)

#define LIST_SHAPE(r, c) SWEEPS_IF(WORTH(r) || WORTH(c), blocks_##r##x##c),
#define LIST_HEIGHT(r) {EACH_WIDTH(LIST_SHAPE, r)},
#define LIST_SQUARE(r) CODED_IF(WORTH(r), square_##r, BLOCKED, r),
#define LIST_MANY(r) SWEEPS(many_blocks_##r),

#define DEFINE_SET(name, body, form) \
    INSTANCES(name, multiply_##body, form, STORAGE_WHOLE) \
    CODED_INSTANCES(name, multiply_##body, form) \
    INSTANCES(many_##name, multiply_many, form, HAS_LANES(form) ? STRIP : 1)
#define WORTH_SET(form) (!HAS_LANES(form) || WORTH((form) & LISTS_COLUMNS ? STRIP / 2 : STRIP))
#define LIST_SET(name, body, form) SWEEPS_IF(WORTH_SET(form), name),
#define LIST_CODED_SET(name, body, form) CODED_IF(WORTH_SET(form), name, form, 1),
#define LIST_MANY_SET(name, ...) SWEEPS(many_##name),
/* clang-format on */

EACH_HEIGHT(DEFINE_HEIGHT)
CPU_ENCODINGS(DEFINE_SET, IGNORED)

const struct kernels NAMED(THIS_ISA) = {
    .narrower = NARROWER,
    .blocks = {EACH_HEIGHT(LIST_HEIGHT)},
    .others = {CPU_ENCODINGS(LIST_SET, IGNORED)},
    .coded_squares = {EACH_HEIGHT(LIST_SQUARE)},
    .coded_others = {CPU_ENCODINGS(LIST_CODED_SET, IGNORED)},
    .many_width = MANY_WIDTH,
    .many_blocks = {EACH_HEIGHT(LIST_MANY)},
    .many_others = {CPU_ENCODINGS(LIST_MANY_SET, IGNORED)},
    .scale = scale_dense,
    .add = add_dense,
    .read = read_dense,
};
