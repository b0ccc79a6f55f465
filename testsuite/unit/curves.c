/* From samples to predictions, on a made-up CPU whose true rates are known. */
#include "unit.h"

#include "api/refit.h"
#include "base/random.h"
#include "cpu/device.h"
#include "cpu/model/rates.h"
#include "generate/generate.h"
#include "transform/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, SHAPES = MAX_BLOCK * MAX_BLOCK };

static const double widths[] = {8, 16, 32, 64, 128};

/* How the samples differ from the truth. */
struct mood {
    int slowed_shape; /* by a fifth; -1 for none */
    double ruined;    /* the share of samples that other work has slowed by up to three times */
    bool flagged;     /* and that say so */
};

static const struct mood quiet = {.slowed_shape = -1};

static struct curve_key key_of(int shape, enum regime regime)
{
    return (struct curve_key){"blocks",    shape / MAX_BLOCK + 1, shape % MAX_BLOCK + 1,
                              RSBG_DOUBLE, OPERATION_PLAIN,       regime};
}

/* Each kernel is up to 8% off a curve that is not that of the count. */
static double true_mflops(int shape, enum regime regime, double width)
{
    const struct curve_key key = key_of(shape, regime);
    const double area = key.r * key.c, quirk = exp(0.16 * (random_unit(7, (uint64_t)shape) - 0.5));
    const double alpha =
        regime == REGIME_CACHE ? 12000 * area / (area + 5) : 4500 * area / (area + 0.6);
    return quirk * alpha * width / (width + 3);
}

static void add_samples(struct calibration *calibration, int shape, enum regime regime,
                        struct mood mood)
{
    const struct curve_key key = key_of(shape, regime);
    for (int n = 0; n < COUNT_OF(widths); n++) {
        const uint64_t number =
            ((uint64_t)shape * REGIME_COUNT + regime) * COUNT_OF(widths) + (uint64_t)n;
        const double slowdown =
            random_unit(1, number) < mood.ruined ? 0.5 + 1.5 * random_unit(2, number) : 0;
        const double rate = true_mflops(shape, regime, widths[n]) *
                            (0.98 + 0.04 * random_unit(3, number)) / (1 + slowdown) /
                            (shape == mood.slowed_shape ? 1.2 : 1);
        assert_ok(calibration_add_sample(
            calibration, &key, (struct sample){widths[n], rate, .spread = mood.flagged * slowdown},
            NULL));
    }
}

static struct calibration trained(struct mood mood, counted_rate *count)
{
    static const struct bandwidth points[] = {{1e4, 60e9, 240e9},
                                              {8e4, 60e9, 240e9},
                                              {5e5, 25e9, 90e9},
                                              {2e6, 25e9, 90e9},
                                              {8e6, 12e9, 22e9}};
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    struct calibration calibration = {.identity = {"cpu", "Made up", "avx2", .threads = THREADS}};
    for (int n = 0; n < COUNT_OF(points); n++)
        assert_ok(calibration_add_bandwidth(&calibration, points[n], NULL));
    for (int shape = 0; shape < SHAPES; shape++)
        for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
            add_samples(&calibration, shape, regime, mood);
    assert_ok(calibration_fit(&calibration, count, NULL));
    return calibration;
}

/* The root mean square, over all curves and widths. */
static double error_of(const struct calibration *calibration)
{
    double squares = 0;
    for (int n = 0; n < SHAPES * REGIME_COUNT; n++) {
        const enum regime regime = (enum regime)(n / SHAPES);
        const struct curve_key key = key_of(n % SHAPES, regime);
        for (int k = 0; k < COUNT_OF(widths); k++)
            squares += pow(log(curve_mflops(calibration_curve(calibration, &key), widths[k]) /
                               true_mflops(n % SHAPES, regime, widths[k])),
                           2);
    }
    return sqrt(squares / (SHAPES * REGIME_COUNT * COUNT_OF(widths)));
}

