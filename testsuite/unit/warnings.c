/* The warnings that a C program gets through its progress function. */
#include "unit.h"

#include <rsb-gpu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fixture {
    rsbg_options *options;
    rsbg_matrix *matrix;
    rsbg_profile *profile;
    char folder[512], path[600];
    int count;
    char last[sizeof(rsbg_error)];
};

static int note_warning(const rsbg_record *event, void *context)
{
    struct fixture *fixture = context;
    const char *warning = rsbg_record_text(event, "warning");
    if (warning) {
        fixture->count++;
        snprintf(fixture->last, sizeof fixture->last, "%s", warning);
    }
    return 0;
}

/* RSBG_PROFILE names a file in an empty folder. */
static int set_up(void **state)
{
    struct fixture *fixture = *state = calloc(1, sizeof *fixture);
    if (!fixture)
        return -1;
    const char *temporary = getenv("TMPDIR");
    snprintf(fixture->folder, sizeof fixture->folder, "%s/XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(fixture->folder));
    snprintf(fixture->path, sizeof fixture->path, "%s/new.profile", fixture->folder);
    setenv("RSBG_PROFILE", fixture->path, 1);
    assert_int_equal(rsbg_options_create(&fixture->options, NULL), RSBG_OK);
    rsbg_options_set_progress(fixture->options, note_warning, fixture);
    assert_int_equal(rsbg_matrix_generate(&fixture->matrix, "band:rows=50", NULL, NULL), RSBG_OK);
    assert_int_equal(rsbg_profile_load(&fixture->profile, NULL, NULL), RSBG_OK);
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    rsbg_options_free(fixture->options);
    rsbg_matrix_free(fixture->matrix);
    rsbg_profile_free(fixture->profile);
    unlink(fixture->path);
    rmdir(fixture->folder);
    free(fixture);
    return 0;
}

static int warnings_of_a_plan(struct fixture *fixture, const rsbg_profile *profile)
{
    rsbg_plan *plan;
    fixture->count = 0;
    assert_int_equal(rsbg_plan_create(&plan, fixture->matrix, profile, fixture->options, NULL),
                     RSBG_OK);
    rsbg_plan_free(plan);
    return fixture->count;
}

static void a_missing_profile_is_named_until_it_is_saved(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(warnings_of_a_plan(fixture, fixture->profile), 1);
    assert_non_null(strstr(fixture->last, "new.profile, which does not exist"));
    assert_int_equal(warnings_of_a_plan(fixture, NULL), 0);
    assert_int_equal(rsbg_profile_save(fixture->profile, NULL, NULL), RSBG_OK);
    assert_int_equal(warnings_of_a_plan(fixture, fixture->profile), 0);
}

static void or_until_it_has_models(void **state)
{
    struct fixture *fixture = *state;
    char path[1024];
    rsbg_profile *kept;
    snprintf(path, sizeof path, "%s/testsuite/formats/format-1.profile", getenv("srcdir"));
    assert_int_equal(rsbg_profile_load(&kept, path, NULL), RSBG_OK);
    assert_int_equal(rsbg_profile_merge(fixture->profile, kept, NULL), RSBG_OK);
    rsbg_profile_free(kept);
    assert_int_equal(warnings_of_a_plan(fixture, fixture->profile), 0);
}

static int warnings_with_type(struct fixture *fixture, const char *type)
{
    assert_int_equal(rsbg_options_set(fixture->options, "type", type, NULL), RSBG_OK);
    return warnings_of_a_plan(fixture, NULL);
}

static void a_plan_names_the_types_that_it_leaves(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(warnings_with_type(fixture, "double"), 0);
    assert_int_equal(warnings_with_type(fixture, "float,double"), 1);
    assert_non_null(strstr(fixture->last, "several types; the matrix is double"));
    assert_int_equal(warnings_with_type(fixture, "float"), 1);
    assert_non_null(strstr(fixture->last, "type is float, but the matrix is double"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_missing_profile_is_named_until_it_is_saved, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(or_until_it_has_models, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_plan_names_the_types_that_it_leaves, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
