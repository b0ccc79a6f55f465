#include "matrix/import.h"

#include "base/error.h"
#include "matrix/compressed.h"
#include "matrix/rows.h"
#include "matrix/symmetry.h"
#include "matrix/triangles.h"
#include "matrix/values.h"

#include <complex.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* One of the two index arrays. */
struct axis {
    const char *name;
    struct indices indices;
    int32_t size;
};

struct import {
    const struct arrays *arrays;
    struct axis rows, columns;
    int threads;
    rsbg_error *error;
    struct pattern pattern;
    bool lent, in_order; /* its columns are the caller's; they rise in each row */
    struct assembly assembly;
    int64_t duplicates;
};

static rsbg_status explain_indices(const struct axis *axis, const struct import *import)
{
    const int base = import->arrays->base;
    for (int64_t k = 0; k < import->arrays->entries; k++) {
        int64_t index = index_get(axis->indices, k);
        if (index < base || index - base >= axis->size)
            return FAIL(import->error, RSBG_ERROR_ARGUMENT,
                        "entry %" PRId64 " has the %s index %" PRId64
                        ", but the matrix has %d %ss, counted from %d",
                        k + base, axis->name, index, axis->size, axis->name, base);
    }
    return FAIL(import->error, RSBG_ERROR_ARGUMENT, "the arrays changed while they were read");
}

struct narrowing {
    int32_t *out;
    const struct axis *axis;
    int base;
};

static uint64_t narrow_range(const void *context, int64_t begin, int64_t end)
{
    const struct narrowing *n = context;
    return !indices_narrow(n->out, n->axis->indices, begin, end, n->base, n->axis->size);
}

static rsbg_status narrow_indices(int32_t *out, const struct axis *axis,
                                  const struct import *import)
{
    const int64_t count = import->arrays->entries;
    return team_sum(team_for(import->threads, count), count, narrow_range,
                    &(struct narrowing){out, axis, import->arrays->base})
               ? explain_indices(axis, import)
               : RSBG_OK;
}

static rsbg_status explain_starts(const struct axis *axis, const struct import *import)
{
    int64_t base = import->arrays->base, end = import->arrays->entries + base;
    if (index_get(axis->indices, 0) != base || index_get(axis->indices, axis->size) != end)
        return FAIL(import->error, RSBG_ERROR_ARGUMENT,
                    "the %s starts run from %" PRId64 " to %" PRId64 ", not from %" PRId64
                    " to %" PRId64 "; check RSBG_ONE_BASED, RSBG_INDEX_64 and the entry count",
                    axis->name, index_get(axis->indices, 0), index_get(axis->indices, axis->size),
                    base, end);
    for (int64_t line = 0; line < axis->size; line++) {
        int64_t start = index_get(axis->indices, line), stop = index_get(axis->indices, line + 1);
        if (stop < start)
            return FAIL(import->error, RSBG_ERROR_ARGUMENT,
                        "%s %" PRId64 " ends at %" PRId64 ", before its start at %" PRId64,
                        axis->name, line + base, stop, start);
    }
    return RSBG_OK;
}

/* With `in_place`, the pattern gets the caller's own columns if they are in order. */
static rsbg_status read_compressed(struct import *import, struct axis major, struct axis minor,
                                   bool in_place)
{
    const struct arrays *arrays = import->arrays;
    struct pattern *pattern = &import->pattern;
    TRY(pattern_create(pattern, major.size, minor.size, in_place ? 0 : arrays->entries,
                       import->error));
    const enum soundness soundness = compressed_read(
        pattern,
        &(struct compressed){major.indices, minor.indices, arrays->entries, arrays->base, in_place},
        import->threads);
    if (soundness == COMPRESSED_BROKEN) {
        TRY(explain_starts(&major, import));
        return explain_indices(&minor, import);
    }
    import->in_order = soundness == COMPRESSED_IN_ORDER;
    if (in_place && !import->in_order) {
        pattern_destroy(pattern);
        return read_compressed(import, major, minor, false);
    }
    if ((import->lent = in_place)) {
        free(pattern->columns);
        pattern->columns = minor.indices.array;
    }
    return RSBG_OK;
}

static rsbg_status rows_from_csc(struct import *import)
{
    TRY(read_compressed(import, import->columns, import->rows, false));
    struct pattern by_rows;
    TRY(pattern_from_coordinates(&by_rows, &import->assembly.source,
                                 coordinates_of_transpose(&import->pattern), import->threads,
                                 import->error));
    pattern_replace(&import->pattern, by_rows);
    return RSBG_OK;
}

static uint64_t has_fall(const void *context, int64_t begin, int64_t end)
{
    const int32_t *numbers = context;
    unsigned falls = 0;
#pragma omp simd reduction(| : falls)
    for (int64_t k = begin; k < end; k++)
        falls |= numbers[k + 1] < numbers[k];
    return falls;
}

