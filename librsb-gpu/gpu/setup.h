/* What the host and the kernels that set a plan up agree on. Both C and C++ include this. */
#ifndef RSBG_GPU_SETUP_H
#define RSBG_GPU_SETUP_H

#include "features/ball.h"
#include "features/excerpt.h"
#include "features/neighbours.h"
#include "gpu/model/probes.h"

/* The origin of padding. Entries are counted in 32 bits, which limits a matrix on a GPU. */
#define NO_ORIGIN UINT32_MAX

enum {
    SCAN_RUN = 32,        /* numbers for one thread */
    GROUP_ENTRIES = 1024, /* for one group of lanes */
    MOST_USES = 2047,     /* of a column, that are told apart */
    WINDOW_BITS = 13      /* of a sorting key, for the place in its window */
};

/* Who does an item: a thread; a group of lanes, for one or for GROUP_ENTRIES of them; a thread that
 * is alone in its block; or any thread of a few blocks, which have a table in shared memory. */
enum manner { BY_THREAD, BY_GROUP, BY_ENTRIES, BY_LONE_THREAD, BY_FEW_BLOCKS };

/* Each is a kernel, and does `count` items. */
/* clang-format off */
#define STAGES(STAGE) \
    STAGE(sum_runs, BY_THREAD)            STAGE(spread_sums, BY_THREAD)       \
    STAGE(gather_values, BY_THREAD)       STAGE(narrow_starts, BY_THREAD)     \
    STAGE(read_starts, BY_THREAD)         STAGE(read_columns, BY_ENTRIES)     \
    STAGE(weigh_triangles, BY_ENTRIES)    STAGE(find_neighbours, BY_LONE_THREAD) \
    STAGE(take_census, BY_FEW_BLOCKS)     STAGE(run_probes, BY_LONE_THREAD)   \
    STAGE(count_uses, BY_THREAD)          STAGE(count_columns, BY_FEW_BLOCKS) \
    STAGE(mark_hot, BY_THREAD)            STAGE(number_hot, BY_THREAD)        \
    STAGE(compare_lengths, BY_THREAD)     STAGE(compare_rows, BY_ENTRIES)     \
    STAGE(mark_groups, BY_THREAD)         STAGE(list_groups, BY_THREAD)       \
    STAGE(cover_block_rows, BY_THREAD)    STAGE(weigh_block_rows, BY_THREAD)  \
    STAGE(sort_block_rows, BY_THREAD)     STAGE(cut_slices, BY_THREAD)        \
    STAGE(list_slices, BY_THREAD)         STAGE(measure_slices, BY_GROUP)     \
    STAGE(write_slices, BY_GROUP)         STAGE(measure_ell, BY_THREAD)       \
    STAGE(write_ell, BY_THREAD)           STAGE(compare_triangles, BY_ENTRIES) \
    STAGE(take_excerpt, BY_THREAD)        STAGE(grow_balls, BY_LONE_THREAD)   \
    STAGE(measure_codes, BY_GROUP)        STAGE(write_codes, BY_GROUP)
/* clang-format on */

#define STAGE_NAME(name, manner) name##_stage,
enum setup_stage { STAGES(STAGE_NAME) SETUP_STAGE_COUNT };

/* Two counts that one scan adds up, in the two halves of a number. */
ANYWHERE int64_t pair_of(int64_t high, int64_t low)
{
    return (int64_t)((uint64_t)high << 32 | (uint64_t)low);
}

ANYWHERE uint32_t high_of(int64_t pair)
{
    return (uint32_t)((uint64_t)pair >> 32);
}

ANYWHERE uint32_t low_of(int64_t pair)
{
    return (uint32_t)pair;
}

/* A view's CSR arrays. */
struct device_csr {
    struct pattern pattern;
    const void *values;    /* the matrix's */
    const int64_t *origin; /* as in the view */
    int value_size;
};

/* What the caller's arrays turn out to be; all sums start at zero. */
struct verdict {
    unsigned long long faults, hash, imbalance;
};

/* The one argument of all stages. Every pointer is to the device. */
struct setup {
    int64_t count;
    struct device_csr source;
    void *values;     /* to be filled, */
    uint32_t *origin; /* and for each the entry of the matrix that it is; may be NULL */

    /* What a scan turns into the sums of those before, one more than were marked */
    int64_t *numbers, *run_sums;
    int64_t length;

    struct {
        const void *starts, *columns;
        bool wide;
        int base;
        int64_t entries;
        struct numbers numbers;
        enum symmetry symmetry;
        double allowance; /* as rounding_allowance, or 0 */
        struct verdict *verdict;
    } given;

    struct {
        struct findings *findings;
        struct neighbours *neighbours;
        struct excerpt_shape shape;
        struct excerpt_entry *excerpt;
        struct ball *balls;
        uint64_t seed;
        uint32_t *uses; /* of each column, modulo `counters` */
        uint32_t counters;
        uint32_t *columns_with; /* so many uses, up to MOST_USES */
    } sample;

    struct {
        uint32_t least_uses, ties; /* so many of the columns with just that many are hot too */
        int32_t *aliases;          /* or NULL: each column itself, or ~n for the n-th hot one */
        int32_t *columns;
    } hot;

    struct blocking blocking;
    uint8_t *differs;      /* each row, from the one before */
    int32_t *first_rows;   /* off the grid: of each block row, and one more */
    struct pattern blocks; /* a row for each block row; a block is known by its first column */

    struct slicing slicing;
    int32_t *keys, *sorted;   /* of the block rows; in each window, as they were and as they go */
    int64_t *cuts;            /* before each of the sorted: slices, and slots for partial sums */
    int32_t *positions;       /* of each slice's first block row, among the sorted */
    int64_t *places;          /* before each slice: values and words, in units of SLICE_ALIGNMENT */
    unsigned long long *gaps; /* values that are only there for alignment */
    struct slice *slices;
    uint32_t *words;

    struct {
        enum codec codec;
        void *values;
    } coding;

    int32_t *vendor_starts, *vendor_columns;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Within a module: what to give the runtime's launch function. */
const void *stage_address(enum setup_stage stage);

#ifdef __cplusplus
}
#endif

#endif
