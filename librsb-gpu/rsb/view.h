/* The pattern that a layout stores: the matrix's own, or a transposed or packed copy of it. */
#ifndef RSBG_RSB_VIEW_H
#define RSBG_RSB_VIEW_H

#include "matrix/packing.h"

struct view {
    struct pattern pattern;
    int64_t *origin; /* each entry's place in the matrix; NULL if the pattern is the matrix's own */
    int32_t unpacked_cols;
    struct packing packing;
};

rsbg_status view_create(struct view *view, const struct pattern *pattern, bool transposed,
                        bool packed, int threads, rsbg_error *error);
void view_destroy(struct view *view);

#endif
