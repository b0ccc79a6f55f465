#include "matrix/compressed.h"

#include "matrix/rows.h"

/* So many rows are read together, and find their columns in cache. */
enum { ROWS_TOGETHER = 256 };

bool indices_narrow(int32_t *out, struct indices indices, int64_t begin, int64_t end, int base,
                    int32_t size)
{
    const int32_t *narrow = indices.array;
    const int64_t *wide = indices.array;
    uint32_t outside = 0;
    if (indices.wide) {
        for (int64_t k = begin; k < end; k++) {
            uint64_t index = (uint64_t)wide[k] - (uint64_t)base;
            outside |= index >= (uint64_t)size;
            out[k] = (int32_t)index;
        }
    } else if (out) {
#pragma omp simd reduction(| : outside)
        for (int64_t k = begin; k < end; k++) {
            uint32_t index = (uint32_t)narrow[k] - (uint32_t)base;
            outside |= index >= (uint32_t)size;
            out[k] = (int32_t)index;
        }
    } else {
#pragma omp simd reduction(| : outside)
        for (int64_t k = begin; k < end; k++)
            outside |= (uint32_t)narrow[k] >= (uint32_t)size;
    }
    return !outside;
}

struct reading {
    const struct pattern *pattern;
    struct compressed arrays;
    int parts;
};

static inline int64_t start_of(const struct compressed *arrays, int64_t row, bool wide)
{
    const void *starts = arrays->starts.array;
    return (int64_t)((uint64_t)(wide ? ((const int64_t *)starts)[row]
                                     : ((const int32_t *)starts)[row]) -
                     (uint64_t)arrays->base);
}

/* Copies the rows' ends; false unless they rise, and lie within the entries. */
static bool copy_ends(int64_t *start, struct compressed arrays, struct row_range rows)
{
    int64_t previous = start_of(&arrays, rows.begin, arrays.starts.wide);
    bool falls = previous < 0;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        const int64_t end = start[row + 1] = start_of(&arrays, row + 1, arrays.starts.wide);
        falls |= end < previous;
        previous = end;
    }
    return !falls && previous <= arrays.entries;
}

/* Counts the falls over all neighbours, in one loop that vectorises, and takes back those between
 * two rows. In a row that rises, the ends alone can be out of range. */
static bool rises_within(const int32_t *columns, const int64_t *start, int64_t begin,
                         struct row_range rows, int32_t cols)
{
    const int64_t end = start[rows.end];
    if (end - begin > INT32_MAX)
        return false;
    int32_t falls = 0;
#pragma omp simd reduction(+ : falls)
    for (int64_t k = begin + 1; k < end; k++)
        falls += columns[k] <= columns[k - 1];
    bool outside = begin < end && (columns[begin] < 0 || columns[end - 1] >= cols);
    for (int64_t row = rows.begin + 1; row < rows.end; row++) {
        const int64_t k = start[row];
        if (k == begin || k == start[row + 1])
            continue;
        falls -= columns[k] <= columns[k - 1];
        outside |= (columns[k] < 0) | (columns[k - 1] >= cols);
    }
    return falls == 0 && !outside;
}

static enum soundness read_rows(const struct reading *reading, struct row_range rows)
{
    const struct compressed *arrays = &reading->arrays;
    const struct pattern *pattern = reading->pattern;
    if (!copy_ends(pattern->row_start, *arrays, rows))
        return COMPRESSED_BROKEN;
    const int64_t begin = start_of(arrays, rows.begin, arrays->starts.wide);
    if (!arrays->in_place &&
        !indices_narrow(pattern->columns, arrays->indices, begin, pattern->row_start[rows.end],
                        arrays->base, pattern->cols))
        return COMPRESSED_BROKEN;
    const int32_t *columns = arrays->in_place ? arrays->indices.array : pattern->columns;
    return rises_within(columns, pattern->row_start, begin, rows, pattern->cols)
               ? COMPRESSED_IN_ORDER
               : COMPRESSED_UNSORTED;
}

/* It rises with the part whatever the starts are. */
static int32_t first_row_of(const struct reading *reading, int64_t part)
{
    const struct compressed *arrays = &reading->arrays;
    int32_t low = 0, high = reading->pattern->rows;
    const int64_t weight = share_start(arrays->entries + high, part, reading->parts);
    while (low < high && part < reading->parts) {
        const int32_t middle = low + (high - low) / 2;
        if (start_of(arrays, middle, arrays->starts.wide) < weight - middle)
            low = middle + 1;
        else
            high = middle;
    }
    return part ? high : 0;
}

/* 1 if rows are not in order, and 2^32 if the arrays are broken. */
static uint64_t read_part(const void *context, int64_t part, __attribute__((unused)) int64_t next)
{
    const int32_t end = first_row_of(context, part + 1);
    uint64_t unsorted = 0;
    for (int64_t row = first_row_of(context, part); row < end; row += ROWS_TOGETHER) {
        const struct row_range rows = {(int32_t)row, (int32_t)min64(row + ROWS_TOGETHER, end)};
        const enum soundness soundness = read_rows(context, rows);
        if (soundness == COMPRESSED_BROKEN)
            return (uint64_t)1 << 32;
        unsorted |= soundness == COMPRESSED_UNSORTED;
    }
    return unsorted;
}

enum soundness compressed_read(const struct pattern *pattern, const struct compressed *arrays,
                               int threads)
{
    if (start_of(arrays, 0, arrays->starts.wide) != 0 ||
        start_of(arrays, pattern->rows, arrays->starts.wide) != arrays->entries)
        return COMPRESSED_BROKEN;
    const int parts = team_for(threads, arrays->entries + pattern->rows);
    const uint64_t faults =
        team_sum(parts, parts, read_part, &(struct reading){pattern, *arrays, parts});
    return faults >> 32 ? COMPRESSED_BROKEN : faults ? COMPRESSED_UNSORTED : COMPRESSED_IN_ORDER;
}
