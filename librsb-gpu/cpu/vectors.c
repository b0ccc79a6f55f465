#include "cpu/vectors.h"

#include "machine/team.h"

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

static struct range share_of(int32_t count, int share, const struct crowd *crowd)
{
    return (struct range){(int32_t)share_start(count, share, crowd->threads),
                          (int32_t)share_start(count, share + 1, crowd->threads)};
}

/* ---- Restacking ---- */

struct restacking {
    const struct crowd *crowd;
    struct stack stack;
    bool into_rows;
};

/* A few rows at a time: whole cache lines of one vector, and few enough to stay in the nearest
 * cache. */
static inline __attribute__((always_inline)) void
restack_sized(struct stack stack, struct range rows, bool into_rows, int64_t size)
{
    enum { TOGETHER = 16 };
    for (int64_t first = rows.begin; first < rows.end; first += TOGETHER)
        for (int64_t v = 0; v < stack.count; v++) {
            char *across = stack.by_rows + (first * stack.count + v) * size;
            char *down = stack.by_columns + (v * stack.leading + first) * size;
            for (int64_t left = min64(TOGETHER, rows.end - first); left > 0;
                 left--, across += stack.count * size, down += size)
                memcpy(into_rows ? across : down, into_rows ? down : across, (size_t)size);
        }
}

static void restack_share(const void *context, __attribute__((unused)) int step, int share)
{
    const struct restacking *r = context;
    const struct range rows = share_of(r->stack.length, share, r->crowd);
    if (r->crowd->size == 4)
        restack_sized(r->stack, rows, r->into_rows, 4);
    else if (r->crowd->size == 8)
        restack_sized(r->stack, rows, r->into_rows, 8);
    else
        restack_sized(r->stack, rows, r->into_rows, 16);
}

void vectors_restack(const struct crowd *crowd, struct stack stack, bool into_rows)
{
    team_run(&(struct job){restack_share, &(struct restacking){crowd, stack, into_rows}, 1,
                           crowd->threads, crowd->team});
}

/* ---- Selecting rows ---- */

struct selecting {
    const struct crowd *crowd;
    struct selection selection;
    struct vector_shape shape;
    struct vectors x, y;
    double _Complex beta;
};

static inline __attribute__((always_inline)) void
pick_sized(char *to, const char *from, const uint32_t *places, int64_t count, size_t size)
{
    for (int64_t k = 0; k < count; k++, to += size)
        memcpy(to, from + places[k] * size, size);
}

/* to[k] = from[places[k]] */
static void pick_scalars(void *to, const void *from, const uint32_t *places, int64_t count,
                         size_t size)
{
    if (size == 4)
        pick_sized(to, from, places, count, 4);
    else if (size == 8)
        pick_sized(to, from, places, count, 8);
    else
        pick_sized(to, from, places, count, 16);
}

/* y = beta y, and then y[i] += x[rows[i]]. One vector is picked a handful at a time. */
static void add_picked(const struct selecting *s, struct range part)
{
    enum { HANDFUL = 256 };
    const struct vector_shape *shape = &s->shape;
    const uint32_t *rows = s->selection.rows;
    double _Complex picked[HANDFUL];
    vectors_scale(shape, s->y, part, s->beta);
    for (int64_t i = part.begin; shape->row_major && i < part.end; i++)
        shape->kernels->add(vectors_at(shape, s->y, i, 0), vectors_at(shape, s->x, rows[i], 0),
                            shape->count);
    for (int64_t v = 0; !shape->row_major && v < shape->count; v++)
        for (int64_t i = part.begin; i < part.end; i += HANDFUL) {
            const int64_t count = min64(HANDFUL, part.end - i);
            pick_scalars(picked, vectors_at(shape, s->x, 0, v), rows + i, count,
                         (size_t)shape->size);
            shape->kernels->add(vectors_at(shape, s->y, i, v), picked, count);
        }
}

/* y[i] = x[rows[i]] + beta y[i] */
static void gather_share(const void *context, __attribute__((unused)) int step, int share)
{
    const struct selecting *s = context;
    const struct vector_shape *shape = &s->shape;
    const struct range part = share_of(s->selection.count, share, s->crowd);
    if (s->beta != 0)
        add_picked(s, part);
    else if (shape->row_major)
        for (int64_t i = part.begin; i < part.end; i++)
            memcpy(vectors_at(shape, s->y, i, 0), vectors_at(shape, s->x, s->selection.rows[i], 0),
                   (size_t)(shape->count * shape->size));
    else if (range_size(part))
        for (int64_t v = 0; v < shape->count; v++)
            pick_scalars(vectors_at(shape, s->y, part.begin, v), vectors_at(shape, s->x, 0, v),
                         s->selection.rows + part.begin, range_size(part), (size_t)shape->size);
}

/* y = beta y, and then y[rows[i]] += x[i] */
static void scatter_share(const void *context, int step, int share)
{
    const struct selecting *s = context;
    const struct vector_shape *shape = &s->shape;
    if (step == 0) {
        vectors_scale(shape, s->y, share_of(s->selection.length, share, s->crowd), s->beta);
        return;
    }
    const struct range part = share_of(s->selection.count, share, s->crowd);
    const int64_t together = shape->row_major ? shape->count : 1;
    for (int64_t v = 0; v < shape->count; v += together)
        for (int64_t i = part.begin; i < part.end; i++)
            shape->kernels->add(vectors_at(shape, s->y, s->selection.rows[i], v),
                                vectors_at(shape, s->x, i, v), together);
}

void vectors_select(const struct crowd *crowd, struct selection selection,
                    const struct product *product)
{
    const bool scatters = op_transposes(product->op);
    const struct selecting selecting = {
        crowd,
        selection,
        {crowd->kernels, crowd->size, product->vectors, product->order == RSBG_ROW_MAJOR},
        {(char *)product->x, 0, product->ldx},
        {product->y, 0, product->ldy},
        product->beta};
    team_run(&(struct job){scatters ? scatter_share : gather_share, &selecting, 1 + scatters,
                           crowd->threads, crowd->team});
}
