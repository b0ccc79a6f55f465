#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "model/calibration.h"

#include <math.h>

enum { MOST_SAMPLES = 12 };

static const double widths[] = {1, 2, 3, 5, 8, 16, 32, 64, 256};

#define assert_within(actual, expected, share)                                                     \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) <= (share)*fabs(expected)))                              \
            fail_msg("%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected));       \
    } while (0)

static struct curve fitted(struct sample *samples, int count)
{
    struct curve curve = {.samples = samples, .sample_count = count};
    assert_ok(curve_fit(&curve, NULL));
    assert_true(curve_is_sound(&curve));
    return curve;
}

/* Each rate is off by up to `noise`, as a share. */
static struct curve fitted_to(const double truth[3], double noise, uint64_t seed)
{
    static struct sample samples[COUNT_OF(widths)];
    for (int i = 0; i < COUNT_OF(widths); i++) {
        double factor = 1 + noise * (2 * random_unit(seed, (uint64_t)i) - 1);
        double rate = truth[0] + truth[1] / (widths[i] + truth[2]);
        samples[i] = (struct sample){widths[i], .mflops = rate * factor};
    }
    return fitted(samples, COUNT_OF(widths));
}

TEST(recovers_known_parameters)
{
    const double truths[][3] = {{9000, -20000, 3},   {4000, -9000, 1.5}, {25000, -450000, 20},
                                {3000, 2500, 2},     {7000, -35000, 5},  {2.5e6, -1e7, 6},
                                {0.002, -0.001, 0.7}};
    for (int i = 0; i < COUNT_OF(truths); i++) {
        struct curve curve = fitted_to(truths[i], 0, 0);
        assert_within(curve.alpha, truths[i][0], 1e-5);
        assert_within(curve.beta, truths[i][1], 1e-5);
        assert_within(curve.gamma, truths[i][2], 1e-5);
        assert_true(curve.residual < 1e-6);
    }
}

TEST(errs_less_than_its_samples)
{
    const double truth[] = {9000, -20000, 3};
    double noise = 0.05, squares = 0;
    int count = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct curve curve = fitted_to(truth, noise, seed);
        for (int width = 2; width < 5000; width *= 2, count++)
            squares += pow(curve_mflops(&curve, width) / (9000 - 20000.0 / (width + 3)) - 1, 2);
        assert_in_range(1000 * curve.residual, 3, 50);
    }
    double variance_of_samples = noise * noise / 3;
    assert_true(squares / count < variance_of_samples / 2);
}

TEST(weighs_relative_errors)
{
    struct sample samples[] = {
        {1, .mflops = 100}, {10, .mflops = 1000}, {100, .mflops = 5500}, {1000, .mflops = 8000}};
    struct curve curve = fitted(samples, COUNT_OF(samples));
    for (int i = 0; i < COUNT_OF(samples); i++)
        assert_within(curve_mflops(&curve, samples[i].width), samples[i].mflops, 0.1);
}

TEST(trusts_a_noisy_sample_less)
{
    struct sample samples[] = {
        {2, .mflops = 2000}, {6, .mflops = 3600}, {16, 1500, .spread = 1}, {56, .mflops = 5600}};
    struct curve curve = fitted(samples, COUNT_OF(samples));
    assert_within(curve_mflops(&curve, 16), 4800.0, 0.05);
}

TEST(replaces_what_the_samples_cannot_bear)
{
    struct sample one[] = {{8, .mflops = 500}},
                  one_width[] = {{8, .mflops = 400}, {8, .mflops = 900}};
    struct sample two[] = {{2, .mflops = 2000}, {12, .mflops = 4500}},
                  falling[] = {{2, .mflops = 900}, {12, .mflops = 400}};
    struct sample unbounded[] = {{1, .mflops = 10},
                                 {2, .mflops = 20},
                                 {4, .mflops = 40},
                                 {8, .mflops = 80},
                                 {16, .mflops = 160}};

    assert_int_equal(fitted(one, 1).fit, FIT_CONSTANT);
    assert_within(fitted(one, 1).alpha, 500.0, 1e-12);
    assert_within(fitted(one_width, 2).alpha, 600.0, 1e-12);
    assert_int_equal(fitted(falling, 2).fit, FIT_CONSTANT);
    assert_int_equal(fitted(two, 2).fit, FIT_LINEAR);
    assert_within(fitted(two, 2).alpha, 6000.0, 1e-9);
    assert_within(fitted(two, 2).gamma, 4.0, 1e-9);
    assert_int_equal(fitted(unbounded, 5).fit, FIT_LINEAR);
    assert_within(fitted(unbounded, 5).alpha, 3 * 160.0, 1e-9);
}

