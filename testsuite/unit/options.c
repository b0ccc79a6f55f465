#include "unit.h"

#include "base/arithmetic.h"
#include "base/options.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static rsbg_options parsed(const char *key, const char *value)
{
    static char path[PATH_MAX];
    rsbg_options options = {.cache = path};
    assert_ok(rsbg_options_set(&options, key, value, NULL));
    return options;
}

TEST(values_land_in_their_fields)
{
    assert_int_equal(parsed("threads", "1024").threads, 1024);
    assert_int_equal(parsed("isa", "avx2").isa, ISA_AVX2);
    assert_int_equal(parsed("type", "all").types, 15);
    assert_int_equal(parsed("type", "float, double-complex").types, 9);
    assert_int_equal(parsed("op", "transposed").op, RSBG_TRANS);
    assert_int_equal(parsed("op", "C").op, RSBG_CONJ_TRANS);
    assert_int_equal(parsed("effort", "search").effort, EFFORT_SEARCH);
    assert_true(parsed("calls", "1e6").calls == 1e6);
    assert_true(parsed("padding", "no").no_padding);
    assert_true(parsed("triangle", "no").no_triangle);
    assert_true(parsed("residence", "device").device_vectors);
    const rsbg_options upload = parsed("transfers", "upload"), widths = parsed("widths", "2,40");
    assert_true(upload.time_upload && !upload.time_download);
    assert_true(widths.width_count == 2 && widths.widths[1] == 40);
    const rsbg_options device = parsed("device", "cuda:12");
    assert_string_equal(device.device, "cuda:12");
}

TEST(a_bad_value_is_named_and_changes_nothing)
{
    static const char *const bad[][2] = {
        {"threads", "0"},
        {"threads", "1025"},
        {"threads", "-1"},
        {"threads", "2x"},
        {"threads", ""},
        {"threads", "99999999999999999999"},
        {"device", "cuda:"},
        {"device", "cpu:0"},
        {"device", "hip:1x"},
        {"isa", "avx"},
        {"type", "float,"},
        {"op", "plain|transposed"},
        {"calls", "0"},
        {"calls", "nan"},
        {"calls", "inf"},
        {"time-limit", "2,5"},
        {"time-limit", "-1"},
        {"cutoff", "0.5"},
        {"r", "9"},
        {"quick", "perhaps"},
        {"triangle", "upper"},
        {"widths", "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17"},
        {"variant", "a name that is far longer than any variant's could be"},
        {"speed", "high"},
    };
    const rsbg_options before = parsed("threads", "3");
    for (int i = 0; i < COUNT_OF(bad); i++) {
        rsbg_options options = before;
        rsbg_error error;
        assert_int_equal(rsbg_options_set(&options, bad[i][0], bad[i][1], &error),
                         RSBG_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, bad[i][0]));
        assert_memory_equal(&options, &before, sizeof options);
    }
    assert_int_equal(rsbg_options_set(NULL, "threads", "1", NULL), RSBG_ERROR_ARGUMENT);
}

TEST(every_stated_default_is_a_value_that_can_be_set)
{
    rsbg_record *description;
    assert_ok(rsbg_options_describe(&description, NULL));
    const rsbg_record *table = rsbg_record_get(description, "options");
    assert_true(rsbg_record_count(table) >= 20);
    for (int64_t i = 0; i < rsbg_record_count(table); i++) {
        const rsbg_record *option = rsbg_record_at(table, i);
        parsed(rsbg_record_text(option, "key"), rsbg_record_text(option, "default"));
    }
    rsbg_record_free(description);
}

TEST(the_decimal_point_is_no_matter_of_locale)
{
    setenv("LOCPATH", "testsuite", true); /* where make check has compiled it */
    if (!setlocale(LC_ALL, "de_DE"))
        skip();
    double limit = parsed("time-limit", "2.5").time_limit;
    setlocale(LC_ALL, "C");
    assert_true(limit == 2.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_land_in_their_fields),
        cmocka_unit_test(a_bad_value_is_named_and_changes_nothing),
        cmocka_unit_test(every_stated_default_is_a_value_that_can_be_set),
        cmocka_unit_test(the_decimal_point_is_no_matter_of_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
