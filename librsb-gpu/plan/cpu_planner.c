/* Which variants the CPU offers for a matrix, and how each is laid out. */
#include "backend/cpu.h"
#include "base/error.h"
#include "plan/cpu.h"
#include "rsb/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Neither is studied unless it can pay: both cost several products just to look at. */
static const double scattered_misses = 0.25, calls_worth_transposing = 20;

static struct study study_of(const struct problem *problem, const struct pattern *pattern,
                             struct storage storage)
{
    const rsbg_matrix *matrix = problem->matrix;
    bool backward = (problem->options->op != RSBG_NO_TRANS) != storage.transposed &&
                    matrix->symmetry == SYMMETRY_GENERAL;
    enum sweep sweep = storage.triangle ? SWEEP_BOTH : backward ? SWEEP_SCATTER : SWEEP_GATHER;
    return (struct study){pattern, storage,
                          .conditions = {problem->calibration, problem->device, matrix->type, sweep,
                                         (int)max64(1, problem->options->vectors),
                                         .threads = problem->device->threads}};
}

struct listing {
    const struct problem *problem;
    struct forecasts *forecasts;
    bool pinned;
    struct variant pin;
};

static rsbg_status list_variant(const struct listing *listing, struct study *study,
                                struct format format, bool mixed, rsbg_error *error)
{
    struct forecasts *list = listing->forecasts;
    if (!reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        return OUT_OF_MEMORY(error, "a ranking");
    struct forecast *forecast = &list->items[list->count];
    TRY(forecast_variant(forecast, study, (struct variant){format, mixed, study->storage},
                         listing->problem->options->threads, error));
    const struct forecast *same = list->items;
    while (strcmp(same->candidate.name, forecast->candidate.name) != 0)
        same++;
    list->count += same == forecast;
    return RSBG_OK;
}

static bool same_storage(struct storage a, struct storage b)
{
    return a.triangle == b.triangle && a.transposed == b.transposed && a.packed == b.packed;
}

/* Packed columns have no neighbours, so they come in no blocks or diagonals. */
static rsbg_status list_formats(const struct listing *listing, struct study *study,
                                rsbg_error *error)
{
    struct storage storage = study->storage;
    int largest = storage.packed ? 1 : MAX_BLOCK;
    for (int r = 1; r <= largest; r++)
        for (int c = 1; c <= largest; c++)
            TRY(list_variant(listing, study, FORMAT_GRID(r, c), false, error));
    if (same_storage(storage, (struct storage){0}))
        TRY(list_variant(listing, study, FORMAT_CSR, false, error));
    if (!storage.packed) {
        TRY(list_variant(listing, study, FORMAT_DIAGONALS, false, error));
        TRY(list_variant(listing, study, FORMAT_ELL, false, error));
    }
    for (int k = 0; k < study->menu.count; k++) {
        struct format format = study->menu.offers[k].format;
        if (!format_equals(format, FORMAT_GROUPS(1, 1)))
            TRY(list_variant(listing, study, format, false, error));
    }
    TRY(list_variant(listing, study, FORMAT_SLICES, true, error));
    if (listing->pinned && same_storage(listing->pin.storage, storage))
        TRY(list_variant(listing, study, listing->pin.format, listing->pin.mixed, error));
    return RSBG_OK;
}

static rsbg_status list_storage(const struct listing *listing, const struct pattern *pattern,
                                struct storage storage, struct locality *locality,
                                rsbg_error *error)
{
    struct study study = study_of(listing->problem, pattern, storage);
    study.locality = *locality;
    rsbg_status status = study_open(&study, error);
    if (status == RSBG_OK)
        status = forecast_prepare(&study, error);
    if (status == RSBG_OK)
        status = list_formats(listing, &study, error);
    *locality = study.locality;
    study_close(&study);
    return status;
}

static rsbg_status list_pattern(const struct listing *listing, const struct pattern *pattern,
                                bool transposed, rsbg_error *error)
{
    struct storage plain = {.transposed = transposed}, packed = {false, transposed, true};
    struct locality locality = {0};
    TRY(list_storage(listing, pattern, plain, &locality, error));
    if (!transposed && listing->problem->matrix->symmetry != SYMMETRY_GENERAL)
        TRY(list_storage(listing, pattern, (struct storage){.triangle = true}, &locality, error));
    bool scattered =
        locality.near_misses > scattered_misses && pattern_entries(pattern) < UINT32_MAX;
    if (scattered || (listing->pinned && same_storage(listing->pin.storage, packed)))
        TRY(list_storage(listing, pattern, packed, &locality, error));
    return RSBG_OK;
}

static bool transpose_may_pay(const struct problem *problem)
{
    const rsbg_options *options = problem->options;
    return options->op != RSBG_NO_TRANS && problem->matrix->symmetry == SYMMETRY_GENERAL &&
           (options->calls == 0 || options->calls > calls_worth_transposing) &&
           pattern_entries(&problem->matrix->pattern) < UINT32_MAX;
}

rsbg_status cpu_forecast(const struct problem *problem, struct forecasts *forecasts,
                         rsbg_error *error)
{
    const struct pattern *pattern = &problem->matrix->pattern;
    struct listing listing = {problem, forecasts, .pinned = false};
    listing.pinned = variant_parse(&listing.pin, problem->options->variant, problem->matrix);
    TRY(list_pattern(&listing, pattern, false, error));
    if (listing.pinned ? !listing.pin.storage.transposed : !transpose_may_pay(problem))
        return RSBG_OK;
    struct pattern transpose;
    TRY(pattern_transpose(&transpose, NULL, pattern, problem->device->threads, error));
    rsbg_status status = list_pattern(&listing, &transpose, true, error);
    pattern_destroy(&transpose);
    return status;
}

static rsbg_status predict(const struct problem *problem, struct candidates *candidates,
                           rsbg_error *error)
{
    struct forecasts forecasts = {0};
    rsbg_status status = cpu_forecast(problem, &forecasts, error);
    for (int64_t k = 0; k < forecasts.count && status == RSBG_OK; k++)
        if (!candidates_add(candidates, &forecasts.items[k].candidate))
            status = OUT_OF_MEMORY(error, "a ranking");
    free(forecasts.items);
    return status;
}

/* A single format needs a price too, to balance the threads; that of a typical strip will do. */
static struct menu menu_of_one(const struct problem *problem, const struct view *view,
                               struct variant variant)
{
    struct conditions conditions = study_of(problem, &view->pattern, variant.storage).conditions;
    conditions_settle(&conditions, (double)matrix_csr_bytes(problem->matrix));
    struct tally typical = {.strips = variant.format.encoding == ENCODING_COO ? 8 : 1, .steps = 8};
    return (struct menu){1, {kernel_offer(&conditions, variant.format, typical)}};
}

/* The view is packed already, if the variant is. */
static rsbg_status menu_of_many(struct menu *menu, const struct problem *problem,
                                const struct view *view, struct storage storage, rsbg_error *error)
{
    storage.packed = false;
    struct study study = study_of(problem, &view->pattern, storage);
    rsbg_status status = study_open(&study, error);
    *menu = study.menu;
    study_close(&study);
    return status;
}

static struct limits limits_of(const struct problem *problem, struct variant variant)
{
    const rsbg_matrix *matrix = problem->matrix;
    struct limits limits =
        limits_for(&problem->device->machine, matrix->type, problem->options->vectors);
    if (variant.mixed)
        limits.grain = matrix->pattern.rows > 64 * problem->device->threads * STRIP ? 3 * STRIP : 1;
    else if (variant.format.encoding == ENCODING_CSR)
        limits.cols = INT32_MAX;
    else if (variant.format.encoding != ENCODING_SLICES)
        limits.grain = variant.format.r;
    return limits;
}

static rsbg_status build(const struct problem *problem, const struct candidate *candidate,
                         struct engine **out, rsbg_error *error)
{
    const struct device *device = problem->device;
    struct variant variant;
    if (!variant_parse(&variant, candidate->name, problem->matrix))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the CPU has no variant '%s' for this matrix",
                    candidate->name);
    int threads = candidate->threads ? candidate->threads : device->threads;
    int64_t bytes =
        pattern_entries(&problem->matrix->pattern) * (int64_t)type_size(problem->matrix->type);
    struct layout layout = {.limits = limits_of(problem, variant),
                            .fill = fmax(1, candidate->fill),
                            .triangle = variant.storage.triangle,
                            .transposed = variant.storage.transposed,
                            .packed = variant.storage.packed,
                            .distant = bytes > device->machine.llc,
                            .updatable = problem->options->updates,
                            .threads = threads,
                            .team = (int)max64(threads, device->threads),
                            .vectors = problem->options->vectors,
                            .isa = device->isa};
    struct view view;
    TRY(view_create(&view, &problem->matrix->pattern, layout.transposed, layout.packed, layout.team,
                    error));
    layout.menu = menu_of_one(problem, &view, variant);
    rsbg_status status = variant.mixed
                             ? menu_of_many(&layout.menu, problem, &view, variant.storage, error)
                             : RSBG_OK;
    if (status == RSBG_OK)
        status = cpu_engine_create(out, problem->matrix, &view, &layout, error);
    view_destroy(&view);
    return status;
}

const struct planner cpu_planner = {predict, build, cpu_train};
