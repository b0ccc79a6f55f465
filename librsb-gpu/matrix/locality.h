/* How a pattern reads x, from samples of it. */
#ifndef RSBG_MATRIX_LOCALITY_H
#define RSBG_MATRIX_LOCALITY_H

#include "machine/machine.h"
#include "matrix/packing.h"

/* Misses are per entry, and leave out those that follow on from the cache line before, which the
 * hardware foresees. */
struct locality {
    double near_misses; /* of the first-level cache */
    double far_misses;  /* of the second */
    double stalls;      /* waits for memory that no other read shares */
    int64_t reach;      /* the most columns between an entry and the diagonal */
};

/* x has `element_bytes` for each column, renumbered by `packing` unless that is NULL. A line stays
 * in the second-level cache for `panel_entries` entries. */
rsbg_status locality_estimate(struct locality *locality, const struct pattern *pattern,
                              const struct packing *packing, const struct machine *machine,
                              int64_t element_bytes, int64_t panel_entries, rsbg_error *error);

#endif
