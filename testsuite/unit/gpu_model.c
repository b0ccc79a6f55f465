/* What a GPU's model says of a matrix, and what it learns from made-up times. No GPU is needed. */
#include "unit.h"

#include "backend/gpu/cutting.h"
#include "backend/gpu/hot.h"
#include "base/random.h"
#include "model/gpu_learn.h"
#include "plan/gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So small that the matrices here can be large for it. */
static const struct gpu_properties gpu = {
    .cache = 1 << 20, .shared_memory = 32 << 10, .multiprocessors = 4, .own_kernels = true};
static const struct device device = {.name = "cuda:0", .identity.kind = "cuda", .threads = 2};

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

static void check_layout(const struct gpu_study *study, const char *name, bool many)
{
    struct gpu_variant variant;
    struct blocking blocking;
    struct cutting cutting;
    assert_true(gpu_variant_find(&variant, "cuda", name));
    assert_ok(blocking_create(&blocking, study->pattern, variant, 2, NULL));
    const struct slicing slicing = slicing_choose(
        variant, study->type, (double)pattern_entries(&blocking.blocks), many, study->gpu);
    assert_ok(cutting_create(&cutting, &blocking, &slicing, 2, NULL));
    int64_t longest = 0;
    for (int32_t row = 0; row < blocking.blocks.rows; row++)
        longest = max64(longest, pattern_row_length(&blocking.blocks, row));

    const struct gpu_layout layout = gpu_layout_of(study, variant, many);
    assert_near(layout.slices, (double)cutting.count, 0.25, "slices", name);
    /* Among short rows, chance decides which straddles the most blocks. */
    assert_near(layout.longest, (double)longest, longest > 100 ? 0.15 : 0.4, "the longest row",
                name);
    assert_int_equal(layout.joins, cutting.slots > 0);
    cutting_destroy(&cutting);
    blocking_destroy(&blocking);
}

TEST(slices_and_long_rows_are_known_without_building)
{
    static const char *const recipes[] = {
        "mesh:rows=3000,block=3,degree=14,eliminated=0.03", "circuit:rows=60000,degree=6",
        "random:rows=24,cols=30000,degree=5000", "stencil:rows=8000,degree=27"};
    static const char *const names[] = {"gpu-1x1", "gpu-balanced", "gpu-3x3", "gpu-1x4",
                                        "gpu-3x1-free"};
    for (int n = 0; n < COUNT_OF(recipes); n++) {
        rsbg_matrix *matrix = generate(recipes[n]);
        struct gpu_study study = {&matrix->pattern, matrix->type, .gpu = &gpu};
        assert_ok(gpu_study_run(&study, 2, NULL));
        for (int k = 0; k < 2 * COUNT_OF(names); k++)
            check_layout(&study, names[k / 2], k % 2);
        rsbg_matrix_free(matrix);
    }
}

static void check_hot_share(const char *recipe)
{
    rsbg_matrix *matrix = generate(recipe);
    const struct pattern *pattern = &matrix->pattern;
    struct gpu_study study = {pattern, matrix->type, .gpu = &gpu};
    struct image image = {0};
    int32_t *aliases;
    double hot = 0;
    assert_ok(gpu_study_run(&study, 2, NULL));
    assert_ok(
        find_hot_columns(&image, &aliases, pattern, hot_column_room(matrix->type, &gpu), NULL));
    for (int64_t k = 0; k < pattern_entries(pattern); k++)
        hot += aliases[pattern->columns[k]] < 0;
    assert_near(1 - study.hot, 1 - hot / (double)pattern_entries(pattern), 0.1, "the cold share",
                recipe);
    free(aliases);
    image_destroy(&image);
    rsbg_matrix_free(matrix);
}

TEST(the_share_of_hot_columns_is_known_from_a_sample)
{
    check_hot_share("power-law:rows=131072,degree=10");
    check_hot_share("random:rows=20000,degree=60");
    check_hot_share("random:rows=900,degree=60");
}

static struct gpu_forecasts *forecast(const rsbg_matrix *matrix,
                                      const struct calibration *calibration)
{
    const struct problem problem = {matrix, options_or_defaults(NULL), &device, calibration};
    struct gpu_forecasts *all;
    assert_ok(gpu_forecast_all(&all, &problem, NULL));
    return all;
}

static void check_choice(const char *recipe, const char *family, int r, enum limit limit)
{
    struct calibration calibration = {0};
    assert_ok(gpu_note_properties(&calibration, &gpu, NULL));
    rsbg_matrix *matrix = generate(recipe);
    struct gpu_forecasts *all = forecast(matrix, &calibration);
    const struct candidate *best = &all->items->candidate;
    for (int n = 1; n < all->count; n++)
        best = all->items[n].candidate.seconds < best->seconds ? &all->items[n].candidate : best;
    if (!strstr(best->family, family) || (r && best->r != r) || best->limit != limit)
        fail_msg("%s gets %s, with limit %d", recipe, best->name, best->limit);
    free(all);
    rsbg_matrix_free(matrix);
    calibration_destroy(&calibration);
}

