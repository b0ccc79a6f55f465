#include "transform/chain.h"

#include "base/error.h"
#include "base/record.h"
#include "features/likeness.h"

/* By their bits in a variant. */
static const struct transform *const table[TRANSFORM_COUNT] = {
    &reorder_transform, &mirror_transform, &transpose_transform, &pack_transform};

/* ---- Forecasts ---- */

/* The share of the baseline's time that a typical best variant saves. */
static const double hoped_saving = 0.5;

struct search {
    struct candidates *candidates;
    const struct problem *problem;
    const struct variant *pin;
    unsigned implied;
};

static rsbg_status forecast_from(const struct search *search, const struct view *view,
                                 unsigned made, int next, rsbg_error *error);

static const struct candidate *fastest_of(const struct candidates *candidates)
{
    const struct candidate *fastest = NULL;
    for (int64_t n = 0; n < candidates->count; n++)
        if (!fastest || candidates->items[n].seconds < fastest->seconds)
            fastest = &candidates->items[n];
    return fastest;
}

static rsbg_status is_wanted(bool *out, const struct search *search, const struct view *view,
                             unsigned made, int n, rsbg_error *error)
{
    const unsigned bit = 1U << n, so_far = 2 * bit - 1;
    const unsigned pinned = search->implied | (search->pin ? search->pin->transforms : 0);
    *out = table[n]->applies(view);
    if (!*out || (pinned & so_far) == (made | bit) || (search->implied & so_far) == (made | bit))
        return RSBG_OK;
    *out = false;
    const bool barred =
        search->problem->frugal && bit == TRANSFORM_MIRROR && search->problem->options->no_triangle;
    if (search->pin || barred || !(search->problem->device->methods->weighed & bit))
        return RSBG_OK;
    struct problem informed = *search->problem;
    informed.leader = fastest_of(search->candidates);
    return table[n]->may_pay(out, view, &informed, error);
}

static rsbg_status forecast_after(const struct search *search, const struct view *view,
                                  unsigned made, int n, rsbg_error *error)
{
    const bool sketch = search->problem->device->methods->reads_pending;
    struct rewriting rewriting;
    rsbg_status status =
        transform_rewrite(&rewriting, table[n], view, sketch ? 0 : NEEDS_NUMBERING, error);
    if (status == RSBG_OK)
        status = forecast_from(search, &rewriting.view, made | 1U << n, n + 1, error);
    rewriting_destroy(&rewriting);
    return status;
}

/* The view itself, and all that come of it by transforms from number `next` on. */
static rsbg_status forecast_from(const struct search *search, const struct view *view,
                                 unsigned made, int next, rsbg_error *error)
{
    const struct device *device = search->problem->device;
    const struct variant *pin = search->pin;
    const unsigned named = made & ~search->implied;
    const bool pinned = pin && (pin->transforms | search->implied) == made;
    if (pinned)
        TRY(device->methods->forecast(search->candidates, search->problem, view,
                                      device_variants(device, pin->transforms), pin, error));
    if ((made & search->implied) == search->implied &&
        (!pin || (!search->problem->frugal && !named && !(pinned && !pin->transforms))))
        TRY(device->methods->forecast(search->candidates, search->problem, view,
                                      device_variants(device, named), NULL, error));
    for (int n = next; n < TRANSFORM_COUNT; n++) {
        bool wanted;
        TRY(is_wanted(&wanted, search, view, made, n, error));
        if (wanted)
            TRY(forecast_after(search, view, made, n, error));
    }
    return RSBG_OK;
}

bool problem_may_stay_plain(struct appraisal *appraisal, const struct problem *problem)
{
    if (!problem->device->methods->appraise)
        return false;
    *appraisal = problem->device->methods->appraise(problem);
    struct candidate plain = {appraisal->baseline, .r = 1, .c = 1, .repeatable = true};
    variant_name(plain.name, plain.variant);
    return candidate_is_allowed(&plain, problem->options);
}

/* Whether the products are too few to repay any variant but the baseline. */
static bool is_not_worth_a_look(struct variant *baseline, const struct problem *problem)
{
    const double calls = problem->options->calls;
    struct appraisal appraisal;
    if (!problem->frugal || calls == 0 || !problem_may_stay_plain(&appraisal, problem))
        return false;
    *baseline = appraisal.baseline;
    return hoped_saving * calls * appraisal.product_seconds < appraisal.setup_seconds;
}

