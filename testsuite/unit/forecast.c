/* What the CPU's model says of a matrix, against the variants once they are built. */
#include "unit.h"

#include "base/options.h"
#include "cpu/device.h"
#include "cpu/encodings/encoding.h"
#include "cpu/model/builtin.h"
#include "cpu/model/cost.h"
#include "transform/chain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct scene {
    rsbg_matrix *matrix;
    struct device device;
    struct problem problem;
    struct candidates forecasts;
};

/* On a machine that is the same everywhere, with caches so small that these matrices are large. */
static void open_scene(struct scene *scene, const char *recipe, const struct calibration *trained)
{
    *scene = (struct scene){.device = {&cpu_device, "cpu", .isa = ISA_AVX2, .threads = 2}};
    scene->device.machine = (struct machine){.l1 = 8 << 10, .l2 = 256 << 10, .llc = 1 << 20};
    assert_ok(rsbg_matrix_generate(&scene->matrix, recipe, NULL, NULL));
    scene->problem = (struct problem){scene->matrix, options_or_defaults(NULL), &scene->device,
                                      .calibration = trained};
    assert_ok(transforms_forecast(&scene->forecasts, &scene->problem, NULL));
    scene->device.isa = ISA_PORTABLE;
}

static void close_scene(struct scene *scene)
{
    free(scene->forecasts.items);
    rsbg_matrix_free(scene->matrix);
}

/* The best of all if there is no name. */
static struct candidate find(const struct scene *scene, const char *name)
{
    struct candidate best = {.seconds = INFINITY};
    for (int64_t k = 0; k < scene->forecasts.count; k++) {
        const struct candidate *next = &scene->forecasts.items[k];
        if (name ? strcmp(next->name, name) == 0 : next->seconds < best.seconds)
            best = *next;
    }
    assert_true(best.interval.low > 0 && best.interval.low < best.seconds &&
                best.seconds < best.interval.high);
    return best;
}

static void check_size(const char *recipe, const char *name)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    struct candidate candidate = find(&scene, name);
    struct engine *engine;
    assert_ok(problem_build(&engine, &scene.problem, candidate.variant, candidate.fill, NULL));
    const double fill = engine_core(engine)->fill, bytes = (double)engine_bytes(engine);
    if (fabs(candidate.fill / fill - 1) > 0.05 || fabs(candidate.bytes / bytes - 1) > 0.08)
        fail_msg("%s as %s: fill %g for %g, %g bytes for %g", recipe, candidate.name,
                 candidate.fill, fill, candidate.bytes, bytes);
    engine_destroy(engine);
    close_scene(&scene);
}

TEST(sizes_are_known_without_building)
{
    check_size("mesh:rows=9000,block=3,symmetry=symmetric", "3x3-sym");
    check_size("mesh:rows=9000,block=3,eliminated=0.03", "mixed");
    check_size("stencil:rows=40000,degree=7", "diagonals");
    for (const struct encoding *const *next = cpu_encodings; *next; next++)
        if ((*next)->shapes == SHAPES_ONE)
            check_size("band:rows=20000,degree=9", (*next)->prefix);
    check_size("circuit:rows=40000", "slices");
    check_size("circuit:rows=40000", "csr");
}

static struct candidate choice_for(const char *recipe)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    struct candidate best = find(&scene, NULL);
    close_scene(&scene);
    return best;
}

TEST(each_kind_of_matrix_gets_its_encoding)
{
    struct candidate blocks = choice_for("mesh:rows=10000,block=5");
    assert_true(blocks.r == 5 && blocks.fill < 1.01 && blocks.limit == LIMIT_BANDWIDTH);
    struct candidate off_grid = choice_for("mesh:rows=9000,block=3,eliminated=0.03");
    assert_true(off_grid.r == 3 && off_grid.fill < 1.15);
    assert_int_equal(choice_for("mesh:rows=9000,block=3,symmetry=symmetric").variant.transforms,
                     TRANSFORM_MIRROR);
    assert_true(choice_for("stencil:rows=64000,degree=7").bytes < 9 * 7 * 64000);
    struct candidate graph = choice_for("power-law:rows=262144");
    assert_non_null(strstr(graph.name, "-packed"));
    assert_int_equal(graph.limit, LIMIT_GATHERS);
    assert_int_equal(choice_for("band:rows=40").variant.threads, 1);
}

