/* Rankings, advice, the choice of device, and plans, on fake devices. */
#include "fake.h"

#include "store/profile.h"

#include <string.h>

static rsbg_record *predict(const rsbg_profile *profile)
{
    rsbg_record *ranking;
    assert_ok(rsbg_predict(&ranking, fake.matrix, profile, fake.options, NULL));
    return ranking;
}

static void assert_ranks(const char *first, int64_t count)
{
    rsbg_record *ranking = predict(NULL);
    const rsbg_record *list = rsbg_record_get(ranking, "candidates");
    assert_text(rsbg_record_at(list, 0), "name", first);
    assert_int_equal(rsbg_record_count(list), count);
    rsbg_record_free(ranking);
}

static void assert_no_plan(const rsbg_profile *profile, rsbg_status status, const char *words)
{
    rsbg_plan *plan;
    rsbg_error error;
    assert_int_equal(rsbg_plan_create(&plan, fake.matrix, profile, fake.options, &error), status);
    assert_null(plan);
    assert_non_null(strstr(error.message, words));
}

static rsbg_plan *make_plan(void)
{
    rsbg_plan *plan;
    assert_ok(rsbg_plan_create(&plan, fake.matrix, NULL, fake.options, NULL));
    return plan;
}

static void assert_variant(const rsbg_plan *plan, const char *variant)
{
    rsbg_record *description;
    assert_ok(rsbg_plan_describe(&description, plan, NULL));
    assert_text(description, "variant", variant);
    rsbg_record_free(description);
}

static void assert_plans(const char *variant)
{
    rsbg_plan *plan = make_plan();
    assert_variant(plan, variant);
    rsbg_plan_free(plan);
}

static rsbg_profile *profile_of(struct identity identity)
{
    rsbg_profile *profile;
    struct calibration calibration = {.identity = identity};
    assert_ok(rsbg_profile_create(&profile, NULL));
    assert_ok(calibration_add_bandwidth(&calibration, (struct bandwidth){1e3, 1e8, 3e8}, NULL));
    assert_ok(profile_add(profile, &calibration, NULL));
    calibration_destroy(&calibration);
    return profile;
}

TEST(a_prediction_builds_nothing_and_a_plan_one_variant)
{
    assert_ranks("2x2", FAKE_VARIANTS);
    assert_int_equal(fake.builds, 0);
    assert_plans("2x2");
    assert_int_equal(fake.builds, 1);
}

TEST(pins_rule_variants_out)
{
    fake_option("r", "3");
    assert_ranks("3x2", 9);
    fake_option("triangle", "yes");
    assert_ranks("3x3-sym", 1);
    fake_option("c", "4");
    assert_no_plan(NULL, RSBG_ERROR_ARGUMENT, "rule out every variant");
    *fake.options = (rsbg_options){0};
    fake_option("padding", "no");
    assert_ranks("1x1", 3);
    fake_option("repeatable", "yes");
    assert_ranks("1x1", 2);
    fake_option("family", "csr");
    assert_ranks("csr", 1);
    fake_option("variant", "9x9");
    assert_no_plan(NULL, RSBG_ERROR_ARGUMENT, "no variant '9x9'");
}

static void assert_blocking(const char *format, int c, double speedup, bool divides)
{
    rsbg_record *ranking = predict(NULL);
    const rsbg_record *size = rsbg_record_get(rsbg_record_get(ranking, "advice"), format);
    assert_number(size, "c", c);
    assert_number(size, "block", c > 1);
    assert_number(size, "speedup", speedup);
    assert_number(size, "divides", divides);
    rsbg_record_free(ranking);
}

/* The matrix is 30 x 20. */
TEST(a_solver_is_told_to_block_only_for_a_clear_gain)
{
    fake_variant("1x1")->predicted.bsr_seconds = 12;
    fake_variant("5x5")->predicted.bsr_seconds = 11;
    assert_blocking("bsr", 1, 1, true);
    fake_variant("5x5")->predicted.bsr_seconds = 10;
    fake_variant("5x4")->predicted.bsr_seconds = 6;
    assert_blocking("bsr", 5, 1.2, true);
    assert_blocking("gebsr", 4, 2, true);
    fake_variant("3x3")->predicted.bsr_seconds = 8;
    assert_blocking("bsr", 3, 1.5, false);
}

