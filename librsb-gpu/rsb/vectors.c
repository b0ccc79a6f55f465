#include "rsb/vectors.h"

#include "rsb/rsb.h"

#include <string.h>

/* Rows of vectors as contiguous lines: line k begins at row k · down, in vector k · across. */
struct lines {
    int64_t count, length, down, across;
};

static struct lines lines_of(const struct vector_shape *shape, struct range rows, int64_t leading)
{
    int64_t size = range_size(rows);
    if (!shape->row_major)
        return (struct lines){size ? shape->count : 0, size, 0, 1};
    if (leading == shape->count)
        return (struct lines){size > 0, size * shape->count, 0, 0};
    return (struct lines){size, shape->count, 1, 0};
}

static char *line_at(const struct vector_shape *shape, struct vectors v, struct range rows,
                     struct lines lines, int64_t k)
{
    return vectors_at(shape, v, rows.begin + k * lines.down, k * lines.across);
}

void vectors_scale(const struct vector_shape *shape, struct vectors y, struct range rows,
                   double _Complex beta)
{
    struct lines lines = lines_of(shape, rows, y.leading);
    for (int64_t k = 0; k < lines.count && beta != 1; k++)
        if (beta == 0)
            memset(line_at(shape, y, rows, lines, k), 0, (size_t)(lines.length * shape->size));
        else
            shape->kernels->scale(line_at(shape, y, rows, lines, k), lines.length, beta);
}

void vectors_add(const struct vector_shape *shape, struct vectors y, struct vectors x,
                 struct range rows)
{
    struct lines lines = lines_of(shape, rows, max64(y.leading, x.leading));
    for (int64_t k = 0; k < lines.count; k++)
        shape->kernels->add(line_at(shape, y, rows, lines, k), line_at(shape, x, rows, lines, k),
                            lines.length);
}

/* A few rows at a time: whole cache lines of one vector, and few enough to stay in the nearest
 * cache.
 */
static inline __attribute__((always_inline)) void restack_sized(struct vectors by_rows,
                                                                struct vectors by_columns,
                                                                struct range rows, int64_t count,
                                                                bool into_rows, int64_t size)
{
    enum { TOGETHER = 16 };
    for (int64_t first = rows.begin; first < rows.end; first += TOGETHER)
        for (int64_t v = 0; v < count; v++) {
            char *across = by_rows.data + (first * by_rows.leading + v) * size;
            char *down = by_columns.data + (v * by_columns.leading + first) * size;
            for (int64_t left = min64(TOGETHER, rows.end - first); left > 0;
                 left--, across += by_rows.leading * size, down += size)
                memcpy(into_rows ? across : down, into_rows ? down : across, (size_t)size);
        }
}

void vectors_restack(const struct vector_shape *shape, struct vectors by_rows,
                     struct vectors by_columns, struct range rows, bool into_rows)
{
    if (shape->size == 4)
        restack_sized(by_rows, by_columns, rows, shape->count, into_rows, 4);
    else if (shape->size == 8)
        restack_sized(by_rows, by_columns, rows, shape->count, into_rows, 8);
    else
        restack_sized(by_rows, by_columns, rows, shape->count, into_rows, 16);
}

void vectors_pack(const struct vector_shape *shape, struct vectors packed, struct vectors x,
                  struct range rows, const uint32_t *original)
{
    if (shape->row_major)
        for (int64_t i = rows.begin; i < rows.end; i++)
            memcpy(vectors_at(shape, packed, i, 0), vectors_at(shape, x, original[i], 0),
                   (size_t)(shape->count * shape->size));
    else if (range_size(rows))
        for (int64_t v = 0; v < shape->count; v++)
            gather_scalars(vectors_at(shape, packed, rows.begin, v), vectors_at(shape, x, 0, v),
                           original + rows.begin, range_size(rows), (size_t)shape->size);
}

void vectors_add_unpacked(const struct vector_shape *shape, struct vectors y, struct vectors packed,
                          struct range rows, const uint32_t *original)
{
    int64_t together = shape->row_major ? shape->count : 1;
    for (int64_t v = 0; v < shape->count; v += together)
        for (int64_t i = rows.begin; i < rows.end; i++)
            shape->kernels->add(vectors_at(shape, y, original[i], v),
                                vectors_at(shape, packed, i, v), together);
}
