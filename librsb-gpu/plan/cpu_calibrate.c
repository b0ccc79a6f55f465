/* The curves come from regular bands. Here whole predictions meet generated meshes, graphs and
 * circuits, and what the curves leave unexplained sets the weights of the other terms. */
#include "base/clock.h"
#include "base/error.h"
#include "base/scalar.h"
#include "plan/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OBSERVATIONS = 1024, WEIGHTS = REGIME_COUNT * TERM_COUNT };

struct observation {
    struct forecast forecast;
    double seconds, build_seconds;
    double trust; /* 1 for a steady timing on calm cores */
};

struct calibrator {
    struct trainer *trainer;
    rsbg_type type;
    double deadline;
    int count;
    struct observation observations[MOST_OBSERVATIONS];
    double matrix[MOST_OBSERVATIONS + WEIGHTS][WEIGHTS], target[MOST_OBSERVATIONS + WEIGHTS];
};

/* Kinds of matrix; `rows` is left for their size to set. */
static const struct recipe kinds[] = {
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 14},
    {GRAPH_POWER_LAW, .degree = 10},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 12, .r = 3, .c = 3, .eliminated = 0.03},
    {GRAPH_CIRCUIT, .degree = 6},
    {GRAPH_STENCIL, .degree = 7},
    {GRAPH_RANDOM, .symmetry = SYMMETRY_SYMMETRIC, .degree = 4, .reach = 3000},
    {GRAPH_MESH, .degree = 9, .r = 4, .c = 4},
    {GRAPH_RANDOM, .degree = 20},
    {GRAPH_STENCIL, .symmetry = SYMMETRY_SYMMETRIC, .degree = 9, .r = 2, .c = 2},
    {GRAPH_POWER_LAW, .symmetry = SYMMETRY_SYMMETRIC, .degree = 6},
};

static rsbg_status observe(struct calibrator *calibrator, const struct problem *problem,
                           const struct forecast *forecast, struct workload *workload,
                           rsbg_error *error)
{
    if (calibrator->count == MOST_OBSERVATIONS || clock_seconds() > calibrator->deadline)
        return RSBG_OK;
    TRY(trainer_report(calibrator->trainer, "timing irregular matrices", error));
    struct engine *engine;
    double start = clock_seconds();
    TRY(cpu_planner.build(problem, &forecast->candidate, &engine, error));
    double build_seconds = clock_seconds() - start;
    struct timing timing;
    const struct protocol protocol = {calibrator->trainer->options->quick ? 5 : 7, 0.5e-3};
    gauge_await(&calibrator->trainer->gauge, forecast->candidate.threads);
    rsbg_status status = measure_product(&timing, engine, workload, protocol, error);
    double noise = gauge_disturbance(&calibrator->trainer->gauge, forecast->candidate.threads);
    engine_destroy(engine);
    if (status == RSBG_OK)
        calibrator->observations[calibrator->count++] =
            (struct observation){*forecast, timing.seconds, build_seconds,
                                 1 / hypot(1, fmax(noise, timing.spread) / 0.15)};
    return status;
}

/* The best of each family and storage, unless it is hopeless; and CSR, to compare with. */
static bool is_instructive(const struct forecasts *all, const struct candidate *candidate,
                           double hopeless)
{
    bool packed = strstr(candidate->name, "-packed");
    for (const struct forecast *rival = all->items; rival < all->items + all->count; rival++) {
        const struct candidate *other = &rival->candidate;
        bool alike = strcmp(other->family, candidate->family) == 0 &&
                     other->triangle == candidate->triangle &&
                     packed == !!strstr(other->name, "-packed");
        if (other->seconds * (alike ? 1 : hopeless) < candidate->seconds)
            return candidate->baseline;
    }
    return strcmp(candidate->family, "mixed") != 0;
}

static rsbg_status observe_matrix(struct calibrator *calibrator, const rsbg_matrix *matrix,
                                  double hopeless, rsbg_error *error)
{
    const struct trainer *trainer = calibrator->trainer;
    const struct problem problem = {matrix, options_or_defaults(NULL), trainer->device,
                                    trainer->calibration};
    struct forecasts forecasts = {0};
    struct workload *workload;
    TRY(workload_create(&workload, matrix, problem.options, error));
    rsbg_status status = cpu_forecast(&problem, &forecasts, error);
    for (int64_t k = 0; k < forecasts.count && status == RSBG_OK; k++)
        if (is_instructive(&forecasts, &forecasts.items[k].candidate, hopeless))
            status = observe(calibrator, &problem, &forecasts.items[k], workload, error);
    free(forecasts.items);
    workload_destroy(workload);
    return status;
}

static rsbg_status observe_size(struct calibrator *calibrator, int64_t bytes, double hopeless,
                                rsbg_error *error)
{
    for (int kind = 0; kind < COUNT_OF(kinds) && clock_seconds() < calibrator->deadline; kind++) {
        struct recipe recipe = kinds[kind];
        int64_t size = (int64_t)type_size(calibrator->type);
        int64_t row_bytes = recipe.degree * max64(1, recipe.c) * (size + 2) + 2 * size;
        recipe.type = calibrator->type;
        recipe.rows = (int32_t)round_up(bytes / row_bytes + 1, 12);
        recipe.seed = (uint64_t)calibrator->count;
        rsbg_matrix *matrix;
        TRY(trainer_report(calibrator->trainer, "timing irregular matrices", error));
        TRY(matrix_generate(&matrix, &recipe, calibrator->trainer->device->threads, error));
        rsbg_status status = observe_matrix(calibrator, matrix, hopeless, error);
        matrix_destroy(matrix);
        TRY(status);
    }
    return RSBG_OK;
}

