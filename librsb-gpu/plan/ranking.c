#include "plan/ranking.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"
#include "features/likeness.h"
#include "transform/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No plan is built at length for a gain that so many products would not repay. */
static const double very_many_calls = 5000;

/* In single precision, so that the order of a sum's terms does not break a tie. */
static int compare_numbers(double a, double b)
{
    return ((float)a > (float)b) - ((float)a < (float)b);
}

static int compare_candidates(const void *left, const void *right, void *options)
{
    const struct candidate *a = left, *b = right;
    int order = candidate_is_allowed(b, options) - candidate_is_allowed(a, options);
    if (!order)
        order = compare_numbers(candidate_cost(a, options), candidate_cost(b, options));
    if (!order)
        order = compare_numbers(a->build_seconds, b->build_seconds);
    return order ? order : strcmp(a->name, b->name);
}

static rsbg_status explain_empty(const struct ranking *ranking, rsbg_error *error)
{
    const rsbg_options *pins = &ranking->options;
    const char *device = ranking->site.device.name;
    bool variant = !pins->variant[0], family = !pins->family[0];
    for (int64_t i = 0; i < ranking->candidates.count; i++) {
        variant |= !strcmp(pins->variant, ranking->candidates.items[i].name);
        family |= !strcmp(pins->family, candidate_family(&ranking->candidates.items[i]));
    }
    if (!variant || !family)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "there is no %s '%s' for this matrix on %s; a prediction lists those there are",
                    variant ? "family" : "variant", variant ? pins->family : pins->variant, device);
    return FAIL(error, RSBG_ERROR_ARGUMENT,
                "the options variant, family, r, c, triangle, padding and repeatable together rule "
                "out every variant of this matrix on %s",
                device);
}

struct problem ranking_problem(const struct ranking *ranking)
{
    return (struct problem){ranking->matrix, &ranking->options, &ranking->site.device,
                            .calibration = ranking->site.calibration, .frugal = ranking->frugal};
}

bool ranking_starts_plain(const struct ranking *ranking)
{
    const struct problem problem = ranking_problem(ranking);
    const rsbg_options *options = &ranking->options;
    struct appraisal appraisal;
    return ranking->frugal && options->calls_unknown && !options->repeatable &&
           names_cpu(options->device) && problem_may_stay_plain(&appraisal, &problem);
}

