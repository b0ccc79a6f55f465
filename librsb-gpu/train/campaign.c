/* The curves come from regular bands. Here whole predictions meet generated meshes, graphs and
 * circuits of many sizes, and what the curves leave unexplained sets the weights of the terms. */
#include "train/stages.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"
#include "generate/generate.h"
#include "model/learn.h"
#include "transform/chain.h"

#include <math.h>
#include <stdlib.h>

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

/* A vendor's variants are worth knowing even where they are this many times further behind. */
static const double vendors_allowance = 1.6, most_fill = 2.5;

struct campaign {
    struct trainer *trainer;
    rsbg_type type;
    double deadline;
    int kind; /* these two of the matrix in hand */
    const struct scale *scale;
    struct observation *observations;
    int64_t count, capacity;
    double build_logarithms, builds; /* of their times over those expected */
};

/* A variant that the device gets wrong, or has no room for, has been reported with its curve. */
static rsbg_status observe(struct campaign *campaign, const struct problem *problem,
                           const struct candidate *candidate, struct workload *workload,
                           rsbg_error *error)
{
    struct trainer *trainer = campaign->trainer;
    const struct protocol protocol = trainer->syllabus->protocols[REGIME_CACHE][false];
    const int threads = candidate->variant.threads;
    struct engine *engine;
    struct timing timing;
    rsbg_error cause;
    TRY(trainer_report(trainer, stage, 0, error));
    if (!reserve(&campaign->observations, &campaign->capacity, campaign->count + 1,
                 sizeof *campaign->observations))
        return OUT_OF_MEMORY(error, "training");
    const double start = clock_seconds();
    if (problem_build(&engine, problem, candidate->variant, candidate->fill, &cause) != RSBG_OK) {
        if (cause.status == RSBG_ERROR_MEMORY)
            progress_warn(trainer->options, "left out a sample of %s: %s", candidate->name,
                          cause.message);
        return RSBG_OK;
    }
    campaign->build_logarithms += log((clock_seconds() - start) / candidate->build_seconds);
    campaign->builds++;
    gauge_await(&trainer->gauge, threads);
    if (measure_product(&timing, engine, workload, protocol, NULL) == RSBG_OK) {
        const double noise = fmax(gauge_disturbance(&trainer->gauge, threads), timing.spread);
        campaign->observations[campaign->count++] =
            (struct observation){candidate->estimate, timing.seconds,
                                 1 / hypot(1, noise / NOISY_SPREAD), campaign->kind};
    }
    engine_destroy(engine);
    return RSBG_OK;
}

/* The best of each encoding and set of transforms, unless it is hopeless; and CSR. */
static bool is_instructive(const struct scale *scale, const struct candidates *all,
                           const struct candidate *candidate, bool many)
{
    const struct encoding *encoding = candidate->variant.encoding;
    const double hopeless = scale->hopeless * (encoding->vendor ? vendors_allowance : 1);
    int better = 0;
    for (const struct candidate *rival = all->items; rival < all->items + all->count; rival++) {
        if (rival->seconds * hopeless < candidate->seconds && !candidate->baseline)
            return false;
        better += rival->variant.encoding == encoding &&
                  rival->variant.transforms == candidate->variant.transforms &&
                  rival->seconds < candidate->seconds;
    }
    const bool unrolled = !many && encoding->shapes == SHAPES_ALL && !encoding->vendor;
    return candidate->fill < most_fill && better < (unrolled ? scale->shapes : 1);
}

/* The poor variants have predictions and intervals too. */
static bool is_drawn(const struct campaign *campaign, int64_t number)
{
    const int one_in = campaign->scale->any_of_each;
    const uint64_t seed = random_bits((uint64_t)campaign->kind, (uint64_t)campaign->scale->bytes);
    return one_in && random_below(seed, (uint64_t)number, one_in) == 0;
}

static rsbg_status observe_matrix(struct campaign *campaign, const rsbg_matrix *matrix, int vectors,
                                  rsbg_error *error)
{
    const rsbg_options options = {.vectors = vectors, .no_codecs = true, .no_reordering = true};
    const struct problem problem = {matrix, &options, campaign->trainer->device,
                                    .calibration = campaign->trainer->calibration};
    struct candidates all = {0};
    struct workload *workload;
    TRY(workload_create(&workload, matrix, &options, error));
    rsbg_status status = transforms_forecast(&all, &problem, error);
    for (int64_t n = 0; status == RSBG_OK && n < all.count && clock_seconds() < campaign->deadline;
         n++)
        if (all.items[n].estimate.weights.formula &&
            (is_instructive(campaign->scale, &all, &all.items[n], vectors > 1) ||
             (vectors == 1 && is_drawn(campaign, n))))
            status = observe(campaign, &problem, &all.items[n], workload, error);
    free(all.items);
    workload_destroy(workload);
    return status;
}

static struct recipe recipe_in_hand(const struct campaign *campaign)
{
    struct recipe recipe = kinds[campaign->kind];
    const int64_t size = (int64_t)type_size(recipe.type = campaign->type),
                  bytes = (int64_t)campaign->scale->bytes;
    recipe.rows = (int32_t)round_up(
        1 + bytes / (recipe.degree * max64(1, recipe.c) * (size + 2) + 2 * size), 12);
    recipe.cols *= recipe.rows;
    recipe.seed = (uint64_t)bytes;
    return recipe;
}

static rsbg_status observe_recipe(struct campaign *campaign, rsbg_error *error)
{
    const struct recipe recipe = recipe_in_hand(campaign);
    const int many_every = campaign->scale->many_every;
    rsbg_matrix *matrix;
    TRY(trainer_report(campaign->trainer, stage, 0, error));
    TRY(matrix_generate(&matrix, &recipe, campaign->trainer->device->threads, error));
    rsbg_status status = observe_matrix(campaign, matrix, 1, error);
    if (status == RSBG_OK && many_every && campaign->kind % many_every == 0)
        status = observe_matrix(campaign, matrix, MANY_VECTORS, error);
    matrix_destroy(matrix);
    return status;
}

/* The scale that has had the least time goes next, each with another kind first. So the time may
 * run out anywhere, and no mood of the machine falls on one scale alone. */
static rsbg_status observe_all(struct campaign *campaign, const struct scale *scales,
                               rsbg_error *error)
{
    double spent[MOST_SCALES] = {0};
    int done[MOST_SCALES] = {0};
    for (double start; (start = clock_seconds()) < campaign->deadline;) {
        int next = 0;
        for (int n = 1; n < MOST_SCALES && scales[n].bytes > 0; n++)
            next = spent[n] < spent[next] ? n : next;
        if (isinf(spent[next]))
            break;
        campaign->scale = &scales[next];
        campaign->kind = (done[next]++ + 5 * next) % COUNT_OF(kinds);
        TRY(observe_recipe(campaign, error));
        spent[next] += done[next] < COUNT_OF(kinds) ? clock_seconds() - start : INFINITY;
    }
    return RSBG_OK;
}

rsbg_status train_weights(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error)
{
    const struct sizes sizes = trainer_sizes(trainer);
    struct campaign campaign = {trainer, type, .deadline = deadline};
    rsbg_status status = observe_all(&campaign, sizes.scales, error);
    if (status == RSBG_OK && campaign.count > 0)
        status = learn_weights(trainer->calibration, campaign.observations, campaign.count, error);
    if (status == RSBG_OK && campaign.count > 0)
        status = build_factor_note(exp(campaign.build_logarithms / campaign.builds),
                                   trainer->calibration, type, error);
    free(campaign.observations);
    return status;
}
