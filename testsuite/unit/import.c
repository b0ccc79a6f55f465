/* Arrays in every form against a dense matrix that adds up the same entries. */
#include "unit.h"

#include "base/random.h"
#include "matrix/typed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum order { SHUFFLED, BY_ROW, BY_COLUMN };
enum half { LOWER, UPPER, MIXED, TWICE };

struct entry {
    int32_t row, column;
    double complex value;
};

struct trial {
    uint64_t seed, draws;
    rsbg_type type;
    rsbg_format format;
    enum symmetry symmetry;
    enum half half;
    unsigned flags;
    int32_t rows, cols;
    int64_t count;
    struct entry *entries;
};

static int draw(struct trial *trial, int64_t bound)
{
    return (int)random_below(trial->seed, trial->draws++, bound);
}

/* Alike for an entry and its image, so that both may be given. */
static double complex value_at(const struct trial *trial, struct entry entry, uint64_t round)
{
    bool image = trial->symmetry != SYMMETRY_GENERAL && entry.column > entry.row;
    uint64_t place = image ? (uint64_t)entry.column << 32 | (uint64_t)entry.row
                           : (uint64_t)entry.row << 32 | (uint64_t)entry.column;
    double complex value = complex_of((double)random_below(round, place, 99) - 49,
                                      (double)random_below(round + 9, place, 99) - 49);
    if (entry.row == entry.column)
        value = (value + mirror_image(trial->symmetry, value)) / 2;
    value = image ? mirror_image(trial->symmetry, value) : value;
    return type_is_complex(trial->type) ? value : creal(value);
}

static int compare_entries(const void *left, const void *right, void *context)
{
    const struct entry *a = left, *b = right;
    const int *keys = context; /* by column? by the other index as well? */
    int major = keys[0] ? a->column - b->column : a->row - b->row;
    return major || !keys[1] ? major : a->row + a->column - b->row - b->column;
}

static void draw_entries(struct trial *trial)
{
    trial->entries = calloc((size_t)trial->count + 1, sizeof *trial->entries);
    bool distinct = draw(trial, 2), mirrored = trial->symmetry != SYMMETRY_GENERAL;
    bool *taken = calloc((size_t)trial->rows * (size_t)trial->cols + 1, sizeof *taken);
    int64_t count = 0;
    for (int64_t k = 0; k + 1 < trial->count; k += 2) {
        int32_t i = draw(trial, trial->rows), j = draw(trial, trial->cols);
        bool upper = trial->half == UPPER || (trial->half == MIXED && (i + j) % 2);
        struct entry entry =
            mirrored && (j > i) != upper ? (struct entry){j, i, 0} : (struct entry){i, j, 0};
        bool *seen = &taken[(int64_t)entry.row * trial->cols + entry.column];
        if (distinct && *seen)
            continue;
        *seen = true;
        trial->entries[count++] = entry;
        if (mirrored && trial->half == TWICE && i != j)
            trial->entries[count++] = (struct entry){entry.column, entry.row, 0};
    }
    free(taken);
    trial->count = count;
    enum order order = trial->format == RSBG_COO   ? (enum order)draw(trial, 3)
                       : trial->format == RSBG_CSR ? BY_ROW
                                                   : BY_COLUMN;
    int keys[] = {order == BY_COLUMN, draw(trial, 2)};
    if (order != SHUFFLED)
        qsort_r(trial->entries, (size_t)count, sizeof *trial->entries, compare_entries, keys);
}

