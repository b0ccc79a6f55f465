/* A parallel, stable counting sort of entries by row. Each thread owns a range of rows and picks
 * their entries from the input, so it needs no counters of its own and no atomics. It skips the
 * chunks of input that cannot hold any: in a banded matrix, nearly all of the other threads'. */
#ifndef RSBG_MATRIX_SORTER_H
#define RSBG_MATRIX_SORTER_H

#include "matrix/rows.h"

struct sorter {
    struct coordinates entries;
    int64_t chunks;
    struct row_range *extents; /* of each chunk; to be freed */
    int parts;
};

/* False if memory ran out. */
bool sorter_create(struct sorter *sorter, struct coordinates entries, int threads);

void sorter_count(const struct sorter *sorter, int64_t *lengths);

/* Puts each entry at next[row]++, which must rise with the row: its column in `columns`, and its
 * number, or the complement of that, in `origin`. */
void sorter_place(const struct sorter *sorter, int64_t *next, int32_t *columns,
                  struct indices origin, bool complement);

#endif
