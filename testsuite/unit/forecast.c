/* What the CPU's model says of a matrix, against the variants once they are built. */
#include "unit.h"

#include "base/options.h"
#include "plan/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct scene {
    rsbg_matrix *matrix;
    struct device device;
    struct problem problem;
    struct forecasts forecasts;
};

/* On a machine that is the same everywhere, with caches so small that these matrices are large. */
static void open_scene(struct scene *scene, const char *recipe, const struct calibration *trained)
{
    *scene = (struct scene){.device = {.name = "cpu", .isa = ISA_AVX2, .threads = 2}};
    scene->device.machine = (struct machine){.l1 = 8 << 10, .l2 = 256 << 10, .llc = 1 << 20};
    assert_ok(rsbg_matrix_generate(&scene->matrix, recipe, NULL, NULL));
    scene->problem =
        (struct problem){scene->matrix, options_or_defaults(NULL), &scene->device, trained};
    assert_ok(cpu_forecast(&scene->problem, &scene->forecasts, NULL));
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
        const struct candidate *next = &scene->forecasts.items[k].candidate;
        if (name ? strcmp(next->name, name) == 0 : next->seconds < best.seconds)
            best = *next;
    }
    assert_true(best.low > 0 && best.low < best.seconds && best.seconds < best.high);
    return best;
}

static void check_size(const char *recipe, const char *name)
{
    struct scene scene;
    open_scene(&scene, recipe, NULL);
    struct candidate candidate = find(&scene, name);
    struct engine *engine;
    assert_ok(cpu_planner.build(&scene.problem, &candidate, &engine, NULL));
    if (fabs(candidate.fill / engine->fill - 1) > 0.05 ||
        fabs(candidate.bytes / (double)engine->bytes - 1) > 0.08)
        fail_msg("%s as %s: fill %g for %g, %g bytes for %g", recipe, name, candidate.fill,
                 engine->fill, candidate.bytes, (double)engine->bytes);
    engine_destroy(engine);
    close_scene(&scene);
}

TEST(sizes_are_known_without_building)
{
    check_size("mesh:rows=9000,block=3,symmetry=symmetric", "3x3-sym");
    check_size("mesh:rows=9000,block=3,eliminated=0.03", "mixed");
    check_size("stencil:rows=40000,degree=7", "diagonals");
    check_size("mesh:rows=20000", "ell");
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
    assert_true(choice_for("mesh:rows=9000,block=3,symmetry=symmetric").triangle);
    assert_true(choice_for("stencil:rows=64000,degree=7").bytes < 9 * 7 * 64000);
    struct candidate graph = choice_for("power-law:rows=262144");
    assert_non_null(strstr(graph.name, "-packed"));
    assert_int_equal(graph.limit, LIMIT_GATHERS);
    assert_int_equal(choice_for("band:rows=40").threads, 1);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_known_without_building),
        cmocka_unit_test(each_kind_of_matrix_gets_its_encoding),
        cmocka_unit_test(trained_curves_set_the_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
