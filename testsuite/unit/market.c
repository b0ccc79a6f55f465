/* Seeded properties of Matrix Market files, up to sizes that take several blocks and threads. */
#include "unit.h"

#include "base/random.h"
#include "generate/generate.h"
#include "io/file.h"
#include "io/source.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char plain_path[PATH_MAX], gzip_path[PATH_MAX];

static int name_files(__attribute__((unused)) void **state)
{
    const char *folder = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    snprintf(plain_path, PATH_MAX, "%s/market-%d.mtx", folder, getpid());
    snprintf(gzip_path, PATH_MAX, "%s/market-%d.mtx.gz", folder, getpid());
    return 0;
}

static int remove_files(__attribute__((unused)) void **state)
{
    unlink(plain_path);
    unlink(gzip_path);
    return 0;
}

static void assert_reads_as(const rsbg_matrix *matrix, const char *path, int threads)
{
    rsbg_matrix *copy;
    rsbg_error error;
    if (matrix_read(&copy, path, &(rsbg_options){.types = 1U << matrix->type}, threads, &error))
        fail_msg("%s", error.message);
    assert_int_equal(matrix_hash(copy), matrix_hash(matrix));
    assert_int_equal(copy->symmetry, matrix->symmetry);
    int64_t wrong = 0;
    for (int64_t k = 0; k < pattern_entries(&matrix->pattern); k++)
        wrong +=
            scalar_get(copy->type, copy->values, k) != scalar_get(copy->type, matrix->values, k);
    assert_int_equal(wrong, 0);
    matrix_destroy(copy);
}

/* ---- Write, then read ---- */

/* From below the least subnormal number to beyond the largest. */
static void spread_magnitudes(rsbg_matrix *matrix, uint64_t seed)
{
    const struct pattern *pattern = &matrix->pattern;
    int64_t range = type_is_single(matrix->type) ? 150 : 1075;
    for (int32_t row = 0; row < pattern->rows; row++) {
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            uint64_t pair = (uint64_t)(row + 1) * (uint64_t)(pattern->columns[k] + 1);
            int shift = (int)(random_below(seed, pair, 2 * range) - range);
            double complex value = scalar_get(matrix->type, matrix->values, k);
            scalar_set(matrix->type, matrix->values, k,
                       complex_of(ldexp(creal(value), shift), ldexp(cimag(value), shift)));
        }
    }
}

static void write_and_read(uint64_t seed, int32_t rows)
{
    struct recipe recipe = {.graph = random_below(seed, 0, 2) ? GRAPH_RANDOM : GRAPH_POWER_LAW,
                            .type = (rsbg_type)random_below(seed, 1, TYPE_COUNT),
                            .rows = rows,
                            .degree = 6,
                            .seed = seed};
    recipe.symmetry = symmetry_for_type((enum symmetry)random_below(seed, 2, 4), recipe.type);
    recipe.cols = recipe.symmetry ? rows : 1 + (int32_t)random_below(seed, 3, 2 * (int64_t)rows);
    const char *path = seed % 3 ? plain_path : gzip_path;
    rsbg_matrix *matrix;
    assert_ok(matrix_generate(&matrix, &recipe, 1 + (int)random_below(seed, 4, 3), NULL));
    spread_magnitudes(matrix, seed);
    assert_ok(market_write(matrix, path, NULL));
    assert_reads_as(matrix, path, 1 + (int)random_below(seed, 5, 4));
    matrix_destroy(matrix);
}

TEST(writing_and_then_reading_is_the_identity)
{
    for (uint64_t seed = 0; seed < 200; seed++)
        write_and_read(seed, (int32_t)(seed % 50));
    for (uint64_t seed = 0; seed < 4; seed++)
        write_and_read(seed, 20000);
}

/* ---- Files as people have them ---- */

struct typist {
    FILE *file;
    uint64_t seed, draws;
    const char *line_end;
    int64_t lines;
};

static int64_t draw(struct typist *typist, int64_t bound)
{
    return random_below(typist->seed, typist->draws++, bound);
}

static void end_line(struct typist *typist)
{
    fputs(typist->line_end, typist->file);
    typist->lines++;
}

static void type_blanks(struct typist *typist, int64_t least)
{
    for (int64_t count = least + draw(typist, 3); count > 0; count--)
        fputc(draw(typist, 3) ? ' ' : '\t', typist->file);
}

