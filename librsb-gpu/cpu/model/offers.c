#include "cpu/model/offers.h"

#include "base/error.h"
#include "cpu/model/forecast.h"
#include "cpu/rsb/coding.h"

#include <math.h>

static bool is_offered(const struct study *study, struct format format, const struct variant *pin)
{
    bool in_mixed = false;
    for (int k = 0; k < study->mixture.menu.count; k++)
        in_mixed |= format_equals(study->mixture.menu.offers[k].format, format);
    return !format.encoding->is_offered ||
           format.encoding->is_offered(study->view, format, in_mixed) ||
           (pin && format_equals(format_of(*pin), format));
}

static int shape_number(struct format format)
{
    return (format.r - 1) * MAX_BLOCK + format.c - 1;
}

/* For a frugal problem: of the shapes on the grid, a bit for each of the few that the pins allow
 * and whose kernels take least. The other terms are much the same for all. */
static rsbg_status shortlist_shapes(uint64_t *shortlist, struct study *study,
                                    const rsbg_options *options, struct variants variants,
                                    rsbg_error *error)
{
    const double near_enough = 1.04;
    double costs[MAX_BLOCK * MAX_BLOCK], least = INFINITY;
    uint64_t allowed = *shortlist = 0;
    struct candidate stub = {.repeatable = true};
    while (variants_next(&stub.variant, &variants)) {
        const struct format format = format_of(stub.variant);
        stub.padded = (stub.r = format.r) * (stub.c = format.c) > 1;
        if (!format.encoding->on_grid || !is_offered(study, format, NULL) ||
            !candidate_is_allowed(&stub, options))
            continue;
        struct tally tally;
        TRY(forecast_tally(&tally, study, format, error));
        const int shape = shape_number(format);
        const struct conditions own =
            study_conditions_for(study, tally_bytes(tally, format, study->conditions.type));
        costs[shape] = leaves_price(&own, format, tally);
        least = fmin(least, costs[shape]);
        allowed |= (uint64_t)1 << shape;
    }
    for (int shape = 0; shape < COUNT_OF(costs); shape++)
        if (allowed >> shape & 1 && costs[shape] <= near_enough * least)
            *shortlist |= (uint64_t)1 << shape;
    return RSBG_OK;
}

static rsbg_status add_candidate(struct candidates *candidates, struct study *study,
                                 struct variant variant, int threads, rsbg_error *error)
{
    struct candidate *candidate = candidates_add(candidates, variant);
    if (!candidate)
        return OUT_OF_MEMORY(error, "a ranking");
    const struct mixture uncoded = study->mixture;
    study->conditions.codec = variant.codec;
    rsbg_status status = RSBG_OK;
    if (variant.codec && is_mixed(format_of(variant)))
        status = study_draw_up_menu(study, error);
    if (status == RSBG_OK)
        status = forecast_variant(candidate, study, threads, error);
    study->conditions.codec = CODEC_NONE;
    study->mixture = uncoded;
    return status;
}

/* The view's codecs that a format has kernels for. A diagonal of many values that cannot be set
 * apart spoils every table. */
static unsigned codecs_for(const struct study *study, struct format format)
{
    const struct view *view = study->view;
    unsigned codecs = view->backward ? 0 : view->codecs;
    if (view->variety.wild_diagonal && !view->triangle &&
        !wants_lone_diagonal(view, &view->variety, format))
        codecs &= ~(1U << CODEC_TABLE);
    for (enum codec codec = 0; codec < CODEC_COUNT && !is_mixed(format); codec++)
        codecs &= ~((unsigned)!coding_applies(codec, form_of(format), format.r, format.c) << codec);
    return codecs;
}

static rsbg_status forecast_all(struct candidates *candidates, struct study *study,
                                const struct problem *problem, struct variants variants,
                                const struct variant *pin, rsbg_error *error)
{
    const rsbg_options *options = problem->options;
    const bool alone = problem->frugal && pin;
    uint64_t shortlist = UINT64_MAX;
    if (!alone || is_mixed(format_of(*pin)))
        TRY(study_draw_up_menu(study, error));
    if (alone)
        return add_candidate(candidates, study, *pin, options->threads, error);
    if (problem->frugal)
        TRY(shortlist_shapes(&shortlist, study, options, variants, error));
    for (struct variant variant; variants_next(&variant, &variants);) {
        const struct format format = format_of(variant);
        if (!is_offered(study, format, pin))
            continue;
        const bool listed = !format.encoding->on_grid || shortlist >> shape_number(format) & 1;
        const unsigned codecs = codecs_for(study, format) | listed | pinned_codec(pin, variant);
        for (enum codec codec = 0; codec < CODEC_COUNT; codec++)
            if (codecs >> codec & 1) {
                TRY(add_candidate(candidates, study, variant_with(variant, codec), options->threads,
                                  error));
                candidates->count -=
                    !pin &&
                    table_is_doubtful(codec, format, candidates->items[candidates->count - 1].fill);
            }
    }
    return RSBG_OK;
}

rsbg_status cpu_forecast(struct candidates *candidates, const struct problem *problem,
                         const struct view *view, struct variants variants,
                         const struct variant *pin, rsbg_error *error)
{
    struct study study;
    rsbg_status status = study_open(&study, problem, view, error);
    if (status == RSBG_OK)
        status = forecast_all(candidates, &study, problem, variants, pin, error);
    study_close(&study);
    return status;
}