static bool never_falls(const int32_t *numbers, int64_t count, int threads)
{
    return count == 0 || !team_sum(team_for(threads, count), count - 1, has_fall, numbers);
}

/* The rows of a pattern's entries, which rise. */
struct compression {
    const struct pattern *pattern;
    const int32_t *row_of;
    int64_t count;
};

static void note_row_starts(const void *context, int64_t begin, int64_t end)
{
    const struct compression c = *(const struct compression *)context;
    const struct pattern pattern = *c.pattern;
    for (int64_t k = begin; k < end; k++)
        for (int32_t row = k ? c.row_of[k - 1] : 0;
             row < (k < c.count ? c.row_of[k] : pattern.rows);)
            pattern.row_start[++row] = k;
}

static rsbg_status compress_sorted_rows(struct import *import, const int32_t *row_of)
{
    int64_t count = import->arrays->entries;
    struct pattern *pattern = &import->pattern;
    TRY(pattern_create(pattern, import->rows.size, import->columns.size, count, import->error));
    team_loop(team_for(import->threads, count), count + 1, note_row_starts,
              &(struct compression){pattern, row_of, count});
    return narrow_indices(pattern->columns, &import->columns, import);
}

/* Points `indices` at the axis's own array if it will do, and else at `*copy`. */
static rsbg_status usable_indices(const int32_t **indices, int32_t **copy, const struct axis *axis,
                                  const struct import *import)
{
    *indices = axis->indices.array;
    if (axis->indices.wide || import->arrays->base) {
        *indices = *copy = allocate(import->arrays->entries, sizeof **copy);
        if (!*copy)
            return OUT_OF_MEMORY(import->error, "a matrix's indices");
    }
    return narrow_indices(*copy, axis, import);
}

static rsbg_status sort_coordinates(struct import *import, int32_t *copies[2])
{
    struct coordinates entries = {
        .rows = import->rows.size, .cols = import->columns.size, .count = import->arrays->entries};
    TRY(usable_indices(&entries.row_of, &copies[0], &import->rows, import));
    if (never_falls(entries.row_of, entries.count, import->threads))
        return compress_sorted_rows(import, entries.row_of);
    TRY(usable_indices(&entries.column_of, &copies[1], &import->columns, import));
    return pattern_from_coordinates(&import->pattern, &import->assembly.source, entries,
                                    import->threads, import->error);
}

static rsbg_status group_by_row(struct import *import)
{
    const struct arrays *arrays = import->arrays;
    if (arrays->format == RSBG_CSR)
        return read_compressed(import, import->rows, import->columns,
                               arrays->lent && !arrays->wide && !arrays->base && arrays->entries);
    if (arrays->format == RSBG_CSC)
        return rows_from_csc(import);
    int32_t *copies[2] = {NULL, NULL};
    rsbg_status status = sort_coordinates(import, copies);
    free(copies[0]);
    free(copies[1]);
    return status;
}

static void drop_pattern(struct import *import)
{
    import->pattern.columns = import->lent ? NULL : import->pattern.columns;
    import->lent = false;
    pattern_destroy(&import->pattern);
}

/* Arrays with entries on both sides are taken to be whole, unless they are known to be `ragged`. */
static rsbg_status build_pattern(struct import *import, bool ragged)
{
    struct pattern *pattern = &import->pattern;
    struct assembly *assembly = &import->assembly;
    TRY(group_by_row(import));
    if (!import->in_order)
        TRY(pattern_put_in_order(pattern, &assembly->source, &assembly->first, import->threads,
                                 import->error));
    import->duplicates = import->arrays->entries - pattern_entries(pattern);
    if (import->arrays->symmetry == SYMMETRY_GENERAL)
        return RSBG_OK;
    enum side side = pattern_side(pattern, import->threads);
    assembly->one_triangle = side != SIDE_BOTH;
    if (side == SIDE_BOTH && !ragged)
        return RSBG_OK;
    struct pattern both;
    rsbg_status status =
        pattern_mirror(&both, pattern, side, &assembly->twin, import->threads, import->error);
    drop_pattern(import);
    *pattern = both;
    return status;
}

struct spelling {
    char text[64];
};

static struct spelling spell_value(const rsbg_matrix *matrix, int32_t row, int32_t column)
{
    const double complex value = matrix_at(matrix, row, column);
    const int digits = type_is_single(matrix->type) ? 9 : 17;
    struct spelling spelling;
    snprintf(spelling.text, sizeof spelling.text,
             type_is_complex(matrix->type) ? "%.*g%+.*gi" : "%.*g", digits, creal(value), digits,
             cimag(value));
    return spelling;
}

