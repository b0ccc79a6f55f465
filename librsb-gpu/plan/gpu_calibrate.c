/* Times the variants that contend on generated meshes, graphs and circuits, from those so small
 * that only latency counts to those that no cache holds. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"
#include "model/gpu_learn.h"
#include "plan/gpu.h"

#include <stdlib.h>
#include <string.h>

static const char stage[] = "timing irregular matrices";

/* `rows` is left for the size to set, and `cols` is a multiple of it. */
static const struct recipe kinds[] = {
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 15, .r = 3, .c = 3, .eliminated = 0.03},
    {GRAPH_POWER_LAW, .degree = 10},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 14},
    {GRAPH_STENCIL, .degree = 7},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 8, .r = 6, .c = 6},
    {GRAPH_CIRCUIT, .degree = 6},
    {GRAPH_RANDOM, .cols = 30, .degree = 800},
    {GRAPH_MESH, .degree = 12, .r = 4, .c = 4},
    {GRAPH_POWER_LAW, .degree = 3},
    {GRAPH_STENCIL, .degree = 27},
    {GRAPH_RANDOM, .degree = 120, .reach = 400},
    {GRAPH_MESH, .symmetry = SYMMETRY_SYMMETRIC, .degree = 20, .r = 2, .c = 2},
    {GRAPH_RANDOM, .symmetry = SYMMETRY_SYMMETRIC, .degree = 3, .reach = 3000},
    {GRAPH_POWER_LAW, .symmetry = SYMMETRY_SYMMETRIC, .degree = 40},
};

static const struct size {
    double bytes;    /* over those of the sample that no cache holds, which is twice the cache */
    int many_every;  /* one of so many kinds is also timed with many vectors */
    int any_of_each; /* and one of so many variants, however poor; 0: none */
} sizes[] = {{2, 2, 0},    {0.04, 1, 24}, {0.008, 1, 24}, {0.12, 2, 0},
             {0.42, 5, 0}, {0.26, 7, 0},  {0.001, 5, 24}};

struct campaign {
    struct trainer *trainer;
    rsbg_type type;
    double deadline;
    int kind; /* these two of the matrix in hand */
    const struct size *size;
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
            (struct gpu_observation){*forecast, timing.seconds, build_seconds, campaign->kind};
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

/* The poor variants have predictions and intervals too. */
static bool is_drawn(const struct campaign *campaign, int number)
{
    const int one_in = campaign->size->any_of_each;
    const uint64_t seed = random_bits((uint64_t)campaign->kind, (uint64_t)(campaign->size - sizes));
    return one_in && random_below(seed, (uint64_t)number, one_in) == 0;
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
        if (is_instructive(all, &all->items[n], vectors > 1) ||
            (vectors == 1 && is_drawn(campaign, n)))
            status = observe(campaign, &problem, &all->items[n], workload, error);
    free(all);
    workload_destroy(workload);
    return status;
}

static struct recipe recipe_in_hand(const struct campaign *campaign)
{
    struct recipe recipe = kinds[campaign->kind];
    const int64_t size = (int64_t)type_size(recipe.type = campaign->type);
    const int64_t bytes =
        (int64_t)(campaign->size->bytes *
                  (double)gpu_sample_bytes(campaign->trainer->device, REGIME_MEMORY));
    recipe.rows = (int32_t)round_up(
        1 + bytes / (recipe.degree * max64(1, recipe.c) * (size + 2) + 2 * size), 12);
    recipe.cols *= recipe.rows;
    recipe.seed = (uint64_t)bytes;
    return recipe;
}

static rsbg_status observe_recipe(struct campaign *campaign, rsbg_error *error)
{
    const struct recipe recipe = recipe_in_hand(campaign);
    rsbg_matrix *matrix;
    TRY(trainer_report(campaign->trainer, stage, error));
    TRY(matrix_generate(&matrix, &recipe, campaign->trainer->device->threads, error));
    rsbg_status status = observe_matrix(campaign, matrix, 1, error);
    if (status == RSBG_OK && campaign->kind % campaign->size->many_every == 0)
        status = observe_matrix(campaign, matrix, MANY_VECTORS, error);
    matrix_destroy(matrix);
    return status;
}

/* Each round has every size, of different kinds, so that the time may run out after any. */
static rsbg_status observe_all(struct campaign *campaign, rsbg_error *error)
{
    for (int round = 0; round < COUNT_OF(kinds); round++)
        for (int n = 0; n < COUNT_OF(sizes) && clock_seconds() < campaign->deadline; n++) {
            campaign->size = &sizes[n];
            campaign->kind = (round + 5 * n) % COUNT_OF(kinds);
            TRY(observe_recipe(campaign, error));
        }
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