static void drop_triangles(struct candidates *list)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (!stores_triangle(&list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* The triangles of a general matrix were forecast on the word of a sample. They stay if that is
 * proved, which a plan pays for only if one of them has come first. */
static rsbg_status settle_triangles(struct ranking *ranking, rsbg_error *error)
{
    struct candidates *list = &ranking->candidates;
    const struct candidate *best = list->items;
    ranking->proved = ranking->declarable = SYMMETRY_GENERAL;
    while (best < list->items + list->count && !stores_triangle(best))
        best++;
    if (ranking->matrix->symmetry ||
        ranking->matrix->pattern.rows != ranking->matrix->pattern.cols ||
        best == list->items + list->count)
        return RSBG_OK;
    struct likeness likeness = {0};
    if (!ranking->frugal || best == list->items)
        TRY(likeness_of(&likeness, ranking->matrix, error));
    if (likeness.exact && may_find_symmetry(&ranking->options))
        TRY(symmetry_prove(&ranking->proved, ranking->matrix, likeness.exact, error));
    else
        ranking->declarable = likeness.near;
    ranking->if_declared = *best;
    if (!ranking->proved)
        drop_triangles(list);
    return RSBG_OK;
}

static rsbg_status list_candidates(struct ranking *ranking, rsbg_error *error)
{
    const struct problem problem = ranking_problem(ranking);
    struct candidates *list = &ranking->candidates;
    TRY(transforms_forecast(list, &problem, error));
    rsbg_options options = ranking->options;
    options.calls = options.calls == 0 && ranking->frugal ? very_many_calls : options.calls;
    if (list->count)
        qsort_r(list->items, (size_t)list->count, sizeof *list->items, compare_candidates,
                &options);
    TRY(settle_triangles(ranking, error));
    while (ranking->allowed < list->count &&
           candidate_is_allowed(&list->items[ranking->allowed], &ranking->options))
        ranking->allowed++;
    return RSBG_OK;
}

/* Pins may rule out all the likely variants. */
rsbg_status ranking_predict(struct ranking *ranking, rsbg_error *error)
{
    ranking->candidates.count = ranking->allowed = 0;
    TRY(list_candidates(ranking, error));
    if (ranking->allowed)
        return RSBG_OK;
    if (!ranking->frugal)
        return explain_empty(ranking, error);
    ranking->frugal = false;
    return ranking_predict(ranking, error);
}

rsbg_status ranking_build(const struct ranking *ranking, const struct candidate *candidate,
                          struct engine **out, rsbg_error *error)
{
    struct problem problem = ranking_problem(ranking);
    problem.proved = stores_triangle(candidate) ? ranking->proved : SYMMETRY_GENERAL;
    return problem_build(out, &problem, candidate->variant, candidate->fill, error);
}

double ranking_flops(const struct ranking *ranking)
{
    return (double)pattern_entries(&ranking->matrix->pattern) * type_flops(ranking->matrix->type) *
           (double)max64(1, ranking->options.vectors);
}

bool ranking_beats(const struct ranking *a, const struct ranking *b)
{
    return a->allowed && (!b->allowed || candidate_cost(a->candidates.items, &a->options) <
                                             candidate_cost(b->candidates.items, &b->options));
}

/* ---- Choosing the device ---- */

/* No name at all, "gpu" or "cuda" may mean "cuda:1". */
static bool may_mean(const char *name, const char *gpu)
{
    return strcmp(name, "gpu") == 0 ||
           (!strchr(name, ':') && strncmp(name, gpu, strlen(name)) == 0);
}

static const char *gpu_for(const rsbg_matrix *matrix)
{
    return matrix->remote ? matrix->remote->device : "gpu";
}

/* Whoever has not asked for a GPU has vectors on the host, unless they say otherwise. */
static rsbg_status rank_on(struct ranking *ranking, const char *device, struct lookup lookup,
                           const rsbg_profile *profile, rsbg_error *error)
{
    rsbg_options *options = &ranking->options;
    bool asked_for = strcmp(device, options->device) == 0;
    if (!names_cpu(device) && !asked_for && !options->device_vectors && !options->time_upload &&
        !options->time_download)
        options->host_vectors = true;
    TRY(site_open(&ranking->site, device, lookup, profile, options, error));
    TRY(device_reach(&ranking->site.device, ranking->matrix, error));
    if (ranking_starts_plain(ranking))
        options->calls = 1;
    return ranking_predict(ranking, error);
}

/* Fails only for want of memory; otherwise `cause` says why there are no candidates. */
static rsbg_status try_ranking(struct ranking *ranking, const char *device, struct lookup lookup,
                               const rsbg_profile *profile, rsbg_error *cause, rsbg_error *error)
{
    if (rank_on(ranking, device, lookup, profile, cause) == RSBG_ERROR_MEMORY)
        return FAIL(error, RSBG_ERROR_MEMORY, "%s", cause->message);
    return RSBG_OK;
}

static rsbg_status rank_on_either(struct ranking *ranking, struct ranking *rival,
                                  struct lookup lookup, const rsbg_profile *profile,
                                  rsbg_error *error)
{
    rsbg_error on_cpu, on_gpu;
    TRY(try_ranking(ranking, "cpu", lookup, profile, &on_cpu, error));
    TRY(try_ranking(rival, gpu_for(rival->matrix), lookup, profile, &on_gpu, error));
    if (!ranking->allowed && !rival->allowed)
        return FAIL(error, on_cpu.status, "%s", on_cpu.message);
    if (!rival->allowed)
        snprintf(ranking->passed_over, sizeof ranking->passed_over, "%s", on_gpu.message);
    if (ranking_beats(rival, ranking)) {
        struct ranking loser = *ranking;
        *ranking = *rival;
        *rival = loser;
    }
    return RSBG_OK;
}

rsbg_status ranking_create(struct ranking *ranking, struct ranking *rival,
                           const rsbg_matrix *matrix, const rsbg_profile *profile,
                           const rsbg_options *options, struct lookup lookup, rsbg_error *error)
{
    struct ranking unwanted, *other = rival ? rival : &unwanted;
    *ranking = *other = (struct ranking){matrix, *options, .frugal = lookup.frugal};
    if (matrix->remote && may_mean(options->device, matrix->remote->device))
        memcpy(ranking->options.device, matrix->remote->device, NAME_SIZE);
    bool automatic = strcmp(options->device, "auto") == 0;
    if (automatic && !options->device_vectors) {
        rsbg_status status = rank_on_either(ranking, other, lookup, profile, error);
        if (!rival)
            ranking_destroy(&unwanted);
        return status;
    }
    /* Vectors on a GPU are out of the CPU's reach, which leaves "auto" no choice. */
    TRY(rank_on(ranking, automatic ? gpu_for(matrix) : ranking->options.device, lookup, profile,
                error));
    if (!rival || automatic || site_is_gpu(&ranking->site))
        return RSBG_OK;
    rsbg_error ignored;
    lookup.on_this_machine = false;
    lookup.in_the_profile = true;
    return try_ranking(rival, "gpu", lookup, profile, &ignored, error);
}

void ranking_destroy(struct ranking *ranking)
{
    device_close(&ranking->site.device);
    free(ranking->candidates.items);
    ranking->candidates = (struct candidates){0};
    ranking->allowed = 0;
}

/* ---- Points of reference ---- */

const struct candidate *ranking_baseline(const struct ranking *ranking)
{
    for (int64_t i = 0; i < ranking->candidates.count; i++)
        if (ranking->candidates.items[i].baseline)
            return &ranking->candidates.items[i];
    return NULL;
}

bool is_plain_blocks(const struct candidate *candidate)
{
    return strcmp(candidate_family(candidate), "blocks") == 0 && !stores_triangle(candidate) &&
           !candidate->variant.codec && !(candidate->variant.transforms & TRANSFORM_REORDER);
}

const struct candidate *ranking_classic(const struct ranking *ranking)
{
    const struct candidate *best = NULL;
    double best_rate = 0;
    for (int64_t i = 0; i < ranking->candidates.count; i++) {
        const struct candidate *candidate = &ranking->candidates.items[i];
        if (is_plain_blocks(candidate) && candidate->dense_mflops / candidate->fill > best_rate) {
            best = candidate;
            best_rate = candidate->dense_mflops / candidate->fill;
        }
    }
    return best;
}
