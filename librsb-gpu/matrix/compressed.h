/* The indices of a caller's CSR or CSC arrays, checked and copied in one pass. */
#ifndef RSBG_MATRIX_COMPRESSED_H
#define RSBG_MATRIX_COMPRESSED_H

#include "matrix/matrix.h"

struct compressed {
    struct indices starts, indices;
    int64_t entries;
    int base;
    bool in_place; /* the indices have 32 bits and count from 0, and are only to be checked */
};

enum soundness { COMPRESSED_IN_ORDER, COMPRESSED_UNSORTED, COMPRESSED_BROKEN };

/* Fills a pattern that has its sizes and its room. */
enum soundness compressed_read(const struct pattern *pattern, const struct compressed *arrays,
                               int threads);

/* Copies indices[begin, end) as 32-bit ones from 0; if they are so already, `out` may be NULL.
 * False if one is not among the first `size`. */
bool indices_narrow(int32_t *out, struct indices indices, int64_t begin, int64_t end, int base,
                    int32_t size);

#endif
