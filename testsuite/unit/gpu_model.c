/* What a GPU's model says of a matrix. No GPU is needed. */
#include "unit.h"

#include "gpu/device.h"
#include "gpu/gpu.h"
#include "gpu/model/known.h"
#include "gpu/model/layout.h"
#include "gpu/syllabus.h"
#include "transform/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So small that the matrices here can be large for it. */
static const struct gpu_properties gpu = {
    .cache = 1 << 20, .shared_memory = 32 << 10, .multiprocessors = 4, .own_kernels = true};
static const struct device device = {&gpu_device, "cuda:0", .identity.kind = "cuda", .threads = 2};

static rsbg_matrix *generate(const char *recipe)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    return matrix;
}

static void assert_near(double estimate, double exact, double tolerance, const char *what,
                        const char *variant)
{
    if (fabs(estimate - exact) > tolerance * exact)
        fail_msg("%s of %s: estimated %g, and built %g", what, variant, estimate, exact);
}

static void check_longest(const struct pattern *pattern, const struct gpu_study *study,
                          struct gpu_variant variant, const char *name)
{
    const struct blocking blocking = {variant.r, variant.c, .off_grid = false};
    int64_t longest = 0;
    for (int32_t row = 0; row < pattern->rows; row += variant.r) {
        const struct block_row rows = {row, (int)min64(variant.r, pattern->rows - row)};
        longest = max64(longest, cover_rows(NULL, pattern, blocking, rows, false));
    }
    /* Among short rows, chance decides which straddles the most blocks. */
    assert_near(gpu_layout_of(study, variant, &(struct variety){0}, false).longest, (double)longest,
                longest > 100 ? 0.15 : 0.4, "the longest row", name);
}

TEST(long_rows_are_known_without_building)
{
    static const char *const recipes[] = {
        "mesh:rows=3000,block=3,degree=14,eliminated=0.03", "circuit:rows=60000,degree=6",
        "random:rows=24,cols=30000,degree=5000", "stencil:rows=8000,degree=27"};
    static const char *const names[] = {"gpu-1x1", "gpu-3x3", "gpu-1x4"};
    for (int n = 0; n < COUNT_OF(recipes); n++) {
        rsbg_matrix *matrix = generate(recipes[n]);
        const struct view view = view_of(matrix, 2);
        struct gpu_study study;
        assert_ok(gpu_study_of(&study, &view, &gpu, NULL));
        for (int k = 0; k < COUNT_OF(names); k++) {
            struct variant named;
            assert_true(variant_parse(&named, names[k], device_variants(&device, 0)));
            check_longest(&matrix->pattern, &study, gpu_variant_of(named), names[k]);
        }
        rsbg_matrix_free(matrix);
    }
}

static int descending(const void *left, const void *right)
{
    return *(const int32_t *)right - *(const int32_t *)left;
}

static void check_hot_share(const char *recipe)
{
    rsbg_matrix *matrix = generate(recipe);
    const struct pattern *pattern = &matrix->pattern;
    const struct view view = view_of(matrix, 2);
    struct gpu_study study;
    int32_t *uses = calloc((size_t)pattern->cols, sizeof *uses);
    double hot = 0;
    assert_ok(gpu_study_of(&study, &view, &gpu, NULL));
    for (int64_t k = 0; k < pattern_entries(pattern); k++)
        uses[pattern->columns[k]]++;
    qsort(uses, (size_t)pattern->cols, sizeof *uses, descending);
    for (int64_t n = 0; n < min64(pattern->cols, hot_column_room(matrix->type, &gpu)); n++)
        hot += uses[n];
    assert_near(1 - study.hot, 1 - hot / (double)pattern_entries(pattern), 0.1, "the cold share",
                recipe);
    free(uses);
    rsbg_matrix_free(matrix);
}

TEST(the_share_of_hot_columns_is_known_from_a_sample)
{
    check_hot_share("power-law:rows=131072,degree=10");
    check_hot_share("random:rows=20000,degree=60");
    check_hot_share("random:rows=900,degree=60");
}

static void check_choice(const char *recipe, const char *name, enum limit limit)
{
    struct calibration calibration = {0};
    struct candidates all = {0};
    assert_ok(gpu_note_properties(&calibration, &gpu, NULL));
    rsbg_matrix *matrix = generate(recipe);
    const struct problem problem = {matrix, options_or_defaults(NULL), &device,
                                    .calibration = &calibration};
    assert_ok(transforms_forecast(&all, &problem, NULL));
    const struct candidate *best = all.items;
    for (int n = 1; n < all.count; n++)
        best = all.items[n].seconds < best->seconds ? &all.items[n] : best;
    if (strcmp(best->name, name) != 0 || best->limit != limit)
        fail_msg("%s gets %s, with limit %d", recipe, best->name, best->limit);
    free(all.items);
    rsbg_matrix_free(matrix);
    calibration_destroy(&calibration);
}

