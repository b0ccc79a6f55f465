#include "plan/plan.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "plan/describe.h"
#include "transform/chain.h"

#include <stdlib.h>

static uint64_t hash_of(const rsbg_plan *plan, const rsbg_matrix *matrix)
{
    return plan->by_places ? matrix_place_hash(matrix) : matrix_hash(matrix);
}

/* The old engine may hold the ranking's matrix. */
static void take_engine(rsbg_plan *plan, const struct ranking *ranking,
                        const struct candidate *choice, struct engine *engine)
{
    plan->choice = *choice;
    plan->general = stores_triangle(choice) ? (struct candidate){0} : *choice;
    for (int64_t i = 0; i < ranking->allowed && !plan->general.name[0]; i++)
        if (!stores_triangle(&ranking->candidates.items[i]))
            plan->general = ranking->candidates.items[i];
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
    if (rental_reconsider(plan->rental, &ranking) &&
        ranking_build(&ranking, ranking.candidates.items, &engine, NULL) == RSBG_OK) {
        take_engine(plan, &ranking, ranking.candidates.items, engine);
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
    return engine_multiply(plan->engine, product, error);
}

/* Happens at most once: the new engine relies on no symmetry. */
static rsbg_status rebuild_as_general(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error)
{
    if (!plan->general.name[0])
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix has lost its symmetry, and the plan is pinned to %s, which stores "
                    "one triangle",
                    plan->choice.name);
    const struct problem problem = {matrix, &plan->options, &plan->site.device,
                                    .ignores_symmetry = true};
    struct engine *engine;
    TRY(problem_build(&engine, &problem, plan->general.variant, plan->general.fill, error));
    plan->pattern_hash = hash_of(plan, matrix);
    engine_destroy(plan->engine);
    plan->engine = engine;
    plan->choice = plan->general;
    plan->measured_seconds = 0;
    return RSBG_OK;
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
    struct view view = view_of(matrix, plan->site.device.threads);
    view.symmetry = plan->engine->symmetry;
    if (view.symmetry == SYMMETRY_GENERAL || view.symmetry == matrix->symmetry)
        return engine_update(plan->engine, &view, error);
    return rebuild_as_general(plan, matrix, error);
}

void plan_describe(rsbg_record *map, const rsbg_plan *plan)
{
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
    record_add_real(map, "predicted_seconds", plan->choice.seconds);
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
    transforms_describe(map, plan->choice.variant.transforms);
    engine_describe(plan->engine, map);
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
