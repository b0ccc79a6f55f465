/* What the host and our GPU kernels agree on: the sliced layout, and the one argument that every
 * kernel takes. Both C and C++ include this.
 *
 * A slice is the work of 32 lanes: up to 32 block rows of one height, each dealt out to 1, 2, ...
 * or 32 neighbouring lanes. In one step every lane that has a block left multiplies it. A step
 * stores only those lanes, element by element: element (i, j) of the n-th of `count` busy lanes is
 * at (j height + i) count + n. So reads are contiguous, and uneven rows need no padding. */
#ifndef RSBG_GPU_LAUNCH_H
#define RSBG_GPU_LAUNCH_H

#include "codec/codec.h"

#include <rsb-gpu.h>

#include <stdbool.h>
#include <stddef.h>

enum {
    SLICE_LANES = 32,
    MAX_SPLIT = 5, /* all lanes on one row */
    PAGE_BITS = 11,
    PAGE_COLUMNS = 1 << PAGE_BITS,
    MAX_PAGES = SLICE_LANES,
    SLICE_ALIGNMENT = 4,        /* in values, and in words */
    OVERREAD = 9 * SLICE_LANES, /* idle lanes read, and ignore, up to so many past a slice's last */
    TABLE_UNITS = TABLE_VALUES / SLICE_ALIGNMENT, /* and look up codes so far before the first */
    VECTOR_GROUP = 8,                             /* vectors that share one pass over the matrix */
    BLOCK_THREADS = 128,
    HOT_BLOCK_THREADS = 1024
};

enum indexing {
    INDEXING_PAGED,    /* 16 bits: one of the slice's pages, and a column within it */
    INDEXING_DIAGONAL, /* none: in step s, lane n reads column pages[s] + n */
    INDEXING_WIDE      /* 32 bits; ~n stands for the n-th hot column */
};

enum slice_storage {
    SLICE_WHOLE,
    SLICE_FLOATS,
    SLICE_CODES,   /* of a byte each */
    SLICE_CONSTANT /* a table of one value, and no codes */
};

/* A table grows backwards from its slice's codes, so its size need not be known: word n lies at
 * -1 - n. A code counts forwards, from where the largest table would begin. */
#define CODE_OF_WORD(n) (TABLE_VALUES - 1 - (n))

/* Its words hold, in this order: the first column of each page; if `listed`, 16 bits for each block
 * row to add to `row`; if `partial`, a struct piece; and the blocks' indices. */
struct slice_head {
    uint32_t values, words; /* where they begin, in units of SLICE_ALIGNMENT */
    int32_t row;
    uint8_t block_rows, pages;
    uint8_t height : 4;
    uint8_t split : 4; /* a block row has 2^split lanes */
    uint8_t indexing : 2;
    uint8_t listed : 1;
    uint8_t partial : 1;
    uint8_t storage : 2;
};

struct slice {
    struct slice_head head;
    uint8_t lengths[SLICE_LANES]; /* the steps of each lane */
};

/* A block row too long for one slice takes several, each with a slot for its partial sums. */
struct piece {
    uint32_t first_slot, number, count;
};

enum { PIECE_WORDS = sizeof(struct piece) / sizeof(uint32_t) };

/* Device pointers. */
struct sliced_matrix {
    const struct slice *slices;
    const uint32_t *words;
    const void *values;
    const int32_t *hot_columns;
    void *hot_x;        /* x at the hot columns */
    void *partial_sums; /* r x VECTOR_GROUP for each slot */
    unsigned *arrivals; /* r for each slot; zero between products */
    uint32_t slice_count;
    int32_t cols, hot_count;
    int r, c;
};

/* Element `index` of vector number `vector` is at index · stride + vector · vector_stride. */
struct strided {
    void *base;
    int64_t stride, vector_stride;
};

enum kernel {
    KERNEL_BLOCKS,    /* y = alpha A x + beta y; one for each r and c */
    KERNEL_DIAGONALS, /* the same for 1 x 1, where slices may be of diagonals */
    KERNEL_HOT,       /* or with hot_x in shared memory */
    KERNEL_MIRRORED,  /* y += alpha A x from the lower triangle; one for each r = c */
    KERNEL_SCATTERED, /* y += alpha A^T x */
    KERNEL_MANY_ROWS, /* Y = alpha A X + beta Y, a row's elements side by side in X */
    KERNEL_MANY_COLUMNS,
    KERNEL_PACK,    /* fills hot_x */
    KERNEL_COMBINE, /* Y = alpha X + beta Y over `count` rows; with no X, Y = beta Y */
    KERNEL_READ,    /* reads `count` times 16 bytes of x, to measure bandwidth */
    KERNEL_IDLE,    /* for `count` cycles */
    KERNEL_COUNT
};

struct kernel_key {
    enum kernel which;
    rsbg_type type;
    int r, c;
    enum codec codec;
};

/* Only these shapes have kernels for a codec. */
#define TAKES_CODECS(r, c) ((r) == (c) && (r) <= 6)

struct launch {
    struct sliced_matrix matrix;
    struct strided x, y;
    const uint32_t *x_rows, *y_rows; /* for KERNEL_COMBINE, if not NULL: the n-th row of X, of Y */
    double alpha[2], beta[2];        /* room for a scalar of the matrix's type */
    int64_t count;
    int vectors;
    bool conjugate;                       /* A, or for KERNEL_COMBINE, X */
    bool mirror_conjugate, mirror_negate; /* how the upper triangle follows from the lower */
};

/* The blocks that a lane asks for at once, with one vector. */
#define BATCH_STEPS(block_bytes)                                                                   \
    ((block_bytes) <= 24 ? 4 : (block_bytes) <= 32 ? 3 : (block_bytes) <= 48 ? 2 : 1)

/* With many vectors, a lane's registers hold the sums of only so many rows of a block. A taller
 * block's rows are shared evenly between groups of lanes. */
#define MOST_MANY_ROWS(value_size) ((value_size) > sizeof(double) ? 3 : 6)

/* The columns of so many rows that a lane asks for at once. */
#define MANY_STRIPS(rows) ((rows) <= 3 ? 2 : 1)

static inline int many_groups(int r, size_t value_size)
{
    return (r - 1) / MOST_MANY_ROWS(value_size) + 1;
}

static inline int many_rows(int r, size_t value_size)
{
    return (r - 1) / many_groups(r, value_size) + 1;
}

#ifdef __cplusplus
extern "C" {
#endif

/* Within a module: what to give the runtime's launch function. */
const void *kernel_address(struct kernel_key key);

#ifdef __cplusplus
}
#endif

#endif
