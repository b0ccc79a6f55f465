/* From samples to predictions, on a made-up GPU whose true rates are known. */
#include "unit.h"

#include "base/random.h"
#include "generate/generate.h"
#include "gpu/device.h"
#include "gpu/model/rates.h"
#include "transform/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct gpu_properties gpu = {
    .cache = 2 << 20, .shared_memory = 32 << 10, .multiprocessors = 4, .own_kernels = true};
static const struct device device = {&gpu_device, "cuda:0", .identity.kind = "cuda", .threads = 2};
static const double widths[] = {4, 8, 24, 48};

/* Those with curves of their own, of each kind. */
static const char *const subjects[] = {"gpu-4x4",         "gpu-2x1",     "gpu-slices",
                                       "gpu-diagonals",   "gpu-4x4-sym", "cusparse-csr",
                                       "cusparse-bsr-4x4"};

/* How the samples differ from the truth. */
struct mood {
    const char *slowed; /* by a fifth */
    bool dense;         /* there is also the dense sample of release 1.0, which few lanes share */
};

static struct gpu_variant variant_named(const char *name)
{
    struct variant variant;
    assert_true(variant_parse(&variant, name, device_variants(&device, 0)));
    return gpu_variant_of(variant);
}

static bool share_curves(struct gpu_variant a, struct gpu_variant b)
{
    const struct curve_key first = gpu_curve_key(a, RSBG_DOUBLE, REGIME_CACHE),
                           second = gpu_curve_key(b, RSBG_DOUBLE, REGIME_CACHE);
    return curve_key_compare(&first, &second) == 0;
}

/* This GPU takes 1.3 times as long as counted with rows of 24, and its rates lie on curves. */
static double true_mflops(const struct calibration *calibration, const struct curve_key *key,
                          double width)
{
    return gpu_counted_mflops(calibration, key, 24) / 1.3 * (width / (width + 2)) / (24.0 / 26);
}

static void add_samples(struct calibration *calibration, struct gpu_variant v, enum regime regime,
                        struct mood mood)
{
    const struct curve_key key = gpu_curve_key(v, RSBG_DOUBLE, regime);
    const double lag = mood.slowed && share_curves(v, variant_named(mood.slowed)) ? 1.2 : 1;
    for (int n = 0; n < COUNT_OF(widths) && widths[n] <= gpu_widest_band(v); n++) {
        const double jitter =
            0.99 + 0.02 * random_unit(3, (uint64_t)calibration->curve_count * 8 + (uint64_t)n);
        const struct sample sample = {
            widths[n], .mflops = true_mflops(calibration, &key, widths[n]) * jitter / lag};
        assert_ok(calibration_add_sample(calibration, &key, sample, NULL));
    }
    if (mood.dense && regime == REGIME_CACHE)
        assert_ok(calibration_add_sample(
            calibration, &key,
            (struct sample){1400, .mflops = true_mflops(calibration, &key, 1400) / 10}, NULL));
}

static struct calibration trained(struct mood mood)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    struct calibration calibration = {.identity = device.identity};
    assert_ok(gpu_note_properties(&calibration, &gpu, NULL));
    for (unsigned transforms = 0; transforms <= TRANSFORM_MIRROR; transforms += TRANSFORM_MIRROR) {
        struct variants all = device_variants(&device, transforms);
        for (struct variant variant; variants_next(&variant, &all);)
            for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
                if (!gpu_variant_of(variant).family->off_grid)
                    add_samples(&calibration, gpu_variant_of(variant), regime, mood);
    }
    assert_ok(calibration_fit(&calibration, gpu_counted_mflops, NULL));
    return calibration;
}

static struct candidates predict(const struct calibration *calibration, const rsbg_matrix *matrix)
{
    const rsbg_options options = {.no_codecs = true, .no_reordering = true};
    struct candidates all = {0};
    assert_ok(transforms_forecast(
        &all, &(struct problem){matrix, &options, &device, .calibration = calibration}, NULL));
    return all;
}

static const struct candidate *find(const struct candidates *all, const char *name)
{
    for (const struct candidate *next = all->items; next < all->items + all->count; next++)
        if (strcmp(next->name, name) == 0)
            return next;
    fail_msg("%s is not offered", name);
    abort();
}