static double error_after(struct mood mood, counted_rate *count)
{
    struct calibration calibration = trained(mood, count);
    const double error = error_of(&calibration);
    calibration_destroy(&calibration);
    return error;
}

TEST(kernels_that_are_fitted_together_survive_noise)
{
    const struct mood unseen = {-1, .ruined = 0.2}, seen = {-1, .ruined = 0.5, .flagged = true};
    assert_in_range(1000 * error_after(quiet, counted_mflops), 0, 15);
    assert_in_range(1000 * error_after(unseen, counted_mflops), 0, 80);
    assert_in_range(1000 * error_after(unseen, NULL), 200, 1000);
    assert_in_range(1000 * error_after(seen, counted_mflops), 0, 80);
    assert_in_range(1000 * error_after(seen, NULL), 150, 1000);
}

TEST(an_old_profile_predicts_refitted_and_stays_as_it_is)
{
    struct calibration alone = trained((struct mood){-1, .ruined = 0.2}, NULL);
    rsbg_profile *profile = profile_create();
    char mismatch[2 * DESCRIPTION_SIZE];
    assert_ok(profile_add(profile, &alone, NULL));
    assert_ok(profile_refresh(profile, RSBG_OK, NULL));
    assert_true(error_of(profile->calibrations) == error_of(&alone));
    assert_true(error_of(profile_find(profile, &alone.identity, mismatch)) < 0.08);
    assert_ok(rsbg_profile_refit(profile, NULL));
    assert_ptr_equal(profile_find(profile, &alone.identity, mismatch), profile->calibrations);
    assert_true(error_of(profile->calibrations) < 0.08);
    profile_destroy(profile);
    calibration_destroy(&alone);
}

/* Of a kernel's curve, after one sample that is exactly the count at a share of the bandwidth. */
static double restated(int shape, double share)
{
    struct calibration calibration = trained(quiet, counted_mflops);
    struct curve_key key = key_of(shape, REGIME_MEMORY);
    double *bandwidth = &calibration.bandwidths[calibration.bandwidth_count - 1].all_threads;
    const double usual = *bandwidth;
    key.operation = OPERATION_TRANSPOSED;
    *bandwidth *= share;
    const struct sample sample = {32, counted_mflops(&calibration, &key, 32),
                                  .bandwidth = *bandwidth};
    *bandwidth = usual;
    assert_ok(calibration_add_sample(&calibration, &key, sample, NULL));
    for (int fits = 0; fits < 2; fits++)
        assert_ok(calibration_fit(&calibration, counted_mflops, NULL));
    const double mflops = curve_mflops(calibration_curve(&calibration, &key), 32);
    assert_in_range(1000 * mflops / counted_mflops(&calibration, &key, 32), 999, 1001);
    calibration_destroy(&calibration);
    return mflops / sample.mflops;
}

TEST(a_sample_from_a_slow_memory_is_restated_once)
{
    assert_in_range(100 * restated(SHAPES - 1, 0.5), 190, 200);
    assert_in_range(100 * restated(SHAPES - 1, 1), 99, 100);
}

/* ---- Predictions ---- */

struct setting {
    int rows; /* of 32 values, in blocks of 4 x 4 */
    int threads, ranks;
    rsbg_type type;
};

static const int sizes[] = {600, 6000,
                            60000}; /* in the second-level caches, the last, and memory */

static void predict(double seconds[SHAPES], const struct calibration *calibration,
                    struct setting setting)
{
    const struct device device = {&cpu_device,
                                  "cpu",
                                  .machine = {.l1 = 8 << 10, .l2 = 64 << 10, .llc = 4 << 20},
                                  .isa = ISA_AVX2,
                                  .threads = setting.threads,
                                  .ranks = setting.ranks};
    const struct recipe recipe = {GRAPH_BAND,  setting.type, .rows = setting.rows,
                                  .degree = 8, .r = 4,       .c = 4};
    const rsbg_options options = {.threads = setting.threads};
    rsbg_matrix *matrix;
    struct candidates all = {0};
    assert_ok(matrix_generate(&matrix, &recipe, 1, NULL));
    assert_ok(transforms_forecast(
        &all, &(struct problem){matrix, &options, &device, .calibration = calibration}, NULL));
    for (const struct candidate *next = all.items; next < all.items + all.count; next++)
        if (strcmp(candidate_family(next), "blocks") == 0 && !next->variant.transforms)
            seconds[(next->r - 1) * MAX_BLOCK + next->c - 1] = next->seconds;
    free(all.items);
    matrix_destroy(matrix);
}

