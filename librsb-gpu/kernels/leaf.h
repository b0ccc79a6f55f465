/* A leaf: the piece of a matrix that one call of a serial kernel multiplies. */
#ifndef RSBG_KERNELS_LEAF_H
#define RSBG_KERNELS_LEAF_H

#include "base/options.h"

/* Raise it with any change to kernels or layouts that makes earlier measurements stale. */
enum { KERNEL_VERSION = 1 };

/* The rows of a slice, and the length of a diagonal. */
enum { STRIP = 8 };

/* A leaf is a sequence of strips: some rows, swept once from left to right. Its indices are 16-bit
 * offsets from the corner of its box, and lie apart from its values.
 *
 *   encoding    indices of a strip             values of a step
 *   BLOCKS      row, steps, a column a step    an r x c block, along its longer side
 *   DIAGONALS   row, steps, a column a step    (row + k, column + k) for k < STRIP
 *   ELL         row, steps,                    one for each of STRIP rows from there on
 *               STRIP columns a step
 *   SLICES      STRIP rows, steps,             one for each of the rows
 *               STRIP columns a step
 *   COO         row, column                    one
 *   CSR         as BLOCKS, but 32 bits wide    one */
enum encoding {
    ENCODING_BLOCKS,
    ENCODING_DIAGONALS,
    ENCODING_ELL,
    ENCODING_SLICES,
    ENCODING_COO,
    ENCODING_CSR,
    ENCODING_COUNT
};

static inline bool lists_rows(enum encoding encoding)
{
    return encoding == ENCODING_SLICES;
}

static inline bool lists_columns(enum encoding encoding)
{
    return encoding == ENCODING_SLICES || encoding == ENCODING_ELL;
}

struct range {
    int32_t begin, end;
};

struct leaf {
    struct range rows, cols; /* the box: kernels touch no element of x or y outside it */
    enum encoding encoding;
    int r, c;
    int64_t strips;
    const void *indices;
    void *values;
    int64_t stride; /* bytes from one stream of values to the next; 0 if there is one only */
};

/* A core fetches half as much again from memory if it reads several streams side by side, as its
 * prefetcher runs only so far ahead in each. So all but the smallest steps are dealt out in turn,
 * like cards: step k is number k / STREAMS in stream k % STREAMS. */
enum { STREAMS = 4 };

static inline bool is_dealt(enum encoding encoding, int64_t step_bytes)
{
    return step_bytes > 32 || encoding == ENCODING_DIAGONALS || lists_columns(encoding);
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
    kernel *others[ENCODING_COUNT][SWEEP_COUNT];
    int many_width; /* the most vectors that the next two take in a call */
    kernel *many_blocks[MAX_BLOCK][SWEEP_COUNT];
    kernel *many_others[ENCODING_COUNT][SWEEP_COUNT];
    void (*scale)(void *y, int64_t count, double _Complex beta);
    void (*add)(void *y, const void *x, int64_t count);
    double (*read)(const void *array, int64_t bytes); /* as fast as can be: the bandwidth probe */
};

/* The instruction set must run here. */
const struct kernels *kernels_for(enum isa isa, rsbg_type type);

static inline kernel *kernel_for(const struct kernels *kernels, const struct leaf *leaf,
                                 enum sweep sweep, bool many)
{
    bool blocks = leaf->encoding == ENCODING_BLOCKS;
    if (many)
        return (blocks ? kernels->many_blocks[leaf->r - 1]
                       : kernels->many_others[leaf->encoding])[sweep - 1];
    kernel *own = (blocks ? kernels->blocks[leaf->r - 1][leaf->c - 1]
                          : kernels->others[leaf->encoding])[sweep - 1];
    return own ? own : kernel_for(kernels->narrower, leaf, sweep, false);
}

#endif