TEST(advice_says_when_conversion_pays)
{
    fake_variant("5x5")->predicted.seconds = 7.5e-6;
    fake_variant("5x4")->predicted.seconds = 7e-6;
    rsbg_record *ranking = predict(NULL);
    const rsbg_record *advice = rsbg_record_get(ranking, "advice");
    assert_number(advice, "keep_csr", 0);
    assert_number(advice, "break_even_calls", 334);
    assert_number(advice, "speedup", 10 / 7.0);
    rsbg_record_free(ranking);

    fake_option("calls", "100");
    ranking = predict(NULL);
    advice = rsbg_record_get(ranking, "advice");
    assert_text(advice, "variant", "csr");
    assert_number(advice, "keep_csr", 1);
    assert_text(advice, "convert_to", "5x4");
    rsbg_record_free(ranking);

    /* Slower than 5x4, but it saves 2.5 us a product for a build of 499 us. */
    fake_variant("5x5")->predicted.build_seconds = 499e-6;
    ranking = predict(NULL);
    advice = rsbg_record_get(ranking, "advice");
    assert_text(advice, "convert_to", "5x5");
    assert_number(advice, "break_even_calls", 200);
    rsbg_record_free(ranking);
}

TEST(a_foreign_profile_serves_and_is_flagged)
{
    rsbg_profile *profile = profile_of((struct identity){"cpu", "Another CPU", .threads = 64});
    rsbg_record *with = predict(profile), *without = predict(NULL);
    assert_text(rsbg_record_get(without, "model"), "source", "built-in");
    assert_text(rsbg_record_get(with, "model"), "source", "profile");
    assert_non_null(rsbg_record_text(rsbg_record_get(with, "model"), "mismatch"));
    assert_number(find_named(with, "candidates", "2x2"), "bandwidth_share", 1200 / 8e-6 / 3e8);
    assert_number(find_named(with, "candidates", "2x2"), "write_ratio", 0.2);
    rsbg_record_free(with);
    rsbg_record_free(without);
    rsbg_profile_free(profile);
}

TEST(a_gpu_in_the_profile_is_predicted_for_but_never_stood_in_for)
{
    rsbg_profile *profile = profile_of((struct identity){"cuda", .model = "Distant GPU"});
    rsbg_record *ranking = predict(profile);
    assert_text(ranking, "device", "cpu");
    assert_text(rsbg_record_get(ranking, "advice"), "device", "cuda:0");
    rsbg_record_free(ranking);

    fake_option("device", "gpu");
    ranking = predict(profile);
    assert_text(ranking, "device_model", "Distant GPU");
    assert_number(ranking, "hypothetical", 1);
    rsbg_record_free(ranking);
    assert_no_plan(profile, RSBG_ERROR_UNAVAILABLE, "no card");
    fake_option("device", "hip:0");
    assert_int_equal(rsbg_predict(&ranking, fake.matrix, profile, fake.options, NULL),
                     RSBG_ERROR_UNAVAILABLE);
    rsbg_profile_free(profile);
}

TEST(auto_weighs_calls_and_transfers)
{
    fake_option("device", "auto");
    rsbg_record *ranking = predict(NULL);
    assert_non_null(strstr(rsbg_record_text(ranking, "gpu_passed_over"), "no card"));
    rsbg_record_free(ranking);
    assert_plans("2x2");

    fake.has_gpu = true;
    assert_plans("gpu-csr");
    fake_option("calls", "1000");
    assert_plans("2x2");
    fake_option("calls", "many");
    fake.on_gpu.predicted.seconds = 7e-6; /* ahead of the CPU only without the transfers */
    assert_plans("2x2");
    fake_option("residence", "device");
    assert_plans("gpu-csr");
    fake.has_gpu = false;
    assert_no_plan(NULL, RSBG_ERROR_UNAVAILABLE, "no card");
}

