/* The columns that most entries lie in. */
#ifndef RSBG_GPU_HOT_H
#define RSBG_GPU_HOT_H

#include "gpu/image.h"

/* Adds up to `most` of them to the image. `*aliases`, for the caller to free, has for each column
 * the column itself, or ~n if it is the n-th hot one. */
rsbg_status find_hot_columns(struct image *image, int32_t **aliases, const struct pattern *pattern,
                             int32_t most, rsbg_error *error);

#endif
