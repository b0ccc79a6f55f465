/* The checks that products and solves share. */
#ifndef RSBG_API_VECTORS_H
#define RSBG_API_VECTORS_H

#include "matrix/product.h"

/* The operation, the order and the number of vectors. */
rsbg_status check_form(const struct product *product, rsbg_error *error);

/* The `length` by `vectors` array `name`, with its leading dimension. */
rsbg_status check_vectors(const char *name, const void *array, int64_t length, int64_t leading,
                          const struct product *product, size_t size, rsbg_error *error);

#endif
