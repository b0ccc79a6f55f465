#include "plan/plan.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "features/likeness.h"
#include "plan/describe.h"
#include "plan/pace.h"

#include <math.h>
#include <stdlib.h>

static uint64_t hash_of(const rsbg_plan *plan, const rsbg_matrix *matrix)
{
    return plan->by_places ? matrix_place_hash(matrix) : matrix_hash(matrix);
}

/* The choice itself if it will do, or else the best that does. */
static struct candidate fallback(const struct ranking *ranking, const struct candidate *choice,
                                 bool may_mirror)
{
    for (int64_t i = -1; i < ranking->allowed; i++) {
        const struct candidate *next = i < 0 ? choice : &ranking->candidates.items[i];
        if (!codec_is_choosy(next->variant.codec) && (may_mirror || !stores_triangle(next)))
            return *next;
    }
    return (struct candidate){0};
}

/* A codec stores whole what does not suit it, so a sample that misled shows in the bytes. */
rsbg_status plan_build_best(struct engine **out, struct candidate *choice,
                            const struct ranking *ranking, rsbg_error *error)
{
    *choice = ranking->candidates.items[0];
    const struct candidate uncoded = fallback(ranking, choice, ranking->matrix->symmetry);
    TRY(ranking_build(ranking, choice, out, error));
    if (!codec_is_choosy(choice->variant.codec) || !uncoded.name[0] ||
        (double)engine_bytes(*out) < fmax(1.5 * choice->bytes, 1.1 * uncoded.bytes))
        return RSBG_OK;
    engine_destroy(*out);
    *choice = uncoded;
    return ranking_build(ranking, choice, out, error);
}

/* The old engine may hold the ranking's matrix. */
static void take_engine(rsbg_plan *plan, const struct ranking *ranking,
                        const struct candidate *choice, struct engine *engine)
{
    plan->choice = *choice;
    plan->uncoded = fallback(ranking, choice, ranking->matrix->symmetry != SYMMETRY_GENERAL);
    plan->general = fallback(ranking, choice, false);
    plan->pattern_hash = engine_core(engine)->kept ? 0 : hash_of(plan, ranking->matrix);
    engine_destroy(plan->engine);
    plan->engine = engine;
}

static void take_site(rsbg_plan *plan, struct ranking *ranking)
{
    plan->options = ranking->options;
    plan->options.progress = NULL;
    plan->options.cache = NULL;
    plan->from_profile = ranking->site.calibration != NULL;
    plan->site = ranking->site;
    plan->site.calibration = NULL;
    plan->site.profile_path = NULL;
    ranking->site.device.gpu = NULL;
}

rsbg_status plan_create(rsbg_plan **out, struct ranking *ranking, const struct candidate *choice,
                        struct engine *engine, double measured_seconds, rsbg_error *error)
{
    rsbg_plan *plan = allocate(1, sizeof *plan);
    if (!plan) {
        engine_destroy(engine);
        return OUT_OF_MEMORY(error, "a plan");
    }
    *plan = (rsbg_plan){.entries = pattern_entries(&ranking->matrix->pattern),
                        .by_places = matrix_is_remote(ranking->matrix),
                        .measured_seconds = measured_seconds};
    take_engine(plan, ranking, choice, engine);
    take_site(plan, ranking);
    *out = plan;
    return RSBG_OK;
}

/* A conversion that fails is no failure of the product. */
static void consider_converting(rsbg_plan *plan)
{
    struct ranking ranking = {engine_core(plan->engine)->kept, plan->options, .site = plan->site};
    struct engine *engine = NULL;
    struct candidate choice;
    if (rental_reconsider(plan->rental, &ranking) &&
        plan_build_best(&engine, &choice, &ranking, NULL) == RSBG_OK) {
        take_engine(plan, &ranking, &choice, engine);
        plan->options = ranking.options;
        rental_destroy(plan->rental);
        plan->rental = NULL;
    }
    ranking_destroy(&ranking);
}

rsbg_status plan_multiply(rsbg_plan *plan, const struct product *product, rsbg_error *error)
{
    if (plan->rental && rental_note_product(plan->rental, product->vectors))
        consider_converting(plan);
    plan->products++;
    return engine_multiply(plan->engine, product, error);
}

/* Whoever has given new values once will again. */
static rsbg_status fall_back(rsbg_plan *plan, struct candidate on, const rsbg_matrix *matrix,
                             rsbg_error *error)
{
    rsbg_options options = plan->options;
    options.updates = true;
    const struct problem problem = {matrix, &options, &plan->site.device,
                                    .ignores_symmetry = !stores_triangle(&on)};
    struct engine *engine;
    TRY(problem_build(&engine, &problem, on.variant, on.fill, error));
    plan->pattern_hash = hash_of(plan, matrix);
    engine_destroy(plan->engine);
    plan->engine = engine;
    plan->choice = plan->uncoded = on;
    plan->measured_seconds = 0;
    return RSBG_OK;
}