enum { NATURAL = 3 * MAX_BLOCK + 3 };

static double natural_seconds(const struct calibration *calibration, struct setting setting)
{
    double seconds[SHAPES] = {0};
    predict(seconds, calibration, setting);
    return seconds[NATURAL];
}

TEST(slowing_one_kernels_samples_moves_its_predictions_alone)
{
    struct calibration before = trained(quiet, counted_mflops);
    for (int slowed = 0; slowed < SHAPES; slowed += MAX_BLOCK + 1) {
        struct calibration after = trained((struct mood){.slowed_shape = slowed}, counted_mflops);
        for (int size = 0; size < COUNT_OF(sizes); size++) {
            const struct setting setting = {sizes[size], size ? THREADS : 1, .type = RSBG_DOUBLE};
            double old[SHAPES] = {0}, new[SHAPES] = {0};
            predict(old, &before, setting);
            predict(new, &after, setting);
            for (int shape = 0; shape < SHAPES; shape++)
                assert_in_range(1000 * new[shape] / old[shape], shape == slowed ? 1100 : 985,
                                shape == slowed ? 1230 : 1015);
        }
        calibration_destroy(&after);
    }
    calibration_destroy(&before);
}

TEST(out_of_cache_a_band_takes_the_time_of_its_curve)
{
    struct calibration calibration = trained(quiet, counted_mflops);
    const double seconds =
        natural_seconds(&calibration, (struct setting){60000, THREADS, .type = RSBG_DOUBLE});
    assert_in_range(1000 * seconds / (2e-6 * 60000 * 32 / true_mflops(NATURAL, REGIME_MEMORY, 32)),
                    970, 1040);
    calibration_destroy(&calibration);
}

TEST(ranks_share_the_memory_as_threads_do)
{
    struct calibration calibration = trained(quiet, counted_mflops);
    const double all =
        natural_seconds(&calibration, (struct setting){4 * 12000, THREADS, .type = RSBG_DOUBLE});
    const double rank =
        natural_seconds(&calibration, (struct setting){12000, 1, THREADS, RSBG_DOUBLE});
    const double alone =
        natural_seconds(&calibration, (struct setting){12000, 1, .type = RSBG_DOUBLE});
    assert_in_range(100 * rank / all, 96, 104);
    assert_true(alone < rank / 2 && alone > rank / THREADS / 2);
    calibration_destroy(&calibration);
}

TEST(a_type_that_was_not_trained_follows_one_that_was)
{
    struct calibration before = trained(quiet, counted_mflops),
                       after = trained((struct mood){.slowed_shape = NATURAL}, counted_mflops);
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        const struct setting setting = {600, 1, .type = type};
        assert_in_range(100 * natural_seconds(&after, setting) / natural_seconds(&before, setting),
                        113, 123);
    }
    calibration_destroy(&before);
    calibration_destroy(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_that_are_fitted_together_survive_noise),
        cmocka_unit_test(an_old_profile_predicts_refitted_and_stays_as_it_is),
        cmocka_unit_test(a_sample_from_a_slow_memory_is_restated_once),
        cmocka_unit_test(slowing_one_kernels_samples_moves_its_predictions_alone),
        cmocka_unit_test(out_of_cache_a_band_takes_the_time_of_its_curve),
        cmocka_unit_test(ranks_share_the_memory_as_threads_do),
        cmocka_unit_test(a_type_that_was_not_trained_follows_one_that_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
