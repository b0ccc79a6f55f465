#include "train/campaign.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"
#include "transform/chain.h"

#include <math.h>
#include <stdlib.h>

/* A vendor's variants are worth knowing even where they are this many times further behind. */
static const double vendors_allowance = 1.6, most_fill = 2.5;

static const char stage[] = "timing irregular matrices";

static const double batch_seconds = 0.3e-3, long_seconds = 2e-3;

/* A product gets faster for as long as the caches give more of themselves over to it. */
static bool has_settled(const struct stopwatch *stopwatch)
{
    const int last = stopwatch->seconds[0] > long_seconds ? 2 : 6;
    double earlier = INFINITY;
    for (int trial = 0; trial < stopwatch->trials - last; trial++)
        earlier = fmin(earlier, stopwatch->seconds[trial]);
    return stopwatch->trials == MAX_TRIALS || earlier < 1.02 * stopwatch_read(stopwatch).fastest;
}

/* A timing that other work broke in on is taken again, and the faster stays. */
static rsbg_status time_calmly(struct observation *observation, struct gauge *gauge, struct rig rig,
                               int threads)
{
    enum { ATTEMPTS = 3 };
    TRY(rig_check(&rig, NULL));
    gauge_rest(gauge);
    observation->seconds = INFINITY;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct stopwatch stopwatch = {time_products, &rig, .batch_seconds = batch_seconds};
        const double before = gauge_await(gauge, threads);
        do
            TRY(stopwatch_trial(&stopwatch, NULL));
        while (!has_settled(&stopwatch));
        const struct timing timing = stopwatch_read(&stopwatch);
        const double disturbance = fmax(before, gauge_disturbance(gauge, threads));
        observation->disturbance = fmin(observation->disturbance, disturbance);
        if (timing.fastest < observation->seconds) {
            observation->seconds = timing.fastest;
            observation->trust = (disturbance > 0 ? 0.4 : 1) / hypot(1, timing.lead / NOISY_SPREAD);
        }
        if (disturbance == 0 || before > 0 || timing.fastest > long_seconds)
            break;
    }
    return RSBG_OK;
}

/* A variant that the device gets wrong, or has no room for, has been reported with its curve. */
static rsbg_status observe(struct campaign *campaign, const struct problem *problem,
                           const struct candidate *candidate, struct workload *workload,
                           rsbg_error *error)
{
    struct trainer *trainer = campaign->trainer;
    struct engine *engine;
    rsbg_error cause;
    TRY(trainer_report(trainer, stage, error));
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
    struct observation *observation = &campaign->observations[campaign->count];
    *observation = (struct observation){candidate->estimate, .group = campaign->kind,
                                        .disturbance = INFINITY, .matrix = campaign->matrix};
    campaign->count += time_calmly(observation, &trainer->gauge, (struct rig){engine, workload},
                                   candidate->variant.threads) == RSBG_OK;
    campaign->calm += observation->disturbance == 0;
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
        if (!all.items[n].estimate.incomplete &&
            (is_instructive(campaign->scale, &all, &all.items[n], vectors > 1) ||
             (vectors == 1 && is_drawn(campaign, n))))
            status = observe(campaign, &problem, &all.items[n], workload, error);
    campaign->matrix++;
    free(all.items);
    workload_destroy(workload);
    return status;
}

static struct recipe recipe_in_hand(const struct campaign *campaign)
{
    struct recipe recipe = campaign->kinds[campaign->kind];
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
    TRY(trainer_report(campaign->trainer, stage, error));
    TRY(matrix_generate(&matrix, &recipe, campaign->trainer->device->threads, error));
    rsbg_status status = observe_matrix(campaign, matrix, 1, error);
    if (status == RSBG_OK && many_every && campaign->kind % many_every == 0)
        status = observe_matrix(campaign, matrix, MANY_VECTORS, error);
    matrix_destroy(matrix);
    return status;
}

/* How far the campaign has got at one scale. */
struct headway {
    double seconds;
    int matrices;
};

/* The one that has had the least time, of those with a matrix left that would not take up a third
 * of all the time that remains; -1 if there is none. While most timings are disturbed, each
 * kind gets a second chance. */
static int next_scale(const struct campaign *campaign, const struct scale *scales,
                      const struct headway *headways)
{
    double seconds = 0, bytes = 0;
    int next = -1;
    for (int n = 0; n < MOST_SCALES; n++) {
        if (headways[n].matrices * scales[n].bytes > bytes) {
            seconds = headways[n].seconds;
            bytes = headways[n].matrices * scales[n].bytes;
        }
    }
    const int laps = 2 * campaign->calm < campaign->count ? 2 : 1;
    const double most = (campaign->deadline - clock_seconds()) / 3;
    for (int n = 0; n < MOST_SCALES && scales[n].bytes > 0 && most > 0; n++)
        if (headways[n].matrices < laps * campaign->kind_count &&
            scales[n].bytes * seconds <= most * bytes &&
            (next < 0 || headways[n].seconds < headways[next].seconds))
            next = n;
    return next;
}

/* The scales take turns, each with another kind first. So the time may run out anywhere, and no
 * mood of the machine falls on one scale alone. */
rsbg_status campaign_run(struct campaign *campaign, rsbg_error *error)
{
    const struct sizes sizes = trainer_sizes(campaign->trainer);
    struct headway headways[MOST_SCALES] = {0};
    for (int next; (next = next_scale(campaign, sizes.scales, headways)) >= 0;) {
        const double start = clock_seconds();
        campaign->scale = &sizes.scales[next];
        campaign->kind = (headways[next].matrices++ + 4 * next) % campaign->kind_count;
        TRY(observe_recipe(campaign, error));
        headways[next].seconds += clock_seconds() - start;
    }
    campaign->scale = NULL;
    return RSBG_OK;
}