static rsbg_status keeps_symmetry(bool *out, const rsbg_plan *plan, const rsbg_matrix *matrix,
                                  rsbg_error *error)
{
    const enum symmetry needed = plan->engine->symmetry;
    enum symmetry found = matrix->symmetry;
    if (needed && found != needed && !matrix->declared && stores_triangle(&plan->choice))
        TRY(symmetry_prove(&found, matrix, 1U << needed, error));
    *out = !needed || found == needed;
    return RSBG_OK;
}

/* Coded values are laid out afresh in each update, which the products in between have to repay. One
 * update says little of how often they come. */
static rsbg_status keeps_codec(bool *out, const rsbg_plan *plan, const rsbg_matrix *matrix,
                               rsbg_error *error)
{
    const struct candidate *coded = &plan->choice, *uncoded = &plan->uncoded;
    struct variety variety;
    *out = !codec_is_choosy(coded->variant.codec) || !uncoded->name[0];
    if (*out || plan->products * (uncoded->seconds - coded->seconds) <
                    (plan->updates - 1) * (coded->update_seconds - uncoded->update_seconds))
        return RSBG_OK;
    TRY(variety_of(&variety, matrix, 0, error));
    *out = variety_codecs(&variety) >> coded->variant.codec & 1;
    return RSBG_OK;
}

static rsbg_status take_values(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error)
{
    bool symmetric, coded;
    TRY(keeps_symmetry(&symmetric, plan, matrix, error));
    if (!symmetric && !plan->general.name[0] && stores_triangle(&plan->choice))
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix has lost its symmetry, and the plan is pinned to %s, which stores "
                    "one triangle",
                    plan->choice.name);
    if (!symmetric)
        return fall_back(plan, plan->general.name[0] ? plan->general : plan->choice, matrix, error);
    TRY(keeps_codec(&coded, plan, matrix, error));
    if (!coded)
        return fall_back(plan,
                         matrix->symmetry || !plan->general.name[0] ? plan->uncoded : plan->general,
                         matrix, error);
    struct view view = view_of(matrix, plan->site.device.threads);
    view.symmetry = plan->engine->symmetry;
    return engine_update(plan->engine, &view, error);
}

static bool has_planned_pattern(const rsbg_plan *plan, const rsbg_matrix *matrix)
{
    const struct pattern *pattern = &matrix->pattern;
    const rsbg_matrix *kept = engine_core(plan->engine)->kept;
    if (pattern->rows != plan->engine->rows || pattern->cols != plan->engine->cols ||
        pattern_entries(pattern) != plan->entries)
        return false;
    if (kept && kept->held_pattern == matrix->held_pattern)
        return true;
    return hash_of(plan, matrix) == (plan->pattern_hash ? plan->pattern_hash : hash_of(plan, kept));
}

rsbg_status plan_update(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error)
{
    if (matrix->type != plan->engine->type)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the plan is for %s values, and the matrix has %s",
                    type_names[plan->engine->type], type_names[matrix->type]);
    TRY(device_reach(&plan->site.device, matrix, error));
    if (!plan->by_places)
        TRY(matrix_fetch_pattern(matrix, error));
    if (!has_planned_pattern(plan, matrix))
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix has another pattern than the plan; make a new plan for it");
    if (plan->rental)
        plan->rental->updates++;
    TRY(take_values(plan, matrix, error));
    plan->updates++;
    return RSBG_OK;
}

rsbg_status plan_describe(rsbg_record *map, const rsbg_plan *plan, rsbg_error *error)
{
    double pace = 1;
    if (!plan->from_profile)
        TRY(pace_of(&pace, &plan->site.device, plan->engine->type, &plan->options, error));
    record_add_text(map, "variant", plan->choice.name);
    describe_variant(map, &plan->choice);
    record_add_text(map, "device", plan->site.device.name);
    record_add_text(map, "type", type_names[plan->engine->type]);
    record_add_text(map, "op", transpose_names[plan->options.op]);
    record_add_integer(map, "rows", plan->engine->rows);
    record_add_integer(map, "cols", plan->engine->cols);
    record_add_integer(map, "entries", plan->entries);
    record_add_integer(map, "bytes", engine_bytes(plan->engine));
    record_add_real(map, "fill", engine_core(plan->engine)->fill);
    record_add_real(map, "predicted_seconds", pace * plan->choice.seconds);
    if (plan->measured_seconds > 0)
        record_add_real(map, "measured_seconds", plan->measured_seconds);
    record_add_real(map, "least_bytes", plan->choice.traffic.least);
    record_add_real(map, "expected_bytes", plan->choice.traffic.expected);
    if (plan->options.calls_unknown)
        record_add_boolean(map, "may_convert", plan->rental != NULL);
    rsbg_record *model = record_add_map(map, "model");
    record_add_text(model, "source", plan->from_profile ? "profile" : "built-in");
    if (plan->from_profile && plan->site.mismatch[0])
        record_add_text(model, "mismatch", plan->site.mismatch);
    engine_describe(plan->engine, map);
    return RSBG_OK;
}

void plan_destroy(rsbg_plan *plan)
{
    if (!plan)
        return;
    engine_destroy(plan->engine);
    rental_destroy(plan->rental);
    device_close(&plan->site.device);
    free(plan);
}
