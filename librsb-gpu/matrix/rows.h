/* Building patterns in parallel. Between these steps, rows may be unsorted and repeat columns. */
#ifndef RSBG_MATRIX_ROWS_H
#define RSBG_MATRIX_ROWS_H

#include "base/arithmetic.h"
#include "machine/team.h"
#include "matrix/matrix.h"

/* The threads that so many entries are worth. */
static inline int team_for(int threads, int64_t entries)
{
    return (int)clamp64(entries >> 15, 1, threads);
}

static inline int team_of(const struct pattern *pattern, int threads)
{
    return team_for(threads, pattern_entries(pattern));
}

/* Rows [begin, end). */
struct row_range {
    int32_t begin, end;
};

/* Share number `part` of the rows, balanced by entries. */
struct row_range pattern_share(const struct pattern *pattern, int part, int parts);

/* A parallel loop over such shares, on as many of `threads` as the pattern is worth. */
typedef void rows_work(const void *context, struct row_range rows);
void pattern_loop(const struct pattern *pattern, int threads, rows_work *work, const void *context);

/* The same, with the sum of the shares' results modulo 2^64. */
typedef uint64_t rows_count(const void *context, struct row_range rows);
uint64_t pattern_sum(const struct pattern *pattern, int threads, rows_count *work,
                     const void *context);

/* Puts a row's columns from position `at` on, and returns the position after them. It is called
 * twice for each row: the first time `columns` is NULL, and it only counts. */
typedef int64_t row_writer(const void *context, int32_t row, int32_t *columns, int64_t at);

static inline int64_t put_column(int32_t *columns, int64_t at, int64_t column)
{
    if (columns)
        columns[at] = (int32_t)column;
    return at + 1;
}

rsbg_status pattern_from_rows(struct pattern *out, int32_t rows, int32_t cols, row_writer *write,
                              const void *context, int threads, rsbg_error *error);

/* Entries in any order. Their columns are listed, or else they are the rows of `transposed`. */
struct coordinates {
    int32_t rows, cols;
    int64_t count;
    const int32_t *row_of, *column_of;
    const struct pattern *transposed;
};

static inline struct coordinates coordinates_of_transpose(const struct pattern *pattern)
{
    return (struct coordinates){.rows = pattern->cols,
                                .cols = pattern->rows,
                                .count = pattern_entries(pattern),
                                .row_of = pattern->columns,
                                .transposed = pattern};
}

/* In each function below, arrays of positions may be NULL. Otherwise they are the caller's to
 * free, after a failure too. */

/* A stable sort by row: entry k of `out` is number origin[k] of `entries`. */
rsbg_status pattern_from_coordinates(struct pattern *out, struct indices *origin,
                                     struct coordinates entries, int threads, rsbg_error *error);

/* Sorts each row by column, and `source` along with it; equal columns by rising source. Of each
 * run of equal columns one entry stays: the new entry k stands for the sorted ones from first[k] up
 * to first[k + 1]. An identity stays one where there is nothing to do. */
rsbg_status pattern_put_in_order(struct pattern *pattern, struct indices *source,
                                 struct indices *first, int threads, rsbg_error *error);

/* positions[k] = through[positions[k]], for `count` of them. */
void indices_follow(struct indices positions, int64_t count, struct indices through, int threads);

enum side { SIDE_BOTH, SIDE_LOWER, SIDE_UPPER };

/* Where the entries of a pattern with sorted rows lie. */
enum side pattern_side(const struct pattern *pattern, int threads);

/* Adds the mirror image of each entry that has none. Entry k of `both` is the old entry twin[k] or,
 * if that is negative, the image of the old entry ~twin[k]. Destroy it after a failure too. */
rsbg_status pattern_mirror(struct pattern *both, const struct pattern *pattern, enum side side,
                           struct indices *twin, int threads, rsbg_error *error);

/* The same with no twins, in place of the pattern. */
rsbg_status pattern_add_images(struct pattern *pattern, enum side side, int threads,
                               rsbg_error *error);

/* Destroys `pattern`, and gives it what `replacement` holds. */
static inline void pattern_replace(struct pattern *pattern, struct pattern replacement)
{
    pattern_destroy(pattern);
    *pattern = replacement;
}

#endif
