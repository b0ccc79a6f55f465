/* How a training is graded, and which of two stays in a profile. */
#include "unit.h"

#include "base/arithmetic.h"
#include "store/profile.h"
#include "train/examination.h"

#include <math.h>

static const struct formula formula = {1, {{.name = "only"}}, .spread_names = {"near", "far"}};

static struct observation observed(int matrix, double term, double seconds, double disturbance)
{
    return (struct observation){{{&formula, "double", .of = {1}}, .terms = {term}},
                                seconds,
                                .matrix = matrix,
                                .disturbance = disturbance};
}

/* Each matrix has a first choice that is in truth a quarter slower than the other variant. */
static struct grade grade_with(int calm_matrices)
{
    struct observation all[40];
    struct calibration calibration = {0};
    assert_ok(calibration_set_constant(&calibration, "double.only", 2, NULL));
    for (int n = 0; n < COUNT_OF(all); n++) {
        const double slowed = n / 2 < calm_matrices ? 1 : 2;
        all[n] = n % 2 ? observed(n / 2, 5, 8 * slowed, slowed - 1)
                       : observed(n / 2, 3.75, 10 * slowed, slowed - 1);
    }
    const struct grade grade = examine(&calibration, all, COUNT_OF(all));
    calibration_destroy(&calibration);
    return grade;
}

TEST(the_learnt_weights_are_judged_on_calm_cores_if_there_were_any)
{
    const struct grade calm = grade_with(6), busy = grade_with(2);
    assert_true(calm.products == 12 && fabs(calm.error - 0.25) < 1e-9 &&
                fabs(calm.share - 0.8) < 1e-9);
    assert_true(busy.products == 40 && busy.error > 0.3);
    struct observation one = observed(0, 1, 1, 0);
    assert_true(examine(NULL, &one, 1).products == 0);
}

/* All that it has measured has the value `when`. */
static rsbg_profile *training(rsbg_type type, struct grade grade, int when)
{
    struct calibration calibration = {.identity = {.kind = "cpu"}};
    const struct curve curve = {
        {"csr", 1, 1, .type = type}, when, .fit = FIT_CONSTANT, .measured_at = when};
    assert_ok(calibration_merge_curve(&calibration, &curve, NULL));
    assert_ok(calibration_set_constant(&calibration, "fork_seconds", when, NULL));
    assert_ok(calibration_add_bandwidth(&calibration, (struct bandwidth){1, when, when}, NULL));
    assert_ok(grade_note(grade, &calibration, type, NULL));
    for (int64_t n = 0; n < calibration.constant_count; n++)
        calibration.constants[n].measured_at = when;
    calibration.bandwidths_measured_at = when;
    rsbg_profile *profile = profile_create();
    assert_ok(profile_add(profile, &calibration, NULL));
    calibration_destroy(&calibration);
    return profile;
}

/* In either order of merging. */
static void assert_stays(int expected, struct grade first, struct grade second)
{
    for (int order = 0; order < 2; order++) {
        rsbg_profile *both[] = {training(RSBG_DOUBLE, first, 1), training(RSBG_DOUBLE, second, 2)};
        assert_ok(profile_merge(both[order], both[!order], NULL));
        const struct calibration *kept = both[order]->calibrations;
        assert_true(kept->curves->alpha == expected && kept->bandwidths->all_threads == expected);
        assert_true(calibration_constant(kept, "fork_seconds", 0) == expected);
        assert_true(grade_recall(kept, RSBG_DOUBLE).error ==
                    (expected == 1 ? first : second).error);
        profile_destroy(both[0]);
        profile_destroy(both[1]);
    }
}

TEST(a_worse_training_replaces_a_better_one_only_if_it_insists)
{
    const struct grade good = {50, .error = 0.06}, poor = {50, .error = 0.2}, none = {0};
    assert_stays(1, good, poor);
    assert_stays(2, poor, good);
    assert_stays(2, good, good);
    assert_stays(1, poor, none);
    assert_stays(2, none, poor);
    assert_stays(2, none, none);
    assert_stays(1, good, (struct grade){50, 0.05, .waiting = 0.4});
    assert_stays(2, good, (struct grade){50, 0.2, .insists = 1});
    assert_stays(2, good, (struct grade){.insists = 1});
}

TEST(another_type_is_added_whatever_its_grade)
{
    rsbg_profile *first = training(RSBG_DOUBLE, (struct grade){50, .error = 0.06}, 1),
                 *second = training(RSBG_FLOAT, (struct grade){50, .error = 0.5}, 2);
    assert_ok(profile_merge(first, second, NULL));
    assert_int_equal(first->calibrations->curve_count, 2);
    assert_true(grade_recall(first->calibrations, RSBG_FLOAT).error == 0.5);
    profile_destroy(first);
    profile_destroy(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_learnt_weights_are_judged_on_calm_cores_if_there_were_any),
        cmocka_unit_test(a_worse_training_replaces_a_better_one_only_if_it_insists),
        cmocka_unit_test(another_type_is_added_whatever_its_grade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