static struct trial trial_of(uint64_t seed, int32_t size, int64_t count)
{
    static const unsigned symmetry_flags[] = {0, RSBG_SYMMETRIC, RSBG_HERMITIAN, RSBG_SKEW};
    struct trial trial = {.seed = seed};
    trial.type = (rsbg_type)draw(&trial, 4);
    trial.format = (rsbg_format)draw(&trial, 3);
    trial.symmetry = (enum symmetry)draw(&trial, 4);
    trial.half = (enum half)draw(&trial, 4);
    trial.flags = symmetry_flags[trial.symmetry] | (draw(&trial, 2) ? RSBG_ONE_BASED : 0);
    trial.flags |= draw(&trial, 2) ? RSBG_INDEX_64 : 0;
    trial.rows = size - draw(&trial, 12);
    trial.cols = trial.symmetry == SYMMETRY_GENERAL ? size - draw(&trial, 12) : trial.rows;
    trial.count = trial.rows && trial.cols ? count : 0;
    draw_entries(&trial);
    return trial;
}

static void *index_array(const struct trial *trial, bool of_columns)
{
    struct indices indices = {calloc((size_t)(trial->count + trial->rows + trial->cols + 1), 8),
                              trial->flags & RSBG_INDEX_64};
    int base = trial->flags & RSBG_ONE_BASED ? 1 : 0;
    bool compressed = trial->format == (of_columns ? RSBG_CSC : RSBG_CSR);
    int32_t lines = of_columns ? trial->cols : trial->rows, line = 0;
    for (int64_t k = 0; k <= trial->count; k++) {
        int32_t index = of_columns ? trial->entries[k].column : trial->entries[k].row;
        while (compressed && line <= (k < trial->count ? index : lines))
            index_set(indices, line++, k + base);
        if (!compressed)
            index_set(indices, k, index + base);
    }
    return indices.array;
}

static void *value_array(struct trial *trial, uint64_t round)
{
    void *values = calloc((size_t)trial->count + 1, type_size(trial->type));
    for (int64_t k = 0; k < trial->count; k++) {
        trial->entries[k].value = value_at(trial, trial->entries[k], round);
        scalar_set(trial->type, values, k, trial->entries[k].value);
    }
    return values;
}

static void assert_holds_entries(const rsbg_matrix *matrix, const struct trial *trial)
{
    int64_t cells = (int64_t)trial->rows * trial->cols;
    double complex *dense = calloc((size_t)cells + 1, sizeof *dense);
    bool mirror = trial->symmetry != SYMMETRY_GENERAL && trial->half != TWICE;
    for (const struct entry *e = trial->entries; e < trial->entries + trial->count; e++) {
        dense[e->row * trial->cols + e->column] += e->value;
        if (mirror && e->row != e->column)
            dense[e->column * trial->cols + e->row] += mirror_image(trial->symmetry, e->value);
    }
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = 0; row < trial->rows; row++) {
        int64_t k = pattern->row_start[row], end = pattern->row_start[row + 1], wrong = 0;
        for (int32_t column = 0; column < trial->cols; column++) {
            bool held = k < end && pattern->columns[k] == column;
            wrong += dense[row * trial->cols + column] !=
                     (held ? scalar_get(trial->type, matrix->values, k++) : 0);
        }
        assert_true(wrong == 0 && k == end);
    }
    assert_int_equal(matrix->symmetry, symmetry_for_type(trial->symmetry, trial->type));
    free(dense);
}

static void run_trial(struct trial trial, const char *threads)
{
    rsbg_options *options;
    assert_ok(rsbg_options_create(&options, NULL));
    assert_ok(rsbg_options_set(options, "threads", threads, NULL));
    void *rows = index_array(&trial, false), *columns = index_array(&trial, true);
    void *values = value_array(&trial, 1);
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_from_arrays(&matrix, trial.format, trial.type, trial.rows, trial.cols,
                                      trial.count, rows, columns, values, trial.flags, options,
                                      NULL));
    free(rows);
    free(columns);
    free(values);
    assert_holds_entries(matrix, &trial);
    values = value_array(&trial, 2);
    assert_ok(rsbg_matrix_set_values(matrix, values, NULL));
    assert_holds_entries(matrix, &trial);
    free(values);
    free(trial.entries);
    rsbg_matrix_free(matrix);
    rsbg_options_free(options);
}

