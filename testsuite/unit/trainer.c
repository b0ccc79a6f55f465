/* The timing protocol and the trainer, on clocks that say what they are told. */
#include "fake.h"

#include "base/arithmetic.h"
#include "base/scalar.h"
#include "store/profile.h"

#include <stdlib.h>
#include <string.h>

/* ---- The protocol ---- */

struct script {
    const double *seconds; /* of one call, batch by batch */
    int batches;
    int64_t last_calls;
};

static rsbg_status follow(void *context, int64_t calls, double *seconds, rsbg_error *error)
{
    (void)error;
    struct script *script = context;
    *seconds = (double)calls * script->seconds[script->batches++];
    script->last_calls = calls;
    return RSBG_OK;
}

TEST(warm_up_and_short_batches_are_discarded_and_the_median_stands)
{
    const double seconds[] = {100, 0.1, 3, 1, 50, 2, 4};
    struct script script = {.seconds = seconds};
    struct timing timing;
    assert_ok(measure_work(&timing, follow, &script, (struct protocol){5, 1}, NULL));
    assert_int_equal(script.batches, COUNT_OF(seconds));
    assert_in_range(script.last_calls, 10, 12);
    assert_true(timing.seconds == 3 && timing.spread == 2 / 3.0 && timing.trials == 5);
    assert_true(timing.fastest == 1 && timing.lead == 1);
}

TEST(a_clock_that_stands_still_is_an_error)
{
    const double seconds[16] = {0};
    struct script script = {.seconds = seconds};
    struct timing timing;
    assert_int_equal(measure_work(&timing, follow, &script, (struct protocol){3, 1e-3}, NULL),
                     RSBG_ERROR_DEVICE);
}

static rsbg_status check_with_error(const rsbg_matrix *matrix, double error)
{
    rsbg_record *result;
    fake_variant("csr")->error = error;
    rsbg_status status = rsbg_measure(&result, matrix, NULL, fake.options, NULL);
    rsbg_record_free(result);
    return status;
}

TEST(the_check_scales_with_the_values_in_every_type_and_operation)
{
    const double scale = 1e-20;
    fake_option("variant", "csr");
    for (int n = 0; n < TYPE_COUNT * 3 * 2; n++) {
        rsbg_matrix *matrix;
        const struct recipe recipe = {GRAPH_DENSE, (rsbg_type)(n % TYPE_COUNT), .rows = 9,
                                      .cols = 7};
        assert_ok(matrix_generate(&matrix, &recipe, 1, NULL));
        for (int64_t k = 0; k < pattern_entries(&matrix->pattern); k++)
            scalar_set(recipe.type, matrix->values, k,
                       scale * scalar_get(recipe.type, matrix->values, k));
        fake.options->op = (rsbg_transpose)(n / TYPE_COUNT % 3);
        fake.options->vectors = n < TYPE_COUNT * 3 ? 1 : 5;
        double epsilon = type_is_single(recipe.type) ? 1e-7 : 2e-16;
        assert_ok(check_with_error(matrix, scale * epsilon));
        assert_int_equal(check_with_error(matrix, scale * epsilon * 2000), RSBG_ERROR_NUMERIC);
        matrix_destroy(matrix);
    }
}

TEST(an_infinite_entry_is_not_held_against_a_variant)
{
    fake_option("variant", "csr");
    ((double *)fake.matrix->values)[0] = INFINITY;
    assert_ok(check_with_error(fake.matrix, 0));
    assert_int_equal(check_with_error(fake.matrix, 1), RSBG_ERROR_NUMERIC);
}

/* ---- The trainer ---- */

enum { ROWS = 100, EXERCISES = 4 };

static const struct curve_key csr_key = {"csr", 1, 1, .type = RSBG_DOUBLE};
static struct exercise exercises[EXERCISES];

static rsbg_profile *prepare(void)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    struct variant csr = fake_variant("csr")->predicted.variant;
    csr.threads = FAKE_THREADS;
    for (int i = 0; i < EXERCISES; i++)
        exercises[i] = (struct exercise){{GRAPH_BAND, RSBG_DOUBLE, .rows = ROWS, .degree = 2 << i},
                                         csr,
                                         {csr_key, 1U << OPERATION_PLAIN, .overhead = 2e-6},
                                         .protocol = {4, 1e-4}};
    fake.exercises = exercises;
    fake.exercise_count = EXERCISES;
    rsbg_profile *profile;
    assert_ok(rsbg_profile_create(&profile, NULL));
    return profile;
}

static const struct curve *curve_of(const rsbg_profile *profile, enum operation operation)
{
    struct curve_key key = csr_key;
    key.operation = operation;
    const struct curve *curve = calibration_curve(profile->calibrations, &key);
    assert_non_null(curve);
    return curve;
}

static void assert_sample(const struct curve *curve, double width, double mflops)
{
    assert_float_equal(curve->samples->width, width, 1e-4);
    assert_float_equal(curve->samples->mflops, mflops, 1e-4);
}