static void teach(struct calibration *calibration, struct curve_key key, double mflops)
{
    const struct curve curve = {key, .alpha = mflops, .fit = FIT_CONSTANT};
    assert_ok(calibration_merge_curve(calibration, &curve, NULL));
}

TEST(trained_curves_set_the_times)
{
    struct calibration calibration = {.identity.threads = 2};
    teach(&calibration, (struct curve_key){"blocks", 2, 2, RSBG_DOUBLE, .regime = REGIME_CACHE},
          10);
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        teach(&calibration,
              (struct curve_key){"slices", STRIP, 1, RSBG_DOUBLE, OPERATION_UPDATE, regime}, 1);
    struct scene scene;
    open_scene(&scene, "band:rows=1000,block=2,degree=10", &calibration);
    double megaflops = 2e-6 * (double)pattern_entries(&scene.matrix->pattern);
    struct candidate slow = find(&scene, "2x2");
    assert_true(fabs(slow.seconds / (megaflops / 10 / 2) - 1) < 0.02);
    assert_true(slow.update_seconds > megaflops / 2 && slow.update_seconds < 1.01 * megaflops);
    assert_true(find(&scene, NULL).seconds < slow.seconds / 20);
    close_scene(&scene);
    calibration_destroy(&calibration);
}

TEST(a_slow_column_does_not_hide_its_square)
{
    struct calibration calibration = {.identity.threads = 2};
    teach(&calibration, (struct curve_key){"blocks", 3, 1, RSBG_DOUBLE, .regime = REGIME_CACHE},
          10);
    struct scene scene;
    open_scene(&scene, "mesh:rows=9000,block=3,eliminated=0.03", &calibration);
    assert_string_equal(find(&scene, NULL).name, "groups-3x3");
    close_scene(&scene);
    calibration_destroy(&calibration);
}

/* Rows of so many values, in blocks of 2 x 2, on two threads. */
static void check_curve(double alpha, double beta, double gamma, int width)
{
    struct calibration calibration = {.identity.threads = 2};
    const struct curve curve = {
        {"blocks", 2, 2, RSBG_DOUBLE, .regime = REGIME_CACHE}, alpha, beta, gamma, .fit = FIT_FULL};
    assert_ok(calibration_merge_curve(&calibration, &curve, NULL));
    char recipe[80];
    snprintf(recipe, sizeof recipe, "band:rows=600,block=2,degree=%d", width / 2);
    struct scene scene;
    open_scene(&scene, recipe, &calibration);
    const double entries = (double)pattern_entries(&scene.matrix->pattern);
    const double mflops = 2 * (alpha + beta / (entries / scene.matrix->pattern.rows + gamma));
    assert_in_range(2e-3 * entries / find(&scene, "2x2").seconds / mflops, 980, 1020);
    close_scene(&scene);
    calibration_destroy(&calibration);
}

TEST(beta_and_gamma_slow_the_short_rows)
{
    for (int width = 4; width <= 32; width *= 2) {
        check_curve(10, -40, 4, width);
        check_curve(10, -40, 20, width);
        check_curve(10, -150, 20, width);
    }
}

/* Of the waits in CSR, for a matrix that is far larger than the caches. */
static double share_of_waits_for_memory(const char *recipe)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    const struct estimate csr = find(&scene, "csr").estimate;
    close_scene(&scene);
    const double near = csr.terms[TERM_ROW_STALL], far = csr.terms[TERM_COUNT + TERM_ROW_STALL];
    assert_true(csr.memory_share == 1 && near + far > 0);
    return far / (near + far);
}

TEST(a_small_x_stays_in_the_last_cache)
{
    assert_float_equal(share_of_waits_for_memory("random:rows=32768,degree=12"), 0, 1e-6);
    assert_float_equal(share_of_waits_for_memory("random:rows=131072,degree=3"), 0.75, 1e-6);
}

static double far_misses_from_memory(const char *recipe)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    const struct estimate sym = find(&scene, "slices-sym").estimate;
    close_scene(&scene);
    assert_true(sym.memory_share == 1 && sym.terms[TERM_FAR_MISS] > 0);
    return sym.terms[TERM_COUNT + TERM_FAR_MISS];
}