TEST(each_kind_of_matrix_gets_its_kernel_and_its_limit)
{
    check_choice("stencil:rows=64000,degree=27", "gpu-diagonals", LIMIT_BANDWIDTH);
    check_choice("mesh:rows=20000,degree=14,block=5", "gpu-5x5", LIMIT_BANDWIDTH);
    check_choice("mesh:rows=30000,degree=14,block=3,symmetry=symmetric", "gpu-3x3-free-sym",
                 LIMIT_BANDWIDTH);
    check_choice("power-law:rows=32768,degree=20", "gpu-balanced", LIMIT_BANDWIDTH);
    check_choice("random:rows=100000,degree=10", "cusparse-csr", LIMIT_GATHERS);
    check_choice("stencil:rows=50,degree=3", "gpu-slices", LIMIT_LAUNCH);
}

struct level {
    double bytes, rate;
};

/* Reads of what training reads, from caches that lose a working set gradually. Each takes a launch.
 */
static int64_t last_cache_of(struct level l2, struct level l3, double memory)
{
    struct calibration calibration = {0};
    struct gpu one = {.properties = {.cache = (int64_t)l2.bytes, .own_kernels = true}};
    const struct device large = {&gpu_device, .memory = INT64_C(64) << 30, .gpu = &one};
    const struct sizes before = gpu_syllabus.sizes(&large, NULL);
    for (int step = 20; step >= 0; step--) {
        const double bytes = (double)before.most_read / pow(1.7, step);
        const double near = fmin(1, pow(l2.bytes / bytes, 3));
        const double far = fmax(near, fmin(1, pow(l3.bytes / bytes, 3)));
        const double rate =
            1 / (3e-6 / bytes + near / l2.rate + (far - near) / l3.rate + (1 - far) / memory);
        assert_ok(
            calibration_add_bandwidth(&calibration, (struct bandwidth){bytes, rate, rate}, NULL));
    }
    const int64_t cache = gpu_last_cache(&calibration, one.properties.cache);
    const struct sizes after = gpu_syllabus.sizes(&large, &calibration);
    assert_true((double)after.bands[REGIME_CACHE] < 0.6 * fmax(l2.bytes, l3.bytes));
    assert_true((double)after.bands[REGIME_MEMORY] > 1.5 * fmax(l2.bytes, l3.bytes));
    calibration_destroy(&calibration);
    return cache;
}

TEST(a_cache_behind_the_l2_is_found_by_measuring_and_training_goes_past_it)
{
    const double mb = 1 << 20;
    const struct level none = {0, 1};
    assert_int_equal(last_cache_of((struct level){50 * mb, 5.5e12}, none, 3.1e12), 50 << 20);
    assert_int_equal(last_cache_of((struct level){8 * mb, 3.7e12}, none, 1.3e12), 8 << 20);
    assert_in_range(
        last_cache_of((struct level){4 * mb, 20e12}, (struct level){256 * mb, 7e12}, 4e12),
        200 << 20, 460 << 20);
    assert_in_range(
        last_cache_of((struct level){6 * mb, 5e12}, (struct level){96 * mb, 2.3e12}, 0.9e12),
        75 << 20, 170 << 20);
}

static double predicted_memory_share(struct calibration *calibration, const rsbg_matrix *matrix)
{
    struct candidates all = {0};
    const struct problem problem = {matrix, options_or_defaults(NULL), &device,
                                    .calibration = calibration};
    assert_ok(transforms_forecast(&all, &problem, NULL));
    const double share = all.items->estimate.memory_share;
    free(all.items);
    return share;
}

TEST(and_predictions_count_on_it)
{
    struct calibration calibration = {0};
    rsbg_matrix *matrix = generate("stencil:rows=27000,degree=27");
    assert_ok(gpu_note_properties(&calibration, &gpu, NULL));
    assert_true(predicted_memory_share(&calibration, matrix) == 1);
    for (int mb = 1; mb <= 256; mb *= 2) {
        const double rate = mb <= 32 ? 2e12 : 1e12;
        assert_ok(calibration_add_bandwidth(&calibration, (struct bandwidth){mb << 20, rate, rate},
                                            NULL));
    }
    assert_true(predicted_memory_share(&calibration, matrix) == 0);
    rsbg_matrix_free(matrix);
    calibration_destroy(&calibration);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_rows_are_known_without_building),
        cmocka_unit_test(the_share_of_hot_columns_is_known_from_a_sample),
        cmocka_unit_test(each_kind_of_matrix_gets_its_kernel_and_its_limit),
        cmocka_unit_test(a_cache_behind_the_l2_is_found_by_measuring_and_training_goes_past_it),
        cmocka_unit_test(and_predictions_count_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
