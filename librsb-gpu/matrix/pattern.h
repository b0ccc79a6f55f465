/* Where a matrix has entries: CSR from 0. Its arrays are on the host, or all on a GPU. */
#ifndef RSBG_MATRIX_PATTERN_H
#define RSBG_MATRIX_PATTERN_H

#include "base/random.h"

struct pattern {
    int32_t rows, cols;
    int64_t *row_start; /* rows + 1 of them */
    int32_t *columns;
};

ANYWHERE int64_t pattern_entries(const struct pattern *pattern)
{
    return pattern->row_start[pattern->rows];
}

ANYWHERE int64_t pattern_row_length(const struct pattern *pattern, int64_t row)
{
    return pattern->row_start[row + 1] - pattern->row_start[row];
}

/* The row that holds `entry`; `rows` for the entry after the last. */
ANYWHERE int32_t pattern_row_of(const struct pattern *pattern, int64_t entry)
{
    int32_t low = 0, high = pattern->rows;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (pattern->row_start[middle + 1] <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first entry in [begin, end) whose column is `column` or more; `end` if there is none. */
ANYWHERE int64_t first_column_from(const int32_t *columns, int64_t begin, int64_t end,
                                   int64_t column)
{
    for (int64_t left = end - begin; left > 1; left -= left / 2) /* with nothing to guess */
        begin += -(int64_t)(columns[begin + left / 2] < column) & left / 2;
    return begin + (begin < end && columns[begin] < column);
}

/* -1 if there is no such entry. */
ANYWHERE int64_t pattern_find(const struct pattern *pattern, int32_t row, int32_t column)
{
    const int64_t end = pattern->row_start[row + 1];
    const int64_t k = first_column_from(pattern->columns, pattern->row_start[row], end, column);
    return k < end && pattern->columns[k] == column ? k : -1;
}

/* A longer one, such as a constraint on all unknowns, does not make its columns neighbours. */
ANYWHERE int64_t pattern_longest_ordinary_row(const struct pattern *pattern)
{
    return 256 + 16 * pattern_entries(pattern) / pattern->rows;
}

/* The sum of these is a hash of a pattern that can be taken in any order. */
ANYWHERE uint64_t place_hash(int32_t row, int32_t column)
{
    return random_bits(0, (uint64_t)row << 32 | (uint32_t)column);
}

#endif
