/* How a pattern reads x, from samples of it. */
#ifndef RSBG_FEATURES_LOCALITY_H
#define RSBG_FEATURES_LOCALITY_H

#include "features/view.h"
#include "machine/machine.h"

/* Misses are per entry, and leave out those that follow on from the cache line before, which the
 * hardware foresees. */
struct locality {
    double near_misses; /* of the first-level cache */
    double far_misses;  /* of the second */
    double stalls;      /* waits for memory that no other read shares */
    int64_t reach;      /* the most columns between an entry and the diagonal */
};

/* x has `element_bytes` for each column. A triangle is judged by the whole pattern. */
rsbg_status near_misses_of(double *misses, const struct view *view, const struct machine *machine,
                           int64_t element_bytes, rsbg_error *error);

/* A line stays in the second-level cache for `panel_entries` entries. */
rsbg_status locality_of(struct locality *locality, const struct view *view,
                        const struct machine *machine, int64_t element_bytes, int64_t panel_entries,
                        rsbg_error *error);

#endif
