/* A new numbering of a square pattern's rows and columns, in which neighbours lie close together.
 */
#ifndef RSBG_MATRIX_ORDERING_H
#define RSBG_MATRIX_ORDERING_H

#include "matrix/matrix.h"

/* Writes the old number of each new row, and uses one place more. Threads do not change it. */
rsbg_status ordering_find(uint32_t *order, const struct pattern *pattern, rsbg_error *error);

/* The new number of each old row; NULL if memory ran out. */
uint32_t *ordering_invert(const uint32_t *order, int32_t rows, int threads);

/* Entry k of `out` is entry (*origin)[k] of `pattern`; `origin` may be NULL. Both are the caller's
 * to free, after a failure too. */
rsbg_status ordering_apply(struct pattern *out, int64_t **origin, const uint32_t *order,
                           const uint32_t *inverse, const struct pattern *pattern, int threads,
                           rsbg_error *error);

#endif