TEST(samples_are_raw_rates_without_the_overhead)
{
    rsbg_profile *profile = prepare();
    fake_variant("csr")->predicted.fill = 1.5;
    exercises[0].lesson.operations |= 1U << OPERATION_MANY;
    exercises[3].lesson =
        (struct lesson){csr_key, .operations = 1U << OPERATION_PLAIN | 1U << OPERATION_UPDATE};
    exercises[1].lesson.operations = 1U << OPERATION_SYMMETRIC;
    exercises[1].recipe = (struct recipe){GRAPH_DENSE, RSBG_DOUBLE, SYMMETRY_SYMMETRIC, .rows = 11};
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(fake.builds, EXERCISES);
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, EXERCISES - 1);
    assert_sample(curve_of(profile, OPERATION_PLAIN), 1.5 * 2, 1.5 * 2 * 2 * ROWS / 8);
    assert_sample(curve_of(profile, OPERATION_MANY), 1.5 * 2,
                  MANY_VECTORS * 1.5 * 2 * 2 * ROWS / 8);
    assert_sample(curve_of(profile, OPERATION_SYMMETRIC), 1.5 * 5, 1.5 * 2 * 121 / 8);
    assert_true(curve_of(profile, OPERATION_UPDATE)->samples->mflops > 0 && fake.updates > 0);
    assert_true(calibration_constant(profile->calibrations, "noise_share", 1) < 0.2);
    rsbg_profile_free(profile);
}

TEST(a_wrong_variant_costs_a_warning_and_its_samples)
{
    rsbg_profile *profile = prepare();
    exercises[2].variant = fake_variant("1x1")->predicted.variant;
    fake_variant("1x1")->error = 1;
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, EXERCISES - 1);
    assert_non_null(strstr(fake.warnings, "1x1: its result is wrong"));
    rsbg_profile_free(profile);
}

TEST(a_sample_is_its_fastest_trial)
{
    rsbg_profile *profile = prepare();
    fake_variant("csr")->jitter = 1;
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_sample(curve_of(profile, OPERATION_PLAIN), 2, 2.0 * 2 * ROWS / 8);
    rsbg_profile_free(profile);
}

TEST(disturbed_samples_are_warned_of_and_alone_are_taken_again)
{
    rsbg_profile *profile = prepare();
    fake.disturbed_builds = 2;
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_true(calibration_constant(profile->calibrations, "noise_share", 0) == 0.5);
    assert_true(calibration_constant(profile->calibrations, "machine_busy", 0) == 1);
    assert_non_null(strstr(fake.warnings, "the machine was busy"));

    fake.builds = 0;
    fake.extra_passes = 2;
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(fake.builds, EXERCISES + 2);
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, EXERCISES);
    assert_true(calibration_constant(profile->calibrations, "noise_share", 1) == 0);
    rsbg_profile_free(profile);
}

TEST(a_time_that_the_overhead_swallows_is_left_out)
{
    rsbg_profile *profile = prepare();
    exercises[1].lesson.overhead = 8e-3;
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, EXERCISES - 1);
    rsbg_profile_free(profile);
}

struct countdown {
    double left;
    int events;
};

static int count_down(const rsbg_record *event, void *context)
{
    struct countdown *countdown = context;
    assert_true(rsbg_record_number(event, "seconds_left") <= countdown->left);
    *countdown =
        (struct countdown){rsbg_record_number(event, "seconds_left"), countdown->events + 1};
    return 0;
}

TEST(the_time_left_only_falls)
{
    rsbg_profile *profile = prepare();
    struct countdown countdown = {.left = 50};
    fake_option("time-limit", "50");
    rsbg_options_set_progress(fake.options, count_down, &countdown);
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(countdown.events, EXERCISES);
    rsbg_profile_free(profile);
}

TEST(a_cancelled_training_keeps_its_samples_and_resumes)
{
    rsbg_profile *profile = prepare();
    fake_option("cache", fake.cache);
    fake.cancel_at = 4;
    assert_int_equal(rsbg_profile_train(profile, fake.options, NULL), RSBG_ERROR_CANCELLED);
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, 3);
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(curve_of(profile, OPERATION_PLAIN)->sample_count, EXERCISES);
    assert_int_equal(fake.builds, EXERCISES);
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_int_equal(fake.builds, 2 * EXERCISES);
    rsbg_profile_free(profile);
}

TEST(nothing_is_begun_past_the_time_limit)
{
    rsbg_profile *profile = prepare();
    fake_option("time-limit", "1e-9");
    assert_ok(rsbg_profile_train(profile, fake.options, NULL));
    assert_true(fake.builds == 0 && profile->count == 0);
    rsbg_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warm_up_and_short_batches_are_discarded_and_the_median_stands),
        cmocka_unit_test(a_clock_that_stands_still_is_an_error),
        FAKE_TEST(the_check_scales_with_the_values_in_every_type_and_operation),
        FAKE_TEST(an_infinite_entry_is_not_held_against_a_variant),
        FAKE_TEST(samples_are_raw_rates_without_the_overhead),
        FAKE_TEST(a_wrong_variant_costs_a_warning_and_its_samples),
        FAKE_TEST(a_sample_is_its_fastest_trial),
        FAKE_TEST(disturbed_samples_are_warned_of_and_alone_are_taken_again),
        FAKE_TEST(a_time_that_the_overhead_swallows_is_left_out),
        FAKE_TEST(the_time_left_only_falls),
        FAKE_TEST(a_cancelled_training_keeps_its_samples_and_resumes),
        FAKE_TEST(nothing_is_begun_past_the_time_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
