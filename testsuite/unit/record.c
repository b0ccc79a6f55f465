#include "unit.h"

#include "base/record.h"

#include <math.h>

TEST(values_come_back_by_key_and_by_place)
{
    rsbg_record *root = record_create();
    record_add_text(root, "name", "3x3");
    record_add_integer(record_add_list(root, "sizes"), NULL, 42);
    assert_ok(record_finish(&root, root, NULL));
    assert_string_equal(rsbg_record_text(root, "name"), "3x3");
    assert_string_equal(rsbg_record_key(root, 1), "sizes");
    assert_true(rsbg_record_number(rsbg_record_at(rsbg_record_get(root, "sizes"), 0), NULL) == 42);
    rsbg_record_free(root);
}

TEST(what_is_absent_is_harmless)
{
    rsbg_record *root = record_create();
    const rsbg_record *absent = rsbg_record_at(rsbg_record_get(root, "nothing"), 3);
    assert_int_equal(rsbg_record_kind(absent), RSBG_ABSENT);
    assert_int_equal(rsbg_record_count(absent), 0);
    assert_true(isnan(rsbg_record_number(absent, "seconds")));
    assert_null(rsbg_record_text(absent, NULL));
    rsbg_record_free(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_by_key_and_by_place),
        cmocka_unit_test(what_is_absent_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