TEST(and_so_does_all_that_a_banded_triangle_reads)
{
    assert_true(far_misses_from_memory("random:rows=131072,degree=6,symmetry=symmetric") > 1000);
    assert_true(
        far_misses_from_memory("random:rows=131072,degree=6,reach=12000,symmetry=symmetric") == 0);
}

/* In cache and out of it. */
static double count_of(enum cpu_term term, const char *recipe, const char *name)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    const struct estimate estimate = find(&scene, name).estimate;
    close_scene(&scene);
    return estimate.terms[term] + estimate.terms[TERM_COUNT + term];
}

TEST(only_uneven_rows_are_moved_by_sorting)
{
    assert_float_equal(count_of(TERM_SORTED, "band:rows=20000,degree=9", "slices"), 0, 0);
    assert_float_equal(count_of(TERM_SORTED, "random:rows=20000,degree=9", "ell"), 0, 0);
    assert_in_range(2 * count_of(TERM_SORTED, "random:rows=20000,degree=9", "slices"), 16000,
                    21000);
}

TEST(blocks_on_the_grid_are_as_uneven_as_groups)
{
    const char *recipe = "mesh:rows=9000,block=6,symmetry=symmetric";
    assert_in_range(100 * count_of(TERM_UNEVEN, recipe, "6x6-sym") /
                        count_of(TERM_UNEVEN, recipe, "groups-6x6-sym"),
                    85, 115);
}

TEST(only_bytes_past_the_threads_own_caches_are_shared)
{
    assert_float_equal(count_of(TERM_SHARED, "band:rows=2000,degree=10", "ell"), 0, 0);
    const double past = 8000 * (10 * 10 + 16) / 2.0 - (256 << 10);
    assert_in_range(100 * count_of(TERM_SHARED, "band:rows=8000,degree=10", "ell") / past, 95, 110);
}

TEST(the_built_in_cache_has_no_edge)
{
    const struct machine machine = {.l2 = 256 << 10, .llc = 8 << 20};
    double before = builtin_bandwidth(&machine, 1 << 20, 2);
    const double cached = before;
    for (int bytes = 1 << 20; bytes < 32 << 20; bytes += bytes / 16) {
        const double next = builtin_bandwidth(&machine, bytes, 2);
        assert_true(next <= before && next > 0.9 * before);
        before = next;
    }
    assert_true(before < cached / 2);
}

/* Whole values are best in blocks of 8 x 8, which have no tables. */
TEST(a_mixture_is_chosen_for_its_codec)
{
    struct scene scene;
    open_scene(&scene, "mesh:rows=8000,block=8", NULL);
    for (int64_t k = 0; k < pattern_entries(&scene.matrix->pattern); k++)
        ((double *)scene.matrix->values)[k] = 0.1;
    scene.forecasts.count = 0;
    assert_ok(transforms_forecast(&scene.forecasts, &scene.problem, NULL));
    const struct candidate coded = find(&scene, "mixed-constant");
    struct engine *engine;
    assert_ok(problem_build(&engine, &scene.problem, coded.variant, coded.fill, NULL));
    assert_in_range(coded.bytes, 1, find(&scene, "mixed").bytes / 2);
    assert_in_range(engine_bytes(engine), 1, find(&scene, "mixed").bytes / 2);
    engine_destroy(engine);
    close_scene(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_known_without_building),
        cmocka_unit_test(each_kind_of_matrix_gets_its_encoding),
        cmocka_unit_test(trained_curves_set_the_times),
        cmocka_unit_test(a_slow_column_does_not_hide_its_square),
        cmocka_unit_test(beta_and_gamma_slow_the_short_rows),
        cmocka_unit_test(a_small_x_stays_in_the_last_cache),
        cmocka_unit_test(and_so_does_all_that_a_banded_triangle_reads),
        cmocka_unit_test(only_uneven_rows_are_moved_by_sorting),
        cmocka_unit_test(blocks_on_the_grid_are_as_uneven_as_groups),
        cmocka_unit_test(only_bytes_past_the_threads_own_caches_are_shared),
        cmocka_unit_test(the_built_in_cache_has_no_edge),
        cmocka_unit_test(a_mixture_is_chosen_for_its_codec),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