TEST(stays_near_any_samples)
{
    for (uint64_t seed = 0; seed < 20000; seed++) {
        struct sample samples[MOST_SAMPLES];
        int count = 1 + (int)(seed % MOST_SAMPLES);
        double decades = seed % 5 ? 1 : 11, slowest = INFINITY, fastest = 0;
        for (int i = 0; i < count; i++) {
            uint64_t n = 3 * (uint64_t)i;
            samples[i] = (struct sample){pow(10, 2 * random_unit(seed, n)),
                                         pow(10, decades * random_unit(seed, n + 1)),
                                         .spread = pow(random_unit(seed, n + 2), 4)};
            slowest = fmin(slowest, samples[i].mflops);
            fastest = fmax(fastest, samples[i].mflops);
        }
        struct curve curve = fitted(samples, count);
        assert_true(isfinite(curve.residual) && curve_mflops(&curve, 1e-3) > 0);
        for (int width = 100; width < 1000000; width *= 10) {
            assert_true(curve_mflops(&curve, width) >= slowest / 3.001);
            assert_true(curve_mflops(&curve, width) <= fastest * 3.001);
        }
    }
}

TEST(keeps_the_time_per_row_below_the_narrowest_sample)
{
    struct sample samples[] = {{2, .mflops = 2000}, {12, .mflops = 4500}};
    struct curve curve = fitted(samples, 2);
    assert_within(curve_mflops(&curve, 0.5), 500.0, 1e-9);
}

TEST(refuses_impossible_samples)
{
    struct sample bad[] = {{0, .mflops = 1},
                           {1, .mflops = NAN},
                           {1, .mflops = INFINITY},
                           {1, .mflops = -5},
                           {1, 1, .spread = -1}};
    struct calibration calibration = {0};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        struct curve curve = {.samples = &bad[i], .sample_count = 1};
        assert_int_equal(curve_fit(&curve, NULL), RSBG_ERROR_ARGUMENT);
        assert_ok(calibration_add_sample(&calibration, &curve.key, bad[i], NULL));
    }
    assert_int_equal(calibration.curve_count, 0);
    assert_int_equal(curve_fit(&(struct curve){.fit = FIT_NONE}, NULL), RSBG_ERROR_ARGUMENT);
}

/* At the optimum the error is level along each positive weight, and rises along each zero one. */
static void assert_optimal(const double *matrix, const double *target, int rows, int terms)
{
    double weights[MOST_SAMPLES];
    assert_ok(fit_nonnegative(weights, matrix, target, rows, terms, NULL));
    for (int j = 0; j < terms; j++) {
        double slope = 0, length = 1e-300;
        for (int i = 0; i < rows; i++) {
            double residual = target[i];
            for (int k = 0; k < terms; k++)
                residual -= matrix[i * terms + k] * weights[k];
            slope += matrix[i * terms + j] * residual;
            length = hypot(length, matrix[i * terms + j]);
        }
        assert_true(weights[j] >= 0);
        assert_true((weights[j] > 0 ? fabs(slope) : slope) / length < 1e-7);
    }
}

TEST(finds_the_best_nonnegative_weights)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        double matrix[MOST_SAMPLES * 5], target[MOST_SAMPLES];
        int rows = (int)(seed % MOST_SAMPLES), terms = 1 + (int)(seed % 5);
        for (int i = 0; i < rows * terms; i++) {
            int j = i % terms;
            double fresh = (random_unit(seed, (uint64_t)i) - 0.2) * pow(1000, j);
            matrix[i] = j == 2 && seed % 7 == 0 ? matrix[i - 1] : seed % 11 == 0 ? 0 : fresh;
        }
        for (int i = 0; i < rows; i++)
            target[i] = random_unit(~seed, (uint64_t)i);
        assert_optimal(matrix, target, rows, terms);
    }
    double weight;
    assert_int_equal(fit_nonnegative(&weight, &(double){NAN}, &(double){1}, 1, 1, NULL),
                     RSBG_ERROR_NUMERIC);
}

TEST(interpolates_a_bytes_time_in_the_logarithm)
{
    struct calibration calibration = {0};
    assert_ok(calibration_add_bandwidth(&calibration, (struct bandwidth){1e6, 10, 20}, NULL));
    assert_ok(calibration_add_bandwidth(&calibration, (struct bandwidth){1e4, 50, 100}, NULL));
    assert_within(calibration_bandwidth(&calibration, 1e5).all_threads, 2 / (1 / 20.0 + 1 / 100.0),
                  1e-12);
    assert_within(calibration_bandwidth(&calibration, 0).one_thread, 50.0, 0);
    assert_within(calibration_bandwidth(&calibration, 1e9).one_thread, 10.0, 0);
    calibration_destroy(&calibration);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recovers_known_parameters),
        cmocka_unit_test(errs_less_than_its_samples),
        cmocka_unit_test(weighs_relative_errors),
        cmocka_unit_test(trusts_a_noisy_sample_less),
        cmocka_unit_test(replaces_what_the_samples_cannot_bear),
        cmocka_unit_test(stays_near_any_samples),
        cmocka_unit_test(keeps_the_time_per_row_below_the_narrowest_sample),
        cmocka_unit_test(refuses_impossible_samples),
        cmocka_unit_test(finds_the_best_nonnegative_weights),
        cmocka_unit_test(interpolates_a_bytes_time_in_the_logarithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