/* The pattern is symmetric. */
static rsbg_status explain_lost_symmetry(const rsbg_matrix *matrix, rsbg_error *error)
{
    int64_t discord = NO_DISCORD;
    if (matrix->symmetry != matrix->declared)
        TRY(triangles_compare(
            &discord, matrix, matrix->declared,
            matrix->declared == SYMMETRY_SKEW ? AGREE_TO_ROUNDING : AGREE_OFF_THE_DIAGONAL, error));
    if (discord == NO_DISCORD)
        return RSBG_OK;
    const int32_t i = matrix->pattern.columns[discord],
                  j = pattern_row_of(&matrix->pattern, discord);
    if (i == j)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "a skew-symmetric matrix has only zeros on its diagonal, but entry (%d, %d), "
                    "counted from 1, is not zero: it is %s",
                    i + 1, j + 1, spell_value(matrix, i, j).text);
    return FAIL(error, RSBG_ERROR_ARGUMENT,
                "the matrix is declared %s, but entries (%d, %d) and (%d, %d), counted from 1, "
                "contradict each other, with %s and %s; give one triangle, or declare it general",
                symmetry_names[matrix->declared], i + 1, j + 1, j + 1, i + 1,
                spell_value(matrix, i, j).text, spell_value(matrix, j, i).text);
}

static rsbg_status build_matrix(rsbg_matrix **out, struct import *import, bool ragged)
{
    const struct arrays *arrays = import->arrays;
    TRY(build_pattern(import, ragged));
    struct pattern pattern = import->pattern;
    import->pattern = (struct pattern){0};
    TRY(matrix_around(out, pattern, import->lent, arrays->type, import->threads, import->error));
    rsbg_matrix *matrix = *out;
    matrix->declared = symmetry_for_type(arrays->symmetry, matrix->type);
    matrix->borrows = arrays->lent;
    matrix->duplicates = import->duplicates;
    matrix->assembly = import->assembly;
    import->assembly = (struct assembly){0};
    return matrix_set_values(matrix, arrays->values, import->error);
}

static rsbg_status attempt(rsbg_matrix **out, const struct arrays *arrays, bool ragged, int threads,
                           rsbg_error *error)
{
    struct import import = {
        .arrays = arrays,
        .rows = {"row", {(void *)arrays->row_indices, arrays->wide}, arrays->rows},
        .columns = {"column", {(void *)arrays->col_indices, arrays->wide}, arrays->cols},
        .threads = threads,
        .error = error};
    matrix_destroy(*out);
    *out = NULL;
    rsbg_status status = build_matrix(out, &import, ragged);
    drop_pattern(&import);
    assembly_destroy(&import.assembly);
    return status;
}

/* Values that bear a symmetry out vouch for the pattern too, which saves a pass. */
static rsbg_status import_checked(rsbg_matrix **out, const struct arrays *arrays, int threads,
                                  rsbg_error *error)
{
    TRY(attempt(out, arrays, false, threads, error));
    if ((*out)->symmetry != (*out)->declared && !pattern_is_symmetric(&(*out)->pattern, threads))
        TRY(attempt(out, arrays, true, threads, error));
    return explain_lost_symmetry(*out, error);
}

rsbg_status matrix_import(rsbg_matrix **out, const struct arrays *arrays, int threads,
                          rsbg_error *error)
{
    *out = NULL;
    if (arrays->symmetry != SYMMETRY_GENERAL && arrays->rows != arrays->cols)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a %s matrix must be square, not %d by %d",
                    symmetry_names[arrays->symmetry], arrays->rows, arrays->cols);
    rsbg_status status = import_checked(out, arrays, threads, error);
    if (status != RSBG_OK) {
        matrix_destroy(*out);
        *out = NULL;
    }
    return status;
}

/* Where the matrix's entry first stood in the arrays; -1 if it is only an image. */
static int64_t given_at(const struct assembly *assembly, int64_t entry)
{
    int64_t twin = index_get(assembly->twin, entry);
    return twin < 0 ? -1 : index_get(assembly->source, index_get(assembly->first, twin));
}

int64_t matrix_first_redundant_image(const rsbg_matrix *matrix)
{
    const struct assembly *assembly = &matrix->assembly;
    const struct pattern *pattern = &matrix->pattern;
    const int64_t *start = pattern->row_start;
    if (assembly->one_triangle || !assembly->twin.array)
        return -1;
    int64_t first = INT64_MAX;
    for (int32_t row = 0; row < pattern->rows; row++)
        for (int64_t k = start[row]; k < start[row + 1] && pattern->columns[k] < row; k++) {
            int32_t column = pattern->columns[k];
            int64_t image =
                first_column_from(pattern->columns, start[column], start[column + 1], row);
            int64_t lower = given_at(assembly, k), upper = given_at(assembly, image);
            if (lower >= 0 && upper >= 0)
                first = min64(first, max64(lower, upper));
        }
    return first == INT64_MAX ? -1 : first;
}
