/* Y = alpha op(A) X + beta Y, as every back end receives it, and the oracle that they answer to. */
#ifndef RSBG_MATRIX_PRODUCT_H
#define RSBG_MATRIX_PRODUCT_H

#include "matrix/matrix.h"

/* Within the library there is a fourth operation, the conjugate that is not transposed. */
static inline rsbg_transpose op_of(bool transposes, bool conjugates)
{
    return (rsbg_transpose)(conjugates ? 3 - transposes : transposes);
}

static inline bool op_transposes(rsbg_transpose op)
{
    return op == RSBG_TRANS || op == RSBG_CONJ_TRANS;
}

static inline bool op_conjugates(rsbg_transpose op)
{
    return op >= RSBG_CONJ_TRANS;
}

struct product {
    rsbg_transpose op;
    double _Complex alpha, beta;
    const void *x;
    void *y;
    int64_t
        vectors; /* one column-major vector needs no leading dimensions; one row-major is strided */
    rsbg_order order;
    int64_t ldx, ldy;
    bool on_device; /* x and y are device pointers, and the work is queued on `stream` */
    void *stream;
};

/* y = op(A) x for one vector on the host. */
static inline struct product product_of(rsbg_transpose op, const void *x, void *y)
{
    return (struct product){.op = op, .alpha = 1, .x = x, .y = y, .vectors = 1};
}

/* Where element `index` of vector number `vector` lies. */
static inline int64_t element_offset(rsbg_order order, int64_t leading, int64_t index,
                                     int64_t vector)
{
    return order == RSBG_ROW_MAJOR ? index * leading + vector : vector * leading + index;
}

/* The product for at most `count` of its vectors, from number `first`. */
static inline struct product product_part(const struct product *product, rsbg_type type,
                                          int64_t first, int64_t count)
{
    struct product part = *product;
    part.vectors = count < product->vectors - first ? count : product->vectors - first;
    if (first && part.x)
        part.x = (const char *)part.x +
                 element_offset(part.order, part.ldx, 0, first) * (int64_t)type_size(type);
    if (first && part.y)
        part.y = (char *)part.y +
                 element_offset(part.order, part.ldy, 0, first) * (int64_t)type_size(type);
    return part;
}

/* The product by the plainest loop, summed in double precision, for the three public operations. */
rsbg_status matrix_reference_product(const rsbg_matrix *matrix, const struct product *product,
                                     rsbg_error *error);

#endif
