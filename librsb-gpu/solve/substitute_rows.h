/* The rows of a cell in one type. Included once for each, with REAL, PARTS (2 if complex) and
 * NAME(stem) defined. `sign` is that of the triangle's imaginary parts. */

/* rest -= t x */
TYPED void NAME(subtract)(REAL *rest, const REAL *t, const REAL *x, REAL sign)
{
    if (PARTS == 1) {
        rest[0] -= t[0] * x[0];
    } else {
        rest[0] -= t[0] * x[0] - sign * t[PARTS - 1] * x[PARTS - 1];
        rest[PARTS - 1] -= t[0] * x[PARTS - 1] + sign * t[PARTS - 1] * x[0];
    }
}

/* x = reciprocal · rest */
TYPED void NAME(finish)(REAL *x, const REAL *reciprocal, const REAL *rest, REAL sign)
{
    if (PARTS == 1) {
        x[0] = reciprocal[0] * rest[0];
    } else {
        x[0] = reciprocal[0] * rest[0] - sign * reciprocal[PARTS - 1] * rest[PARTS - 1];
        x[PARTS - 1] = reciprocal[0] * rest[PARTS - 1] + sign * reciprocal[PARTS - 1] * rest[0];
    }
}

TYPED void NAME(fetch_entries)(const REAL *t, const int32_t *columns, int64_t k)
{
    __builtin_prefetch(t + PARTS * (k + ENTRIES_AHEAD));
    __builtin_prefetch(columns + k + ENTRIES_AHEAD);
}

/* One vector with unit steps. In long rows four partial sums hide the latency of subtractions. The
 * last entry, whose x may only just have been found, stays out of them. */
TYPED void NAME(one)(const struct sweep *sweep, const struct vectors *vectors,
                     struct row_range places, bool prefetch)
{
    const int64_t *start = sweep->rows.row_start;
    const int32_t *columns = sweep->rows.columns, *order = sweep->schedule.order;
    const REAL *t = sweep->values, *b = vectors->b, sign = (REAL)vectors->sign;
    REAL *x = vectors->x;
    int64_t k = start[places.begin];
    for (int64_t place = places.begin; place < places.end; place++, k++) {
        if (prefetch) {
            int64_t soon = order[min64(place + ROWS_AHEAD, places.end - 1)];
            __builtin_prefetch(b + PARTS * soon);
            __builtin_prefetch(x + PARTS * soon, 1);
            NAME(fetch_entries)(t, columns, k);
        }
        int64_t pivot = start[place + 1] - 1, row = columns[pivot];
        REAL rest[4][PARTS] = {{0}};
        memcpy(rest[0], b + PARTS * row, sizeof rest[0]);
        if (k + 4 < pivot) {
            for (; k + 4 < pivot; k += 4) {
                if (prefetch)
                    NAME(fetch_entries)(t, columns, k);
#pragma GCC unroll 4
                for (int64_t n = k; n < k + 4; n++)
                    NAME(subtract)
                (rest[n - k], t + PARTS * n, x + PARTS * (int64_t)columns[n], sign);
            }
            for (int part = 0; part < PARTS; part++)
                rest[0][part] = (rest[0][part] + rest[1][part]) + (rest[2][part] + rest[3][part]);
        }
#pragma GCC unroll 4
        for (int n = 0; n < 4; n++, k++) {
            if (k == pivot)
                break;
            NAME(subtract)(rest[0], t + PARTS * k, x + PARTS * (int64_t)columns[k], sign);
        }
        NAME(finish)(x + PARTS * row, t + PARTS * pivot, rest[0], sign);
    }
}

/* `width` vectors from `first` on, which lie side by side if they are `adjacent`. */
TYPED void NAME(group)(const struct sweep *sweep, const struct vectors *vectors,
                       struct row_range places, int64_t first, int width, bool adjacent)
{
    const int64_t *start = sweep->rows.row_start;
    const int32_t *columns = sweep->rows.columns, *order = sweep->schedule.order;
    const int64_t x_step = PARTS * vectors->x_step, x_gap = PARTS * (adjacent ? 1 : vectors->x_gap);
    const int64_t b_step = PARTS * vectors->b_step, b_gap = PARTS * (adjacent ? 1 : vectors->b_gap);
    const REAL *t = sweep->values, *b = (const REAL *)vectors->b + first * b_gap;
    REAL *x = (REAL *)vectors->x + first * x_gap, sign = (REAL)vectors->sign;
    for (int64_t place = places.begin; place < places.end; place++) {
        if (adjacent) {
            int64_t soon = order[min64(place + ROWS_AHEAD, places.end - 1)];
            __builtin_prefetch(b + soon * b_step);
            __builtin_prefetch(x + soon * x_step, 1);
        }
        int64_t pivot = start[place + 1] - 1, row = columns[pivot];
        REAL rest[WIDE_GROUP][PARTS];
#pragma GCC unroll 8
        for (int v = 0; v < width; v++)
            memcpy(rest[v], b + row * b_step + v * b_gap, sizeof rest[v]);
        for (int64_t k = start[place]; k < pivot; k++) {
#pragma GCC unroll 8
            for (int v = 0; v < width; v++)
                NAME(subtract)(rest[v], t + PARTS * k, x + columns[k] * x_step + v * x_gap, sign);
        }
        REAL reciprocal[PARTS];
        memcpy(reciprocal, t + PARTS * pivot, sizeof reciprocal);
#pragma GCC unroll 8
        for (int v = 0; v < width; v++)
            NAME(finish)(x + row * x_step + v * x_gap, reciprocal, rest[v], sign);
    }
}

/* A cell stays in the cache while its vectors go by in groups. */
static void NAME(cell)(const struct sweep *sweep, const struct vectors *vectors,
                       struct row_range places)
{
    int64_t first = 0, count = vectors->count;
    if (count == 1 && vectors->b_step == 1 && vectors->x_step == 1) {
        if (pattern_entries(&sweep->rows) > CACHED_ENTRIES)
            NAME(one)(sweep, vectors, places, true);
        else
            NAME(one)(sweep, vectors, places, false);
        return;
    }
    bool adjacent = vectors->b_gap == 1 && vectors->x_gap == 1;
    for (; adjacent && first + WIDE_GROUP <= count; first += WIDE_GROUP)
        NAME(group)(sweep, vectors, places, first, WIDE_GROUP, true);
    for (; first + GROUP <= count; first += GROUP)
        NAME(group)(sweep, vectors, places, first, GROUP, false);
    for (; first + 2 <= count; first += 2)
        NAME(group)(sweep, vectors, places, first, 2, false);
    if (first < count)
        NAME(group)(sweep, vectors, places, first, 1, false);
}

#undef REAL
#undef PARTS
#undef NAME
