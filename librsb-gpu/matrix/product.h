/* Y = alpha op(A) X + beta Y, as every back end receives it, and the oracle that they answer to. */
#ifndef RSBG_MATRIX_PRODUCT_H
#define RSBG_MATRIX_PRODUCT_H

#include "matrix/matrix.h"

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

/* The product by the plainest loop, summed in double precision. */
rsbg_status matrix_reference_product(const rsbg_matrix *matrix, const struct product *product,
                                     rsbg_error *error);

#endif