/* Now and then a blank line or a comment, and rarely one that is longer than a block. */
static void digress(struct typist *typist)
{
    if (draw(typist, 20))
        return;
    int length = (int)draw(typist, draw(typist, 1000) ? 80 : 4 * (int64_t)LONGEST_DATA_LINE);
    fprintf(typist->file, draw(typist, 2) ? "%*s" : "%% %*s1 1 1", length, "");
    end_line(typist);
}

static void type_entry(struct typist *typist, int32_t row, int32_t column, double value)
{
    char number[32];
    snprintf(number, sizeof number, draw(typist, 2) ? "%.17g" : "%+.16e", value);
    char *exponent = strchr(number, 'e');
    if (exponent)
        *exponent = "eEdD"[draw(typist, 4)];
    digress(typist);
    for (int i = 0; i < 2; i++) {
        type_blanks(typist, i);
        fprintf(typist->file, "%d", 1 + (i ? column : row));
    }
    type_blanks(typist, 1);
    fputs(number, typist->file);
    type_blanks(typist, 0);
    end_line(typist);
}

/* Backwards, with entry `spoilt` outside the matrix. Returns the number of that line. */
static int64_t type_matrix(const rsbg_matrix *matrix, uint64_t seed, int64_t spoilt)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    const struct pattern *pattern = &matrix->pattern;
    struct typist typist = {fopen(plain_path, "wb"), seed, .line_end = line_ends[seed % 3]};
    assert_non_null(typist.file);
    fprintf(typist.file, "%%%%MatrixMarket matrix coordinate real general");
    end_line(&typist);
    fprintf(typist.file, "%d %d %d", pattern->rows, pattern->cols, (int)pattern_entries(pattern));
    end_line(&typist);
    int64_t line = 0;
    for (int64_t k = pattern_entries(pattern) - 1; k >= 0; k--) {
        type_entry(&typist, k == spoilt ? pattern->rows : pattern_row_of(pattern, k),
                   pattern->columns[k], ((const double *)matrix->values)[k]);
        line = k == spoilt ? typist.lines : line;
    }
    assert_int_equal(fclose(typist.file), 0);
    return line;
}

static rsbg_matrix *sample(void)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, "random:rows=8000", NULL, NULL));
    return matrix;
}

TEST(blanks_comments_line_ends_and_spellings_change_nothing)
{
    rsbg_matrix *matrix = sample();
    for (uint64_t seed = 0; seed < 6; seed++) {
        type_matrix(matrix, seed, -1);
        assert_reads_as(matrix, plain_path, 1 + (int)seed / 2);
    }
    matrix_destroy(matrix);
}

static void assert_refused(rsbg_status status, const char *words, int threads)
{
    rsbg_matrix *none;
    rsbg_error error;
    assert_int_equal(matrix_read(&none, plain_path, &(rsbg_options){0}, threads, &error), status);
    assert_null(none);
    if (!strstr(error.message, words))
        fail_msg("'%s' is not in: %s", words, error.message);
}

TEST(a_fault_deep_in_a_file_names_its_line)
{
    rsbg_matrix *matrix = sample();
    for (uint64_t seed = 0; seed < 6; seed++) {
        char words[64];
        int64_t line = type_matrix(matrix, seed, random_below(seed, 0, 40000));
        snprintf(words, sizeof words, "line %d: the row is 8001", (int)line);
        assert_refused(RSBG_ERROR_FORMAT, words, 1 + (int)seed / 2);
    }
    matrix_destroy(matrix);
}

TEST(an_endless_line_of_data_is_refused)
{
    FILE *file = fopen(plain_path, "wb");
    assert_non_null(file);
    fprintf(file, "%%%%MatrixMarket matrix array real general\n1 1\n%0*d\n", 3 * LONGEST_DATA_LINE,
            1);
    assert_int_equal(fclose(file), 0);
    assert_refused(RSBG_ERROR_LIMIT, "line 3 is past the limit", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writing_and_then_reading_is_the_identity),
        cmocka_unit_test(blanks_comments_line_ends_and_spellings_change_nothing),
        cmocka_unit_test(a_fault_deep_in_a_file_names_its_line),
        cmocka_unit_test(an_endless_line_of_data_is_refused),
    };
    return cmocka_run_group_tests(tests, name_files, remove_files);
}
