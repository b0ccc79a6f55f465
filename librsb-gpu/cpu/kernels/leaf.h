/* A leaf: the piece of a matrix that one call of a serial kernel multiplies. */
#ifndef RSBG_CPU_KERNELS_LEAF_H
#define RSBG_CPU_KERNELS_LEAF_H

#include "base/constants.h"
#include "cpu/encodings/table.h"

#include <rsb-gpu.h>

#include <stdbool.h>
#include <stddef.h>

/* Raise it with any change to kernels or layouts that makes earlier measurements stale. */
enum { KERNEL_VERSION = 1 };

/* The rows of a slice, and the length of a diagonal. */
enum { STRIP = 8 };

/* A leaf is a sequence of strips: some rows, swept once from left to right in steps. Its indices
 * lie apart from its values, and are 16-bit offsets from the corner of its box. Those of a strip
 * are its first row, the number of its steps, and a column for each step; a step holds one value.
 * The form of an encoding says where it differs: */
enum {
    BLOCKED = 1,       /* a step holds an r x c block, along its longer side */
    SKEWED = 2,        /* or the values at (row + k, column + k), for k < STRIP */
    LISTS_COLUMNS = 4, /* or a value for each of STRIP rows, and has a column for each */
    LISTS_ROWS = 8,    /* a strip names all of its STRIP rows */
    SINGLE_STEPS = 16, /* a strip has one step, and does not say so */
    WHOLE_ROWS = 32 /* CSR: a strip for each row, as long as `starts` says; the matrix's columns */
};

#define KERNEL_SET(name, ...) name##_kernels,
#define KERNEL_FORM(name, body, form) form,

enum kernel_set { CPU_ENCODINGS(KERNEL_SET, IGNORED) blocks_kernels };

static inline unsigned form_of_kernels(enum kernel_set set)
{
    static const unsigned forms[] = {CPU_ENCODINGS(KERNEL_FORM, IGNORED) BLOCKED};
    return forms[set];
}

/* Whether a step has a lane for each of STRIP rows. */
#define HAS_LANES(form) ((form) & (SKEWED | LISTS_COLUMNS))

/* How a leaf holds the values of a step. */
enum storage {
    STORAGE_WHOLE,
    STORAGE_FLOATS, /* doubles, as floats */
    STORAGE_STEPS,  /* 16 bits: where they begin in its table of distinct steps */
    STORAGE_BYTES,  /* a byte for each: its place in its table of distinct values */
    STORAGE_COUNT
};

/* Only these have kernels for a smaller storage, and only to gather or to do both. */
#define HAS_KERNELS_FOR(storage, form, r, c)                                                       \
    (HAS_LANES(form) ||                                                                            \
     ((form)&BLOCKED && (storage) != STORAGE_BYTES && (r) == (c) && (r) >= 2 && (r) <= 6))

static inline bool has_table(enum storage storage)
{
    return storage == STORAGE_STEPS || storage == STORAGE_BYTES;
}

static inline int64_t stored_step_bytes(enum storage storage, int64_t values, int64_t scalar_bytes)
{
    if (has_table(storage))
        return storage == STORAGE_STEPS ? (int64_t)sizeof(uint16_t) : values;
    return values * scalar_bytes / (storage == STORAGE_FLOATS ? 2 : 1);
}

struct range {
    int32_t begin, end;
};

struct leaf {
    struct range rows, cols; /* the box: kernels touch no element of x or y outside it */
    enum kernel_set kernels;
    int r, c;
    int64_t strips;
    const int64_t *starts;
    int32_t cols_left; /* from the box's first to the end of the matrix */
    bool scattered;    /* CSR whose columns lie so far apart that it pays to prefetch x */
    const void *indices;
    void *values;
    int64_t stride; /* bytes from one stream of values to the next; 0 if there is one only */
    enum storage storage;
    int words; /* in the table */
    const void *table;
};

/* A core fetches half as much again from memory if it reads several streams side by side, as its
 * prefetcher runs only so far ahead in each. So all but the smallest steps are dealt out in turn,
 * like cards: step k is number k / STREAMS in stream k % STREAMS. */
enum { STREAMS = 4 };

static inline bool is_dealt(unsigned form, int64_t whole_step_bytes, enum storage storage)
{
    return (whole_step_bytes > 32 || HAS_LANES(form)) && !has_table(storage);
}

static inline bool block_is_column_major(int r, int c)
{
    return r > c;
}

/* What a kernel does with a value a at (i, j). One triangle stands for a whole matrix by both. */
enum sweep {
    SWEEP_GATHER = 1,  /* y[i] += alpha a x[j] */
    SWEEP_SCATTER = 2, /* y[j] += alpha a x[i] */
    SWEEP_BOTH = 3
};

enum { SWEEP_COUNT = 3 };

/* x and y point at the corner of the box. */
struct operands {
    const void *x;
    void *y;
    double _Complex alpha;
    bool conjugate;   /* of a */
    int64_t ldx, ldy; /* for many vectors, which are row-major */
};

struct call {
    struct operands gather, scatter;
    int vectors;
};

typedef void kernel(const struct leaf *leaf, const struct call *call);

/* All kernels of one type and one instruction set. The last subscript is sweep - 1. */
struct kernels {
    const struct kernels *narrower; /* serves where an entry is NULL */
    kernel *blocks[MAX_BLOCK][MAX_BLOCK][SWEEP_COUNT];
    kernel *others[blocks_kernels][SWEEP_COUNT];
    kernel *coded_squares[MAX_BLOCK][STORAGE_COUNT][SWEEP_COUNT];
    kernel *coded_others[blocks_kernels][STORAGE_COUNT][SWEEP_COUNT];
    int many_width; /* the most vectors that the next two take in a call */
    kernel *many_blocks[MAX_BLOCK][SWEEP_COUNT];
    kernel *many_others[blocks_kernels][SWEEP_COUNT];
    void (*scale)(void *y, int64_t count, double _Complex beta);
    void (*add)(void *y, const void *x, int64_t count);
    double (*read)(const void *array, int64_t bytes); /* as fast as can be: the bandwidth probe */
};

/* The instruction set must run here. */
const struct kernels *kernels_for(enum isa isa, rsbg_type type);

/* NULL if the leaf's values must first be made whole. */
static inline kernel *kernel_for(const struct kernels *kernels, const struct leaf *leaf,
                                 enum sweep sweep, bool many)
{
    const bool blocks = leaf->kernels == blocks_kernels;
    if (!kernels || (many && leaf->storage))
        return NULL;
    kernel *const *sweeps =
        many ? (blocks ? kernels->many_blocks[leaf->r - 1] : kernels->many_others[leaf->kernels])
        : leaf->storage ? (blocks ? kernels->coded_squares[leaf->r - 1]
                                  : kernels->coded_others[leaf->kernels])[leaf->storage]
        : blocks        ? kernels->blocks[leaf->r - 1][leaf->c - 1]
                        : kernels->others[leaf->kernels];
    return sweeps[sweep - 1] ? sweeps[sweep - 1] : kernel_for(kernels->narrower, leaf, sweep, many);
}

#endif
