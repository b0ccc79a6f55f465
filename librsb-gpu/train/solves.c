#include "train/stages.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "generate/generate.h"
#include "measure/solve.h"
#include "solve/cost.h"

static const char stage[] = "timing triangular solves";

/* The cheap ones first. A width counts the entries below the diagonal; 0 ends a list. */
static const struct solve_lesson {
    enum solve_kernel kernel;
    enum regime regime;
    enum graph graph;
    int32_t reach;
    int widths[7];
} lessons[] = {
    {SOLVE_LEVELS, REGIME_CACHE, GRAPH_RANDOM, 1000, {1, 2, 4, 8, 20, 48}},
    {SOLVE_CHAIN, REGIME_CACHE, GRAPH_BAND, 0, {1, 3, 8, 20, 48}},
    {SOLVE_MANY, REGIME_CACHE, GRAPH_RANDOM, 1000, {1, 3, 8, 20, 48}},
    {SOLVE_LEVELS, REGIME_MEMORY, GRAPH_STENCIL, 0, {13, 3}},
    {SOLVE_SCATTERED, REGIME_MEMORY, GRAPH_RANDOM, 0, {5}},
};

/* In cache a sample is larger than a product's, lest the processor learn its rows by heart. */
static struct recipe sample_recipe(const struct solve_lesson *lesson, int width,
                                   struct solve_counts one_row, const struct machine *machine)
{
    int64_t bytes =
        lesson->regime == REGIME_CACHE ? 2 * machine->l2 : machine_beyond_caches(machine);
    int32_t rows = (int32_t)((double)bytes / solve_bytes(&one_row)) + 4 * width;
    return (struct recipe){.graph = lesson->graph,
                           .type = one_row.type,
                           .rows = rows,
                           .degree = 2 * width + (lesson->graph != GRAPH_RANDOM),
                           .reach = lesson->reach};
}

static rsbg_status take_sample(struct trainer *trainer, const struct solve_lesson *lesson,
                               int width, rsbg_type type, rsbg_error *error)
{
    int vectors = lesson->kernel == SOLVE_MANY ? MANY_VECTORS : 1;
    const struct recipe recipe = sample_recipe(
        lesson, width, (struct solve_counts){type, vectors, .rows = 1, .entries = width + 1},
        &trainer->device->machine);
    int threads = lesson->regime == REGIME_CACHE ? 1 : trainer->device->threads;
    rsbg_matrix *matrix;
    struct solve_timing result;
    TRY(trainer_report(trainer, stage, error));
    TRY(matrix_generate(&matrix, &recipe, threads, error));
    rsbg_status status = trainer_report(trainer, stage, error);
    if (status == RSBG_OK)
        status = measure_solve(&result, matrix, vectors, &trainer->gauge, error);
    matrix_destroy(matrix);
    if (status != RSBG_OK)
        return status;
    const struct curve_key key = solve_curve_key(lesson->kernel, type, lesson->regime);
    double flops = (double)result.entries * vectors * type_flops(type);
    const struct sample sample = {(double)result.entries / recipe.rows,
                                  1e-6 * flops * result.span / result.timing.fastest,
                                  .spread = result.timing.lead};
    return calibration_add_sample(trainer->calibration, &key, sample, error);
}

rsbg_status train_solves(struct trainer *trainer, rsbg_type type, double deadline,
                         rsbg_error *error)
{
    double end_of_work = deadline - trainer->gauge.waited; /* waits have a budget of their own */
    for (const struct solve_lesson *lesson = lessons; lesson < lessons + COUNT_OF(lessons);
         lesson++) {
        if (lesson->regime == REGIME_MEMORY && trainer->options->quick)
            break;
        for (const int *width = lesson->widths;
             *width && clock_seconds() - trainer->gauge.waited < end_of_work; width++)
            TRY(take_sample(trainer, lesson, *width, type, error));
    }
    return RSBG_OK;
}