TEST(small_arrays_of_every_form_give_their_matrix_and_take_new_values)
{
    for (uint64_t seed = 0; seed < 3000; seed++)
        run_trial(trial_of(seed, 11, (int64_t)(seed % 120)), "1");
}

TEST(so_do_large_ones_on_several_threads)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        run_trial(trial_of(seed, 600, 260000), "3");
}

TEST(sorted_distinct_entries_need_no_map)
{
    const int32_t starts[] = {0, 2, 2, 3}, rows[] = {0, 0, 2}, columns[] = {1, 2, 0};
    const float values[] = {1, 2, 3};
    for (rsbg_format format = RSBG_COO; format <= RSBG_CSR; format++) {
        rsbg_matrix *matrix;
        assert_ok(rsbg_matrix_from_arrays(&matrix, format, RSBG_FLOAT, 3, 3, 3,
                                          format == RSBG_COO ? rows : starts, columns, values, 0,
                                          NULL, NULL));
        const struct assembly *maps = &matrix->assembly;
        assert_false(maps->twin.array || maps->first.array || maps->source.array);
        rsbg_matrix_free(matrix);
    }
}

TEST(wrong_arrays_are_refused_with_the_cause)
{
    static const struct {
        int64_t rows, cols;
        int32_t starts[3], columns[3];
        unsigned flags;
        const char *cause;
    } cases[] = {
        {2, 2, {0, 1, 2}, {0, 2}, 0, "entry 1 has the column index 2"},
        {2, 2, {0, 1, 2}, {-1, 0}, 0, "entry 0 has the column index -1"},
        {2, 2, {1, 2, 3}, {1, 0}, RSBG_ONE_BASED, "entry 2 has the column index 0"},
        {2, 2, {1, 2, 3}, {1, 1, 1}, 0, "RSBG_ONE_BASED"},
        {2, 2, {0, 3, 2}, {0, 1}, 0, "row 1 ends at 2"},
        {2, 3, {0, 1, 2}, {0, 1}, RSBG_SYMMETRIC, "square"},
        {2, 2, {0, 1, 2}, {1, 0}, RSBG_SYMMETRIC, "(1, 2) and (2, 1)"},
        {2, 2, {0, 0, 1}, {1}, RSBG_SKEW, "entry (2, 2)"},
        {2, 2, {0, 0, 0}, {0}, RSBG_SKEW | RSBG_SYMMETRIC, "one of"},
        {2, 2, {0, 0, 0}, {0}, RSBG_INDEX_64, "rsbg_matrix_from_arrays"},
        {-1, 2, {0}, {0}, 0, "-1 by 2"},
        {2, 1LL << 31, {0}, {0}, 0, "limit"},
    };
    const double values[] = {1, 2, 3};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rsbg_matrix *matrix;
        rsbg_error error;
        assert_int_not_equal(rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, cases[i].rows,
                                                  cases[i].cols, cases[i].starts, cases[i].columns,
                                                  values, cases[i].flags, &error),
                             RSBG_OK);
        assert_null(matrix);
        if (!strstr(error.message, cases[i].cause))
            fail_msg("'%s' lacks '%s'", error.message, cases[i].cause);
    }
}

TEST(a_wide_index_is_not_cut_to_32_bits)
{
    const int64_t row = 0, column = 1LL << 32;
    const double value = 1;
    rsbg_matrix *matrix;
    assert_int_equal(rsbg_matrix_from_arrays(&matrix, RSBG_COO, RSBG_DOUBLE, 2, 2, 1, &row, &column,
                                             &value, RSBG_INDEX_64, NULL, NULL),
                     RSBG_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_arrays_of_every_form_give_their_matrix_and_take_new_values),
        cmocka_unit_test(so_do_large_ones_on_several_threads),
        cmocka_unit_test(sorted_distinct_entries_need_no_map),
        cmocka_unit_test(wrong_arrays_are_refused_with_the_cause),
        cmocka_unit_test(a_wide_index_is_not_cut_to_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
