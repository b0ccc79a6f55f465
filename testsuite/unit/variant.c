/* The names of variants, and the features that a matrix keeps. */
#include "unit.h"

#include "api/devices.h"
#include "base/arithmetic.h"
#include "features/feature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_names(const struct encoding *const *encodings, const char *kind)
{
    for (unsigned transforms = 0; transforms < 1U << TRANSFORM_COUNT; transforms++) {
        const struct variants all = {encodings, kind, .transforms = transforms};
        struct variants rest = all;
        int count = 0;
        for (struct variant variant, parsed; variants_next(&variant, &rest); count++) {
            char name[NAME_SIZE];
            variant_name(name, variant);
            assert_true(variant_parse(&parsed, name, all));
            if (parsed.encoding != variant.encoding || parsed.r != variant.r ||
                parsed.c != variant.c || parsed.transforms != transforms)
                fail_msg("%s names two variants", name);
        }
        assert_true(count >= MAX_BLOCK);
    }
}

TEST(each_name_stands_for_one_variant)
{
    check_names(cpu_device.encodings, "cpu");
    check_names(gpu_device.encodings, "hip");
    check_names(gpu_device.encodings, "cuda");
}

TEST(other_names_stand_for_none)
{
    static const char *const names[] = {
        "", "9x9", "0x1", "3x3-", "3x3-sym-sym", "-sym", "csr1x1", "csr-packed-sym", "gpu-1x1"};
    struct variant variant;
    for (int n = 0; n < COUNT_OF(names); n++)
        assert_false(variant_parse(&variant, names[n],
                                   (struct variants){cpu_device.encodings, .kind = "cpu"}));
}

TEST(the_manual_has_a_row_for_each_of_the_cpus_encodings)
{
    static char page[1 << 16];
    char path[PATH_MAX], row[2 * NAME_SIZE];
    snprintf(path, sizeof path, "%s/doc/model.md", getenv("srcdir") ? getenv("srcdir") : ".");
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_in_range(fread(page, 1, sizeof page, file), 1, sizeof page - 1);
    fclose(file);
    for (const struct encoding *const *next = cpu_device.encodings; *next; next++) {
        snprintf(row, sizeof row, "\n| `%s%s` |", (*next)->prefix ? (*next)->prefix : "",
                 (*next)->shapes == SHAPES_ONE ? "" : "RxC");
        if (!strstr(page, row))
            fail_msg("%s lacks the row%s", path, row);
    }
}

static int findings;

static rsbg_status count_findings(void *answer, const struct view *view, const void *question,
                                  rsbg_error *error)
{
    (void)view, (void)question, (void)error;
    *(int *)answer = ++findings;
    return RSBG_OK;
}

static int ask(const struct view *view, int question)
{
    static const struct feature feature = {sizeof(int), sizeof(int), count_findings};
    int answer;
    assert_ok(feature_of(&answer, &feature, view, &question, NULL));
    return answer;
}

TEST(a_feature_is_found_once_for_each_pattern_and_question)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, "band:rows=9", NULL, NULL));
    struct view plain = view_of(matrix, 1), again = view_of(matrix, 2), rewritten = plain;
    rewritten.lineage = TRANSFORM_PACK;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(ask(&plain, 7), 1);
        assert_int_equal(ask(&again, 7), 1);
        assert_int_equal(ask(&plain, 8), 2);
        assert_int_equal(ask(&rewritten, 7), 3);
    }
    rsbg_matrix_free(matrix);
}

static int notes_after_predicting(const rsbg_matrix *matrix)
{
    rsbg_record *ranking;
    assert_ok(rsbg_predict(&ranking, matrix, NULL, NULL, NULL));
    rsbg_record_free(ranking);
    int count = 0;
    for (const struct note *note = matrix->notes; note; note = note->next)
        count++;
    return count;
}

TEST(a_second_prediction_finds_no_feature)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, "mesh:rows=900,symmetry=symmetric", NULL, NULL));
    assert_null(matrix->notes);
    const int first = notes_after_predicting(matrix);
    assert_true(first > 0);
    assert_int_equal(notes_after_predicting(matrix), first);
    rsbg_matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_stands_for_one_variant),
        cmocka_unit_test(other_names_stand_for_none),
        cmocka_unit_test(the_manual_has_a_row_for_each_of_the_cpus_encodings),
        cmocka_unit_test(a_feature_is_found_once_for_each_pattern_and_question),
        cmocka_unit_test(a_second_prediction_finds_no_feature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
