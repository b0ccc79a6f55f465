/* The textbook CSR product of a range of rows, included once for each SCALAR under a NAME. */

static void NAME(const struct task *task, int32_t first, int32_t end)
{
    const int32_t *start = task->applied.start, *columns = task->applied.columns;
    const SCALAR *values = task->applied.values, *x = task->x;
    SCALAR *y = task->y;
    int64_t vectors = task->vectors;

    if (task->order == RSBG_COL_MAJOR) {
        for (int v = 0; v < vectors; v++, x += task->ldx, y += task->ldy)
            for (int32_t i = first; i < end; i++) {
                SCALAR sum = 0;
                for (int32_t k = start[i]; k < start[i + 1]; k++)
                    sum += values[k] * x[columns[k]];
                y[i] = sum;
            }
        return;
    }
    for (int32_t i = first; i < end; i++) {
        SCALAR *sums = memset(y + i * vectors, 0, (size_t)vectors * sizeof *y);
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            const SCALAR value = values[k], *x_row = x + columns[k] * vectors;
#pragma omp simd
            for (int64_t v = 0; v < vectors; v++)
                sums[v] += value * x_row[v];
        }
    }
}

#undef SCALAR
#undef NAME
