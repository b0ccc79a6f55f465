/* What the models learn from made-up times, on the CPU and on a GPU that need not be there. */
#include "unit.h"

#include "api/devices.h"
#include "base/arithmetic.h"
#include "base/random.h"
#include "gpu/model/known.h"
#include "model/learn.h"
#include "transform/chain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 24, MOST_OBSERVATIONS = SAMPLES * 200 };

/* A device that has two weights so many times as large as the built-in ones. */
struct world {
    struct device device;
    const char *heavy[2];
    double factor;
    int most_doublings; /* of a sample's rows */
    bool disturbed;     /* two matrices in three, while it learns */
    struct calibration calibration;
    struct observation observations[MOST_OBSERVATIONS];
    int count;
    struct candidate last;
    double below, within; /* the shares of the times under their prediction, and in its interval */
};

static rsbg_matrix *sample(const struct world *world, int number)
{
    static const char *const kinds[] = {"mesh:block=3,degree=9", "random:degree=20",
                                        "circuit:degree=6", "stencil:degree=27", "mesh:degree=14"};
    char recipe[80];
    snprintf(recipe, sizeof recipe, "%s,rows=%d,seed=%d", kinds[number % COUNT_OF(kinds)],
             300 << number % (world->most_doublings + 1), number);
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    return matrix;
}

static bool is_heavy(const struct world *world, const struct weights *weights, int term)
{
    const char *name = weights->formula->terms[term].name;
    return strcmp(name, world->heavy[0]) == 0 || strcmp(name, world->heavy[1]) == 0;
}

/* They stray by up to a fifth, and one in 25 is ruined. */
static double made_up_seconds(const struct world *world, const struct estimate *estimate,
                              const struct weights *builtin, uint64_t number)
{
    double seconds = estimate->known;
    for (int term = 0; term < builtin->formula->count; term++)
        seconds += (is_heavy(world, builtin, term) ? world->factor : 1) * builtin->of[term] *
                   estimate->terms[term];
    return seconds * exp(0.4 * (random_unit(1, number) - 0.5)) * (number % 25 ? 1 : 6);
}

static bool is_observed(const struct candidate *candidate)
{
    return strcmp(candidate_family(candidate), "blocks") == 0 && candidate->r * candidate->c > 1 &&
           !candidate->variant.transforms;
}

static void observe_matrix(struct world *world, struct weights *builtin, int number)
{
    rsbg_matrix *matrix = sample(world, number);
    const struct problem problem = {matrix, options_or_defaults(NULL), &world->device,
                                    .calibration = &world->calibration};
    struct candidates all = {0};
    const double slowdown =
        world->disturbed && number % 3 && number < SAMPLES ? 1.4 + 0.2 * (number % 4) : 1;
    assert_ok(transforms_forecast(&all, &problem, NULL));
    for (const struct candidate *next = all.items; next < all.items + all.count; next++) {
        if (!is_observed(next))
            continue;
        *builtin = builtin->formula ? *builtin : next->estimate.weights;
        const double seconds =
            made_up_seconds(world, &next->estimate, builtin,
                            (uint64_t)number * 1001 + (uint64_t)(next - all.items));
        world->observations[world->count++] = (struct observation){
            next->estimate, seconds * slowdown, 1, number, number, 1.3 * (slowdown - 1)};
        world->below += seconds < next->seconds;
        world->within += next->interval.low < seconds && seconds < next->interval.high;
        world->last = *next;
    }
    free(all.items);
    rsbg_matrix_free(matrix);
}

/* The first call leaves the built-in weights in `builtin`. */
static void observe(struct world *world, struct weights *builtin, int first)
{
    world->below = world->within = world->count = 0;
    for (int number = first; number < first + SAMPLES; number++)
        observe_matrix(world, builtin, number);
    world->below /= world->count;
    world->within /= world->count;
}

static void check_learning(struct world *world, double widest)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    struct weights builtin = {0};
    observe(world, &builtin, 0);
    assert_true(world->below < 0.15);
    assert_ok(learn_weights(&world->calibration, world->observations, world->count, NULL));

    observe(world, &builtin, SAMPLES);
    assert_in_range(100 * world->below, world->disturbed ? 30 : 43, 55);
    assert_in_range(100 * world->within, 88, 97);
    assert_in_range(100 * world->last.interval.high / world->last.interval.low, 140, 100 * widest);
    const struct weights *learnt = &world->last.estimate.weights;
    int heavy = 0;
    for (int term = 0; term < builtin.formula->count; term++)
        if (is_heavy(world, learnt, term)) {
            assert_in_range(100 * learnt->of[term] / builtin.of[term] / world->factor, 70, 110);
            heavy++;
        }
    assert_int_equal(heavy, 2);
    calibration_destroy(&world->calibration);
}

TEST(the_cpu_learns_weights_and_intervals_in_spite_of_ruined_times)
{
    static struct world world = {{&cpu_device, "cpu", .isa = ISA_AVX2, .threads = 1,
                                  .machine = {.l1 = 8 << 10, .l2 = 256 << 10, .llc = 1 << 20}},
                                 {"cache.kernels", "memory.kernels"},
                                 1.5,
                                 .most_doublings = 5};
    check_learning(&world, 1.9);
}

TEST(and_in_spite_of_other_work)
{
    static struct world world = {{&cpu_device, "cpu", .isa = ISA_AVX2, .threads = 1,
                                  .machine = {.l1 = 8 << 10, .l2 = 256 << 10, .llc = 1 << 20}},
                                 {"cache.kernels", "memory.kernels"},
                                 1.5,
                                 .most_doublings = 5,
                                 .disturbed = true};
    check_learning(&world, 1.9);
}

TEST(so_does_a_gpu)
{
    static const struct gpu_properties gpu = {
        .cache = 1 << 20, .shared_memory = 32 << 10, .multiprocessors = 4, .own_kernels = true};
    static struct world world = {{&gpu_device, "cuda:0", .identity.kind = "cuda", .threads = 2},
                                 {"memory.kernels", "tail.chain"},
                                 3,
                                 .most_doublings = 6};
    assert_ok(gpu_note_properties(&world.calibration, &gpu, NULL));
    check_learning(&world, 1.6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_learns_weights_and_intervals_in_spite_of_ruined_times),
        cmocka_unit_test(and_in_spite_of_other_work),
        cmocka_unit_test(so_does_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
