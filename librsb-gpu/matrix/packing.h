/* A new numbering of the columns, the busiest first and the empty ones left out. In a power-law
 * matrix, the part of x that most entries read then fits a cache. */
#ifndef RSBG_MATRIX_PACKING_H
#define RSBG_MATRIX_PACKING_H

#include "matrix/matrix.h"

/* Columns are ranked by the logarithm of their count. Within a rank they keep their order, so that
 * packing x is a few forward passes, and sorting a row is a matter of counting. */
enum { PACKING_RANKS = 12 };

struct packing {
    int32_t cols;
    uint32_t *original; /* of each packed column */
    int32_t *packed;    /* of each original column that is not empty */
    int32_t rank_end[PACKING_RANKS];
};

rsbg_status packing_create(struct packing *packing, const struct pattern *pattern, int threads,
                           rsbg_error *error);
void packing_destroy(struct packing *packing);

/* Renumbers and sorts the entries [begin, end) of one row into `columns`, and notes in `origin`
 * which entry each was, unless that is NULL. */
void packing_apply_to_row(const struct packing *packing, const struct pattern *pattern,
                          int64_t begin, int64_t end, int32_t *columns, int64_t *origin);

/* Entry k of `out` is entry (*origin)[k] of `pattern`. With `rows_too`, the pattern must be
 * symmetric, and its rows are renumbered like its columns. */
rsbg_status packing_apply(struct pattern *out, int64_t **origin, const struct packing *packing,
                          const struct pattern *pattern, bool rows_too, int threads,
                          rsbg_error *error);

#endif