static double share_in(const struct observation *observation, int regime)
{
    double share = observation->forecast.memory_share;
    return regime == REGIME_MEMORY ? share : 1 - share;
}

/* Least squares in relative errors, for multiples of the default weights. A last row for each pulls
 * it gently towards 1, and settles those that no observation speaks of. */
static rsbg_status fit_weights(double multiples[WEIGHTS], struct calibrator *calibrator,
                               rsbg_error *error)
{
    const double pull = 0.12, pull_on_kernels = 2;
    for (int i = 0; i < calibrator->count; i++) {
        const struct observation *observation = &calibrator->observations[i];
        for (int k = 0; k < WEIGHTS; k++)
            calibrator->matrix[i][k] = observation->trust * share_in(observation, k / TERM_COUNT) *
                                       default_weights[k / TERM_COUNT][k % TERM_COUNT] *
                                       observation->forecast.terms[k % TERM_COUNT] /
                                       observation->seconds;
        calibrator->target[i] =
            observation->trust * (1 - observation->forecast.team_seconds / observation->seconds);
    }
    for (int k = 0; k < WEIGHTS; k++)
        calibrator->matrix[calibrator->count + k][k] = calibrator->target[calibrator->count + k] =
            k % TERM_COUNT == TERM_KERNELS ? pull_on_kernels : pull;
    return fit_nonnegative(multiples, calibrator->matrix[0], calibrator->target,
                           calibrator->count + WEIGHTS, WEIGHTS, error);
}

/* Of the logarithm of measured over predicted time. The fit has seen these matrices, and they were
 * timed within seconds of the curves; other matrices on another day stray further. */
static double deviation_in(const struct calibrator *calibrator, const double multiples[WEIGHTS],
                           int regime)
{
    const double untrained = 0.4, unseen = 0.1;
    double squares = untrained * untrained / 2, count = 0.5;
    for (int i = 0; i < calibrator->count; i++) {
        const struct observation *observation = &calibrator->observations[i];
        double excess = -calibrator->target[i];
        for (int k = 0; k < WEIGHTS; k++)
            excess += calibrator->matrix[i][k] * multiples[k];
        double weight = share_in(observation, regime) * pow(observation->trust, 2);
        squares += weight * pow(log(fmax(1 + excess / observation->trust, 0.1)), 2);
        count += weight;
    }
    return hypot(sqrt(squares / count), unseen);
}

static rsbg_status learn(const struct calibrator *calibrator, enum regime regime, const char *what,
                         double value, rsbg_error *error)
{
    char name[NAME_SIZE];
    constant_name(name, calibrator->type, regime, what);
    return calibration_set_constant(calibrator->trainer->calibration, name, value, error);
}

static rsbg_status conclude(struct calibrator *calibrator, rsbg_error *error)
{
    double multiples[WEIGHTS], built = 0, expected = 0;
    TRY(fit_weights(multiples, calibrator, error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++) {
        for (unsigned term = 0; term < TERM_COUNT; term++)
            TRY(learn(calibrator, regime, term_names[term],
                      multiples[regime * TERM_COUNT + term] * default_weights[regime][term],
                      error));
        TRY(learn(calibrator, regime, "deviation", deviation_in(calibrator, multiples, (int)regime),
                  error));
    }
    for (int i = 0; i < calibrator->count; i++) {
        built += calibrator->observations[i].build_seconds;
        expected += calibrator->observations[i].forecast.candidate.build_seconds;
    }
    return learn(calibrator, REGIME_MEMORY, "build", built / expected, error);
}

/* Sizes in cache come both before and after the large one, lest one mood of the machine set them.
 */
static rsbg_status observe_all(struct calibrator *calibrator, rsbg_error *error)
{
    const struct device *device = calibrator->trainer->device;
    int64_t near = device->machine.l2 * device->threads,
            far = min64(probed_sample_bytes(calibrator->trainer),
                        (int64_t)device->threads * (96 << 20));
    TRY(observe_size(calibrator, near, 2.5, error));
    TRY(observe_size(calibrator, min64(4 * near, far / 4), 1.8, error));
    if (calibrator->trainer->options->quick)
        return observe_size(calibrator, far, 1.3, error);
    TRY(observe_size(calibrator, near / 5, 2.5, error));
    TRY(observe_size(calibrator, far, 1.6, error));
    for (int64_t bytes = near / 2; bytes <= min64(8 * near, far / 4); bytes *= 2)
        TRY(observe_size(calibrator, bytes, 2.5, error));
    return RSBG_OK;
}

rsbg_status cpu_calibrate(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error)
{
    struct calibrator *calibrator = allocate_zeroed(1, sizeof *calibrator);
    if (!calibrator)
        return OUT_OF_MEMORY(error, "training");
    calibrator->trainer = trainer;
    calibrator->type = type;
    calibrator->deadline = deadline;
    rsbg_status status = observe_all(calibrator, error);
    if (status == RSBG_OK && calibrator->count > 0)
        status = conclude(calibrator, error);
    free(calibrator);
    return status;
}
