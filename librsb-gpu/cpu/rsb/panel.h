/* The top of the tree. A panel is some rows, few enough for 16 bits and for their part of y to stay
 * in cache; a thread takes consecutive panels, and a quad-tree cuts each into leaves. */
#ifndef RSBG_CPU_RSB_PANEL_H
#define RSBG_CPU_RSB_PANEL_H

#include "cpu/rsb/tile.h"
#include "machine/machine.h"
#include "matrix/matrix.h"

/* The sizes that suit the caches. */
struct limits {
    int32_t rows;    /* of a panel */
    int32_t cols;    /* of a leaf */
    int64_t entries; /* of a leaf */
    int grain;       /* rows are cut at multiples of this */
};

struct limits limits_for(const struct machine *machine, rsbg_type type, int vectors);

/* A very long row is shared: it belongs to the panel that it starts in, but goes on in the next. */
struct panel {
    struct range rows;
    int64_t begin, end; /* entries */
    int thread;
};

/* Panels that cover the pattern, with an even share of entries and rows for each thread. */
rsbg_status panels_cut(struct panel **out, int64_t *count, const struct pattern *pattern,
                       struct limits limits, int threads, rsbg_error *error);

/* About how many entries such a panel has. */
int64_t panel_entries(const struct pattern *pattern, struct limits limits, int threads);

/* Gives the panels to other threads, if by `seconds` that shortens the longest thread's work. */
void panels_balance(struct panel *panels, const double *seconds, int64_t count, int threads);

enum part { PART_ALL, PART_BELOW_DIAGONAL, PART_DIAGONAL };

/* Writes the runs, of which there can be one more than the panel has rows, and counts them. */
int64_t panel_runs(struct run *runs, const struct pattern *pattern, const struct panel *panel,
                   enum part part);

/* A tile with no runs yet, framed by the panel. */
struct tile panel_tile(const struct pattern *pattern, const struct panel *panel, enum part part);

#endif
