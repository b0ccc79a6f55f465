/* A tile: a rectangle of a pattern, not yet encoded. */
#ifndef RSBG_CPU_RSB_TILE_H
#define RSBG_CPU_RSB_TILE_H

#include "base/arithmetic.h"
#include "cpu/kernels/leaf.h"

/* Neighbouring entries of one row; never none. */
struct run {
    int64_t begin;
    int32_t row, length;
};

struct box {
    struct range rows, cols;
};

struct tile {
    const int32_t *columns; /* of the whole pattern */
    const struct run *runs; /* one for each row that is not empty, in order */
    int64_t count, entries;
    int64_t base;      /* the first entry */
    struct box box;    /* the least that holds the entries */
    struct box frame;  /* padding should stay inside this, */
    struct box matrix; /* and must stay inside this */
};

static inline int32_t range_size(struct range range)
{
    return range.end - range.begin;
}

static inline bool range_holds(struct range outer, struct range inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static inline struct range range_overlap(struct range a, struct range b)
{
    int32_t begin = (int32_t)max64(a.begin, b.begin);
    return (struct range){begin, (int32_t)max64(begin, min64(a.end, b.end))};
}

static inline struct range range_hull(struct range a, struct range b)
{
    if (range_size(a) == 0)
        return b;
    return (struct range){(int32_t)min64(a.begin, b.begin), (int32_t)max64(a.end, b.end)};
}

/* Points the tile at these runs, and finds their box. */
void tile_set_runs(struct tile *tile, const struct run *runs, int64_t count);

/* Whether `second` is the next row and has nearly the same columns, as the unknowns of one node of
 * a mesh do. */
bool runs_resemble(const int32_t *columns, struct run first, struct run second);

#endif
