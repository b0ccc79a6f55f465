/* Whether a square pattern is a mesh in a poor order, and a better one. */
#ifndef RSBG_FEATURES_DISORDER_H
#define RSBG_FEATURES_DISORDER_H

#include "features/view.h"

/* From samples. x has `element_bytes` for each column. */
rsbg_status is_disordered(bool *out, const struct view *view, int64_t element_bytes,
                          rsbg_error *error);

/* The old number of each new row. It lasts as long as the matrix. */
rsbg_status ordering_of(const uint32_t **order, const struct view *view, rsbg_error *error);

#endif