TEST(an_update_checks_the_matrix_and_outlives_symmetry)
{
    fake.matrix->symmetry = SYMMETRY_SYMMETRIC;
    fake_variant("3x3-sym")->predicted.seconds = 1e-6;
    rsbg_plan *plan = make_plan();
    fake_option("variant", "3x3-sym");
    rsbg_plan *pinned = make_plan();
    rsbg_matrix other = *fake.matrix;
    other.pattern_hash = matrix_hash(&other) + 1;
    assert_int_equal(rsbg_plan_update(plan, &other, NULL), RSBG_ERROR_ARGUMENT);
    other = *fake.matrix;
    other.type = RSBG_FLOAT;
    assert_int_equal(rsbg_plan_update(plan, &other, NULL), RSBG_ERROR_ARGUMENT);
    assert_ok(rsbg_plan_update(plan, fake.matrix, NULL));
    assert_true(fake.updates == 1 && fake.builds == 2);

    fake.matrix->symmetry = SYMMETRY_GENERAL;
    assert_int_equal(rsbg_plan_update(pinned, fake.matrix, NULL), RSBG_ERROR_ARGUMENT);
    assert_ok(rsbg_plan_update(plan, fake.matrix, NULL));
    assert_variant(plan, "2x2");
    fake.matrix->symmetry = SYMMETRY_SYMMETRIC;
    assert_ok(rsbg_plan_update(plan, fake.matrix, NULL));
    assert_true(fake.updates == 2 && fake.builds == 3);
    rsbg_plan_free(plan);
    rsbg_plan_free(pinned);
}

TEST(products_check_their_arguments)
{
    const double one = 1, zero = 0, x[60] = {0};
    double y[60];
    const rsbg_status wrong = RSBG_ERROR_ARGUMENT;
    const rsbg_transpose plain = RSBG_NO_TRANS;
    const rsbg_order rows = RSBG_ROW_MAJOR, cols = RSBG_COL_MAJOR;
    rsbg_plan *plan = make_plan();
    assert_int_equal(rsbg_spmv(NULL, plain, &one, x, &zero, y, NULL), wrong);
    assert_int_equal(rsbg_spmv(plan, 3, &one, x, &zero, y, NULL), wrong);
    assert_int_equal(rsbg_spmv(plan, plain, NULL, x, &zero, y, NULL), wrong);
    assert_int_equal(rsbg_spmv(plan, plain, &one, NULL, &zero, y, NULL), wrong);
    assert_int_equal(rsbg_spmv(plan, plain, &one, y, &zero, y, NULL), wrong);
    assert_int_equal(rsbg_spmv_device(plan, plain, &one, x, &zero, y, NULL, NULL), wrong);
    assert_int_equal(rsbg_spmm(plan, plain, cols, -1, &one, x, 20, &zero, y, 30, NULL), wrong);
    assert_int_equal(rsbg_spmm(plan, plain, rows, 2, &one, x, 1, &zero, y, 2, NULL), wrong);
    assert_int_equal(rsbg_spmm(plan, RSBG_TRANS, cols, 2, &one, x, 20, &zero, y, 30, NULL), wrong);
    assert_int_equal(rsbg_spmm(plan, plain, rows, 2, &one, x, INT64_MAX / 2, &zero, y, 2, NULL),
                     RSBG_ERROR_LIMIT);
    assert_ok(rsbg_spmm(plan, plain, cols, 0, &one, NULL, 20, &zero, NULL, 30, NULL));
    assert_null(fake.last_product.x);
    assert_ok(rsbg_spmm(plan, plain, cols, 2, &one, x, 20, &zero, y, 30, NULL));
    rsbg_plan_free(plan);
}

TEST(device_products_keep_their_stream_and_their_64_bit_strides)
{
    const double two = 2, zero = 0, x[1] = {0};
    const int64_t far = INT64_C(1) << 33;
    double y[1];
    fake.has_gpu = true;
    fake_option("device", "gpu");
    rsbg_plan *plan = make_plan();
    assert_ok(rsbg_spmm_device(plan, RSBG_TRANS, RSBG_COL_MAJOR, 3, &two, x, far, &zero, y, far + 1,
                               &fake, NULL));
    const struct product *seen = &fake.last_product;
    assert_true(seen->on_device && seen->stream == &fake && seen->alpha == 2);
    assert_true(seen->op == RSBG_TRANS && seen->ldx == far && seen->ldy == far + 1);
    rsbg_plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(a_prediction_builds_nothing_and_a_plan_one_variant),
        FAKE_TEST(pins_rule_variants_out),
        FAKE_TEST(a_solver_is_told_to_block_only_for_a_clear_gain),
        FAKE_TEST(advice_says_when_conversion_pays),
        FAKE_TEST(a_foreign_profile_serves_and_is_flagged),
        FAKE_TEST(a_gpu_in_the_profile_is_predicted_for_but_never_stood_in_for),
        FAKE_TEST(auto_weighs_calls_and_transfers),
        FAKE_TEST(an_update_checks_the_matrix_and_outlives_symmetry),
        FAKE_TEST(products_check_their_arguments),
        FAKE_TEST(device_products_keep_their_stream_and_their_64_bit_strides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
