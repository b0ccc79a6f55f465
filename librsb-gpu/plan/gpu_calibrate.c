/* Times the variants that contend on generated meshes, graphs and circuits, from those so small
 * that only latency counts to those that no cache holds. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "model/gpu_weights.h"
#include "plan/gpu.h"

#include <stdlib.h>
#include <string.h>

static const char stage[] = "timing irregular matrices";

/* `rows` is left for the size to set. */
static const struct recipe kinds[] = {
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 14},
    {GRAPH_POWER_LAW, .degree = 10},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 15, .r = 3, .c = 3, .eliminated = 0.03},
    {GRAPH_STENCIL, .degree = 7},
    {GRAPH_CIRCUIT, .degree = 6},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 8, .r = 6, .c = 6},
    {GRAPH_RANDOM, .degree = 24},
    {GRAPH_MESH, .degree = 12, .r = 4, .c = 4},
    {GRAPH_RANDOM, .symmetry = SYMMETRY_SYMMETRIC, .degree = 3, .reach = 3000},
    {GRAPH_STENCIL, .degree = 27},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 20, .r = 2, .c = 2},
};

struct campaign {
    struct trainer *trainer;
    rsbg_type type;
    double deadline;
    struct gpu_observation *observations;
    int64_t count, capacity;
};

/* A variant that this GPU gets wrong, or has no room for, has been reported with its curve. */
static rsbg_status observe(struct campaign *campaign, const struct problem *problem,
                           const struct gpu_forecast *forecast, struct workload *workload,
                           rsbg_error *error)
{
    struct engine *engine;
    struct timing timing;
    TRY(trainer_report(campaign->trainer, stage, error));
    if (!reserve(&campaign->observations, &campaign->capacity, campaign->count + 1,
                 sizeof *campaign->observations))
        return OUT_OF_MEMORY(error, "training");
    const double start = clock_seconds();
    if (gpu_planner.build(problem, &forecast->candidate, &engine, NULL) != RSBG_OK)
        return RSBG_OK;
    const double build_seconds = clock_seconds() - start;
    if (measure_product(&timing, engine, workload, (struct protocol){3, 0.2e-3}, NULL) == RSBG_OK)
        campaign->observations[campaign->count++] =
            (struct gpu_observation){*forecast, timing.seconds, build_seconds};
    engine_destroy(engine);
    return RSBG_OK;
}

/* The best few of each family, unless they are hopeless. */
static bool is_instructive(const struct gpu_forecasts *all, const struct gpu_forecast *forecast,
                           bool many)
{
    const struct candidate *candidate = &forecast->candidate;
    const double hopeless = forecast->variant.family->vendor ? 4 : 2.5;
    int better = 0;
    for (const struct gpu_forecast *rival = all->items; rival < all->items + all->count; rival++) {
        if (rival->candidate.seconds * hopeless < candidate->seconds && !candidate->baseline)
            return false;
        better += rival->variant.family == forecast->variant.family &&
                  rival->candidate.seconds < candidate->seconds;
    }
    return forecast->many == many && candidate->fill < 2.5 &&
           better < (!many && strcmp(candidate->family, "blocks") == 0 ? 3 : 1);
}

static rsbg_status observe_matrix(struct campaign *campaign, const rsbg_matrix *matrix, int vectors,
                                  rsbg_error *error)
{
    const rsbg_options options = {.vectors = vectors};
    const struct problem problem = {matrix, &options, campaign->trainer->device,
                                    campaign->trainer->calibration};
    struct gpu_forecasts *all;
    struct workload *workload;
    TRY(workload_create(&workload, matrix, &options, error));
    rsbg_status status = gpu_forecast_all(&all, &problem, error);
    for (int n = 0; status == RSBG_OK && n < all->count && clock_seconds() < campaign->deadline;
         n++)
        if (is_instructive(all, &all->items[n], vectors > 1))
            status = observe(campaign, &problem, &all->items[n], workload, error);
    free(all);
    workload_destroy(workload);
    return status;
}

static rsbg_status observe_recipe(struct campaign *campaign, struct recipe recipe, int64_t bytes,
                                  bool many, rsbg_error *error)
{
    const int64_t size = (int64_t)type_size(recipe.type = campaign->type);
    recipe.rows = (int32_t)round_up(
        1 + bytes / (recipe.degree * max64(1, recipe.c) * (size + 2) + 2 * size), 12);
    recipe.seed = (uint64_t)bytes;
    rsbg_matrix *matrix;
    TRY(trainer_report(campaign->trainer, stage, error));
    TRY(matrix_generate(&matrix, &recipe, campaign->trainer->device->threads, error));
    rsbg_status status = observe_matrix(campaign, matrix, 1, error);
    if (status == RSBG_OK && many)
        status = observe_matrix(campaign, matrix, MANY_VECTORS, error);
    matrix_destroy(matrix);
    return status;
}

/* The sizes that matter most come first, in case the time runs out. */
static rsbg_status observe_all(struct campaign *campaign, rsbg_error *error)
{
    const int64_t near = gpu_sample_bytes(campaign->trainer->device, REGIME_CACHE);
    const int64_t far = gpu_sample_bytes(campaign->trainer->device, REGIME_MEMORY);
    const int64_t sizes[] = {near / 4, near / 32, far, near * 3 / 4, near / 10, far * 2 / 5};
    for (int n = 0; n < COUNT_OF(sizes); n++)
        for (int kind = 0; kind < COUNT_OF(kinds) && clock_seconds() < campaign->deadline; kind++)
            TRY(observe_recipe(campaign, kinds[kind], sizes[n], n < 3 && kind < 6, error));
    return RSBG_OK;
}

rsbg_status gpu_calibrate(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error)
{
    struct campaign campaign = {trainer, type, .deadline = deadline};
    rsbg_status status = observe_all(&campaign, error);
    if (status == RSBG_OK && campaign.count > 0)
        status = gpu_learn_weights(trainer->calibration, type, campaign.observations,
                                   campaign.count, error);
    free(campaign.observations);
    return status;
}
