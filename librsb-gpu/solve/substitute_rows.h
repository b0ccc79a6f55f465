/* The rows of a cell in one type. Included once for each, with REAL, PARTS (2 if complex) and
 * NAME(stem) defined. */

/* sum += sign-adjusted t · x */
TYPED void NAME(add)(REAL *sum, const REAL *t, const REAL *x, REAL sign)
{
    if (PARTS == 1) {
        sum[0] += t[0] * x[0];
    } else {
        sum[0] += t[0] * x[0] - sign * t[PARTS - 1] * x[PARTS - 1];
        sum[PARTS - 1] += t[0] * x[PARTS - 1] + sign * t[PARTS - 1] * x[0];
    }
}

/* x = reciprocal · (b - sum) */
TYPED void NAME(finish)(REAL *x, const REAL *reciprocal, const REAL *b, const REAL *sum, REAL sign)
{
    REAL real = b[0] - sum[0], imaginary = b[PARTS - 1] - sum[PARTS - 1];
    if (PARTS == 1) {
        x[0] = reciprocal[0] * real;
    } else {
        x[0] = reciprocal[0] * real - sign * reciprocal[PARTS - 1] * imaginary;
        x[PARTS - 1] = reciprocal[0] * imaginary + sign * reciprocal[PARTS - 1] * real;
    }
}

/* One vector with unit steps. Four partial sums hide the latency of additions in long rows. */
static void NAME(one)(const struct sweep *sweep, const struct vectors *vectors,
                      struct row_range places)
{
    const int64_t *start = sweep->rows.row_start;
    const int32_t *columns = sweep->rows.columns, *order = sweep->schedule.order;
    const REAL *t = sweep->values, *b = vectors->b, sign = (REAL)vectors->sign;
    REAL *x = vectors->x;
    int64_t k = start[places.begin];
    for (int32_t place = places.begin; place < places.end; place++, k++) {
        REAL sums[4][PARTS] = {{0}};
        int64_t pivot = start[place + 1] - 1;
        int64_t soon = order[min64(place + ROWS_AHEAD, places.end - 1)];
        __builtin_prefetch(b + PARTS * soon);
        __builtin_prefetch(x + PARTS * soon, 1);
        __builtin_prefetch(t + PARTS * (k + ENTRIES_AHEAD));
        __builtin_prefetch(columns + k + ENTRIES_AHEAD);
        for (; k + 4 <= pivot; k += 4) {
            __builtin_prefetch(t + PARTS * (k + ENTRIES_AHEAD));
            __builtin_prefetch(columns + k + ENTRIES_AHEAD);
#pragma GCC unroll 4
            for (int n = 0; n < 4; n++)
                NAME(add)(sums[n], t + PARTS * (k + n), x + PARTS * (int64_t)columns[k + n], sign);
        }
        for (int part = 0; part < PARTS; part++)
            sums[0][part] = (sums[0][part] + sums[1][part]) + (sums[2][part] + sums[3][part]);
        for (; k < pivot; k++)
            NAME(add)(sums[0], t + PARTS * k, x + PARTS * (int64_t)columns[k], sign);
        int64_t row = columns[k];
        NAME(finish)(x + PARTS * row, t + PARTS * k, b + PARTS * row, sums[0], sign);
    }
}

TYPED void NAME(group)(const struct sweep *sweep, const struct vectors *vectors, int64_t first,
                       int width, struct row_range places)
{
    const int64_t *start = sweep->rows.row_start;
    const int32_t *columns = sweep->rows.columns;
    const int64_t x_step = PARTS * vectors->x_step, x_gap = PARTS * vectors->x_gap;
    const int64_t b_step = PARTS * vectors->b_step, b_gap = PARTS * vectors->b_gap;
    const REAL *t = sweep->values, *b = (const REAL *)vectors->b + first * b_gap;
    REAL *x = (REAL *)vectors->x + first * x_gap, sign = (REAL)vectors->sign;
    for (int32_t place = places.begin; place < places.end; place++) {
        REAL sums[GROUP][PARTS] = {{0}};
        int64_t pivot = start[place + 1] - 1, row = columns[pivot];
        for (int64_t k = start[place]; k < pivot; k++) {
#pragma GCC unroll 4
            for (int v = 0; v < width; v++)
                NAME(add)(sums[v], t + PARTS * k, x + columns[k] * x_step + v * x_gap, sign);
        }
#pragma GCC unroll 4
        for (int v = 0; v < width; v++)
            NAME(finish)
            (x + row * x_step + v * x_gap, t + PARTS * pivot, b + row * b_step + v * b_gap, sums[v],
             sign);
    }
}

/* A cell stays in the cache while its vectors go by in groups. */
static void NAME(cell)(const struct sweep *sweep, const struct vectors *vectors,
                       struct row_range places)
{
    if (vectors->count == 1 && vectors->b_step == 1 && vectors->x_step == 1) {
        NAME(one)(sweep, vectors, places);
        return;
    }
    int64_t first = 0;
    for (; first + GROUP <= vectors->count; first += GROUP)
        NAME(group)(sweep, vectors, first, GROUP, places);
    for (; first < vectors->count; first++)
        NAME(group)(sweep, vectors, first, 1, places);
}

#undef REAL
#undef PARTS
#undef NAME