/* Of 24 stored values a row, in the variant's own blocks, and as large as training's. */
static rsbg_matrix *band_for(struct gpu_variant v, enum regime regime, rsbg_type type)
{
    const int32_t rows =
        (int32_t)gpu_study_of_band(v, RSBG_DOUBLE, 24, gpu_band_bytes(gpu.cache, regime), &gpu)
            .rows;
    const struct recipe recipe = {GRAPH_BAND,
                                  type,
                                  is_triangle(v) ? SYMMETRY_SYMMETRIC : SYMMETRY_GENERAL,
                                  rows,
                                  .degree = is_triangle(v) ? 48 / v.c - 1 : 24 / v.c,
                                  .r = v.r,
                                  .c = v.c};
    rsbg_matrix *matrix;
    assert_ok(matrix_generate(&matrix, &recipe, 1, NULL));
    return matrix;
}

static void check_band(const struct calibration *calibration, const char *name, enum regime regime)
{
    const struct gpu_variant v = variant_named(name);
    const struct curve_key key = gpu_curve_key(v, RSBG_DOUBLE, regime);
    rsbg_matrix *matrix = band_for(v, regime, RSBG_DOUBLE);
    struct candidates all = predict(calibration, matrix);
    const struct estimate *estimate = &find(&all, name)->estimate;
    const double flops = 2.0 * (1 + is_triangle(v)) * 24 * matrix->pattern.rows;
    const double ratio = (estimate_seconds(estimate, estimate->weights.of) - estimate->known) /
                         (1e-6 * flops / true_mflops(calibration, &key, 24));
    if (fabs(ratio - 1) > 0.05)
        fail_msg("%s in %s takes %g of its curve's time", name, regime_names[regime], ratio);
    free(all.items);
    matrix_destroy(matrix);
}

static void check_bands(struct mood mood)
{
    struct calibration calibration = trained(mood);
    for (int n = 0; n < COUNT_OF(subjects); n++)
        for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
            check_band(&calibration, subjects[n], regime);
    calibration_destroy(&calibration);
}

TEST(a_band_takes_the_time_of_its_curve)
{
    check_bands((struct mood){0});
}

TEST(whatever_a_band_too_wide_for_a_gpu_took)
{
    check_bands((struct mood){.dense = true});
}

static void check_slowing(const struct calibration *before, const struct calibration *after,
                          const char *slowed, rsbg_matrix *matrix)
{
    struct candidates old = predict(before, matrix), new = predict(after, matrix);
    assert_non_null(find(&old, slowed));
    for (int64_t n = 0; n < old.count; n++) {
        const double ratio = new.items[n].seconds / old.items[n].seconds;
        if (strcmp(old.items[n].name, slowed) == 0
                ? ratio < 1.1 || ratio > 1.22
                : !share_curves(gpu_variant_of(old.items[n].variant), variant_named(slowed)) &&
                      fabs(ratio - 1) > 0.015)
            fail_msg("slowing %s moved %s by %g", slowed, old.items[n].name, ratio);
    }
    free(old.items);
    free(new.items);
    matrix_destroy(matrix);
}

TEST(slowing_one_kernels_samples_moves_its_predictions_alone)
{
    struct calibration before = trained((struct mood){0});
    for (int n = 0; n < COUNT_OF(subjects); n++) {
        struct calibration after = trained((struct mood){.slowed = subjects[n]});
        const struct gpu_variant v = variant_named(subjects[n]);
        for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++) {
            const struct recipe irregular = {v.family->diagonals ? GRAPH_STENCIL : GRAPH_MESH,
                                             RSBG_DOUBLE,
                                             SYMMETRY_SYMMETRIC,
                                             regime == REGIME_CACHE ? 2400 : 24000,
                                             .degree = v.family->diagonals ? 27 : 28 / v.c,
                                             .r = v.c,
                                             .c = v.c};
            rsbg_matrix *matrix;
            assert_ok(matrix_generate(&matrix, &irregular, 1, NULL));
            check_slowing(&before, &after, subjects[n], matrix);
            check_slowing(&before, &after, subjects[n], band_for(v, regime, RSBG_DOUBLE));
        }
        calibration_destroy(&after);
    }
    calibration_destroy(&before);
}

TEST(a_type_that_was_not_trained_follows_one_that_was)
{
    struct calibration before = trained((struct mood){0}),
                       after = trained((struct mood){.slowed = subjects[0]});
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        check_slowing(&before, &after, subjects[0],
                      band_for(variant_named(subjects[0]), REGIME_MEMORY, type));
    calibration_destroy(&before);
    calibration_destroy(&after);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_band_takes_the_time_of_its_curve),
        cmocka_unit_test(whatever_a_band_too_wide_for_a_gpu_took),
        cmocka_unit_test(slowing_one_kernels_samples_moves_its_predictions_alone),
        cmocka_unit_test(a_type_that_was_not_trained_follows_one_that_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