/* A pinned codec needs no leave, since it stores whole what does not suit it. */
static rsbg_status look_for_codecs(struct view *view, const struct problem *problem,
                                   const struct variant *pin, rsbg_error *error)
{
    const rsbg_options *options = problem->options;
    const bool open = !pin && options->vectors <= 1;
    const bool exact = open && !options->no_codecs && !expects_updates(options);
    if (exact || (pin && codec_is_choosy(pin->codec)))
        TRY(variety_of(&view->variety, view->matrix, view->sample, error));
    view->codecs = exact ? variety_codecs(&view->variety) : 0;
    if (view->codecs >> CODEC_CONSTANT & 1)
        view->codecs = 1U << CODEC_CONSTANT;
    if (open && options->rounds && !type_is_single(view->matrix->type))
        view->codecs = (view->codecs & ~(1U << CODEC_FLOAT)) | 1U << CODEC_ROUNDED;
    return RSBG_OK;
}

/* A full ranking also tells what a symmetry that it may not use would gain. */
static rsbg_status look_for_symmetry(struct view *view, const struct problem *problem,
                                     const struct variant *pin, rsbg_error *error)
{
    struct likeness likeness;
    if (view->symmetry || (pin && !(pin->transforms & TRANSFORM_MIRROR)) ||
        (problem->frugal && !may_find_symmetry(problem->options)))
        return RSBG_OK;
    TRY(likeness_of(&likeness, view->matrix, error));
    view->likely = likeness.exact || !problem->frugal ? likeness.near : SYMMETRY_GENERAL;
    return RSBG_OK;
}

static bool parse_pin(struct variant *pin, const struct problem *problem)
{
    return variant_parse(pin, problem->options->variant, device_variants(problem->device, 0)) &&
           !(codec_narrows(pin->codec) && type_is_single(problem->matrix->type)) &&
           (pin->codec != CODEC_ROUNDED || problem->options->rounds);
}

rsbg_status transforms_forecast(struct candidates *candidates, const struct problem *problem,
                                rsbg_error *error)
{
    struct view view = problem_view(problem);
    struct variant pin;
    const bool pinned = parse_pin(&pin, problem) || is_not_worth_a_look(&pin, problem);
    const struct search search = {candidates, problem, pinned ? &pin : NULL,
                                  transforms_implied(problem)};
    TRY(look_for_codecs(&view, problem, search.pin, error));
    TRY(look_for_symmetry(&view, problem, search.pin, error));
    return forecast_from(&search, &view, 0, 0, error);
}

/* ---- Engines ---- */

static rsbg_status wrap(struct engine **out, struct workshop *workshop, const struct view *view,
                        const struct transform *transform, const struct rewriting *rewriting,
                        rsbg_error *error)
{
    struct wrapper *wrapper = engine_create(transform->size, transform->methods, view);
    if (!wrapper)
        return OUT_OF_MEMORY(error, "a plan");
    wrapper->transform = transform;
    wrapper->workshop = workshop;
    wrapper->engine.children[0] = *out;
    *out = &wrapper->engine;
    return transform->prepare ? transform->prepare(*out, rewriting, error) : RSBG_OK;
}

rsbg_status transforms_build(struct engine **out, struct workshop *workshop,
                             const struct view *view, unsigned transforms, rsbg_error *error)
{
    *out = NULL;
    if (!transforms)
        return workshop->build(workshop, out, view, error);
    const struct transform *first = table[__builtin_ctz(transforms)];
    if (!first->applies(view))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the matrix cannot be stored as this variant");
    struct rewriting rewriting;
    rsbg_status status = transform_rewrite(&rewriting, first, view, workshop->needs, error);
    if (status == RSBG_OK)
        status =
            transforms_build(out, workshop, &rewriting.view, transforms & (transforms - 1), error);
    if (status == RSBG_OK)
        status = wrap(out, workshop, view, first, &rewriting, error);
    rewriting_destroy(&rewriting);
    return status;
}

void transforms_describe(rsbg_record *map, unsigned transforms)
{
    for (int n = 0; n < TRANSFORM_COUNT; n++)
        if (table[n]->key)
            record_add_boolean(map, table[n]->key, transforms >> n & 1);
}