TEST(each_kind_of_matrix_gets_its_kernel_and_its_limit)
{
    check_choice("stencil:rows=64000,degree=27", "diagonals", 1, LIMIT_BANDWIDTH);
    check_choice("mesh:rows=20000,degree=14,block=5", "blocks", 5, LIMIT_BANDWIDTH);
    check_choice("mesh:rows=30000,degree=14,block=3,symmetry=symmetric", "triangle", 3,
                 LIMIT_BANDWIDTH);
    check_choice("power-law:rows=32768,degree=20", "balanced", 1, LIMIT_BANDWIDTH);
    check_choice("random:rows=100000,degree=10", "", 1, LIMIT_GATHERS);
    check_choice("stencil:rows=50,degree=3", "", 0, LIMIT_LAUNCH);
}

/* ---- Learning ---- */

enum { SAMPLES = 24, MOST_OBSERVATIONS = SAMPLES * MAX_GPU_VARIANTS };

static rsbg_matrix *sample(int number)
{
    static const char *const kinds[] = {"mesh:block=3,degree=9", "random:degree=20",
                                        "circuit:degree=6", "stencil:degree=27", "mesh:degree=14"};
    char recipe[80];
    snprintf(recipe, sizeof recipe, "%s,rows=%d,seed=%d", kinds[number % COUNT_OF(kinds)],
             300 << number % 7, number);
    return generate(recipe);
}

/* On a device with slower memory and longer waits than the built-in weights know of. Its times
 * stray by up to a fifth, and one in 25 is ruined. */
static double made_up_seconds(const struct gpu_forecast *f, uint64_t number)
{
    struct gpu_weights weights = gpu_recall_weights(NULL, f->variant, RSBG_DOUBLE, false);
    weights.terms[GPU_TERM_MEMORY_BYTES] *= 3;
    weights.terms[GPU_TERM_CHAIN] *= 3;
    double seconds = f->launch_seconds;
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        seconds += weights.terms[term] * f->terms.seconds[term];
    return seconds * exp(0.4 * (random_unit(1, number) - 0.5)) * (number % 25 ? 1 : 6);
}

static bool is_observed(const struct gpu_forecast *f)
{
    return strcmp(f->candidate.family, "blocks") == 0 && f->variant.r * f->variant.c > 1;
}

static int observe(struct gpu_observation *observations, const struct calibration *calibration,
                   int first)
{
    int count = 0;
    for (int n = first; n < first + SAMPLES; n++) {
        rsbg_matrix *matrix = sample(n);
        struct gpu_forecasts *all = forecast(matrix, calibration);
        for (const struct gpu_forecast *f = all->items; f < all->items + all->count; f++)
            if (is_observed(f)) {
                const uint64_t number = (uint64_t)first * MOST_OBSERVATIONS + (uint64_t)count;
                observations[count++] =
                    (struct gpu_observation){*f, made_up_seconds(f, number), 1, n};
            }
        free(all);
        rsbg_matrix_free(matrix);
    }
    return count;
}

/* The share of other matrices' times that lie below, and within, what is predicted. */
static void judge(double *below, double *within, struct gpu_observation *observations,
                  const struct calibration *calibration)
{
    const int count = observe(observations, calibration, SAMPLES);
    *below = *within = 0;
    for (const struct gpu_observation *o = observations; o < observations + count; o++) {
        const struct candidate *candidate = &o->forecast.candidate;
        *below += (o->seconds < candidate->seconds) / (double)count;
        *within += (candidate->low < o->seconds && o->seconds < candidate->high) / (double)count;
    }
}

TEST(weights_and_intervals_are_learnt_in_spite_of_ruined_times)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    struct calibration calibration = {0};
    struct gpu_observation *observations = calloc(MOST_OBSERVATIONS, sizeof *observations);
    double below, within;
    assert_ok(gpu_note_properties(&calibration, &gpu, NULL));
    judge(&below, &within, observations, &calibration);
    assert_true(below < 0.15);

    const int count = observe(observations, &calibration, 0);
    assert_ok(gpu_learn_weights(&calibration, RSBG_DOUBLE, observations, count, NULL));
    judge(&below, &within, observations, &calibration);
    assert_in_range(100 * below, 43, 55);
    assert_in_range(100 * within, 88, 96);
    const struct candidate *last = &observations[count - 1].forecast.candidate;
    assert_true(last->high / last->low < 1.6);
    free(observations);
    calibration_destroy(&calibration);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_and_long_rows_are_known_without_building),
        cmocka_unit_test(the_share_of_hot_columns_is_known_from_a_sample),
        cmocka_unit_test(each_kind_of_matrix_gets_its_kernel_and_its_limit),
        cmocka_unit_test(weights_and_intervals_are_learnt_in_spite_of_ruined_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
