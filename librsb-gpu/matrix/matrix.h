/* The canonical matrix: CSR from 0, with sorted and distinct columns in each row. It always holds
 * both triangles; `symmetry` is a promise about them that plans may use. */
#ifndef RSBG_MATRIX_MATRIX_H
#define RSBG_MATRIX_MATRIX_H

#include <rsb-gpu.h>

#include <stdbool.h>

enum symmetry { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_HERMITIAN, SYMMETRY_SKEW };

struct pattern {
    int32_t rows, cols;
    int64_t *row_start; /* rows + 1 of them */
    int32_t *columns;
};

struct rsbg_matrix {
    struct pattern pattern;
    rsbg_type type;
    enum symmetry symmetry;
    void *values;
    uint64_t pattern_hash; /* of the sizes and both arrays; set by matrix_seal */
    int threads;           /* for work on the matrix itself */
    int64_t duplicates;    /* input entries that were added to an earlier one */
};

static inline int64_t pattern_entries(const struct pattern *pattern)
{
    return pattern->row_start[pattern->rows];
}

static inline int64_t pattern_row_length(const struct pattern *pattern, int64_t row)
{
    return pattern->row_start[row + 1] - pattern->row_start[row];
}

/* The first entry in [begin, end) whose column is `column` or more; `end` if there is none. */
static inline int64_t first_column_from(const int32_t *columns, int64_t begin, int64_t end,
                                        int64_t column)
{
    while (begin < end) {
        int64_t middle = begin + (end - begin) / 2;
        if (columns[middle] < column)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

/* The row that holds `entry`; `rows` for the entry after the last. */
int32_t pattern_row_of(const struct pattern *pattern, int64_t entry);

/* Allocates both arrays, and sets row_start[0] and row_start[rows]. */
rsbg_status pattern_create(struct pattern *pattern, int32_t rows, int32_t cols, int64_t entries,
                           rsbg_error *error);
void pattern_destroy(struct pattern *pattern);

/* Entry k of `out` is entry (*origin)[k] of `pattern`; `origin` may be NULL. */
rsbg_status pattern_transpose(struct pattern *out, int64_t **origin, const struct pattern *pattern,
                              int threads, rsbg_error *error);

/* A general matrix with room for its entries, for the caller to fill and then seal. */
rsbg_status matrix_create(rsbg_matrix **out, rsbg_type type, int32_t rows, int32_t cols,
                          int64_t entries, int threads, rsbg_error *error);
void matrix_seal(rsbg_matrix *matrix);
void matrix_destroy(rsbg_matrix *matrix);

/* With 32-bit columns and row starts, as solvers keep it: the unit of memory. */
int64_t matrix_csr_bytes(const rsbg_matrix *matrix);

#endif
