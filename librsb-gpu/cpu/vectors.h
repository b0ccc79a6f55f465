/* Some dense vectors side by side, and what a product does to ranges of their rows. */
#ifndef RSBG_CPU_VECTORS_H
#define RSBG_CPU_VECTORS_H

#include "cpu/rsb/tile.h"
#include "transform/transform.h"

/* All the vectors of one product agree in these. */
struct vector_shape {
    const struct kernels *kernels;
    int64_t size; /* of a scalar */
    int64_t count;
    bool row_major;
};

struct vectors {
    char *data;
    int32_t first; /* the row that `data` points at */
    int64_t leading;
};

static inline char *vectors_at(const struct vector_shape *shape, struct vectors v, int64_t row,
                               int64_t vector)
{
    row -= v.first;
    return v.data +
           shape->size * (shape->row_major ? row * v.leading + vector : vector * v.leading + row);
}

/* Vectors that fill `buffer` with no gaps. */
static inline struct vectors vectors_in(const struct vector_shape *shape, void *buffer,
                                        struct range rows)
{
    return (struct vectors){buffer, rows.begin, shape->row_major ? shape->count : range_size(rows)};
}

/* y = beta y; with beta = 0, y is not read. */
void vectors_scale(const struct vector_shape *shape, struct vectors y, struct range rows,
                   double _Complex beta);

/* y += x */
void vectors_add(const struct vector_shape *shape, struct vectors y, struct vectors x,
                 struct range rows);

/* ---- On all of a plan's threads ---- */

struct crowd {
    const struct kernels *kernels;
    int64_t size;      /* of a scalar */
    int threads, team; /* as in struct job */
};

/* The same vectors by rows, with no gaps, and by columns. */
struct stack {
    char *by_rows, *by_columns;
    int64_t leading, count;
    int32_t length;
};

void vectors_restack(const struct crowd *crowd, struct stack stack, bool into_rows);

/* As a workshop's method `select`. */
void vectors_select(const struct crowd *crowd, struct selection selection,
                    const struct product *product);

#endif
