#include "plan/plan.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "plan/describe.h"

#include <stdlib.h>

static rsbg_status build_measured(rsbg_plan *plan, const struct ranking *ranking, rsbg_error *error)
{
    struct contest contest;
    rsbg_status status = contest_run(&contest, ranking, false, error);
    if (status == RSBG_OK) {
        plan->variant = contest.order[0]->candidate;
        plan->measured_seconds = contest.order[0]->measurement.seconds;
        status = contest_take_winner(&contest, &plan->engine, error);
    }
    contest_destroy(&contest);
    return status;
}

static void note_choice(rsbg_plan *plan, struct ranking *ranking)
{
    for (int64_t i = ranking->allowed - 1; i >= 0; i--)
        if (!ranking->candidates.items[i].triangle)
            plan->general = ranking->candidates.items[i];
    if (!plan->variant.triangle)
        plan->general = plan->variant;
    plan->options = ranking->options;
    plan->options.progress = NULL;
    plan->options.cache = NULL;
    plan->from_profile = ranking->site.calibration != NULL;
    plan->site = ranking->site;
    plan->site.calibration = NULL;
    plan->site.profile_path = NULL;
    ranking->site.device.gpu = NULL;
}

rsbg_status plan_create(rsbg_plan **out, struct ranking *ranking, rsbg_error *error)
{
    const rsbg_matrix *matrix = ranking->matrix;
    rsbg_plan *plan = allocate(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a plan");
    *plan = (rsbg_plan){.rows = matrix->pattern.rows,
                        .cols = matrix->pattern.cols,
                        .entries = pattern_entries(&matrix->pattern),
                        .pattern_hash = matrix->pattern_hash,
                        .type = matrix->type,
                        .symmetry = matrix->symmetry,
                        .variant = ranking->candidates.items[0]};
    rsbg_status status = ranking->options.effort == EFFORT_PREDICT
                             ? ranking_build(ranking, &plan->variant, &plan->engine, error)
                             : build_measured(plan, ranking, error);
    if (status != RSBG_OK) {
        plan_destroy(plan);
        return status;
    }
    note_choice(plan, ranking);
    *out = plan;
    return RSBG_OK;
}

/* Happens at most once: the new engine relies on no symmetry. */
static rsbg_status rebuild_as_general(rsbg_plan *plan, const rsbg_matrix *general,
                                      rsbg_error *error)
{
    if (!plan->general.name[0])
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix has lost its symmetry, and the plan is pinned to %s, which stores "
                    "one triangle",
                    plan->variant.name);
    const struct problem problem = {general, &plan->options, &plan->site.device, NULL};
    struct engine *engine;
    TRY(plan->site.planner->build(&problem, &plan->general, &engine, error));
    engine_destroy(plan->engine);
    plan->engine = engine;
    plan->variant = plan->general;
    plan->measured_seconds = 0;
    plan->symmetry = SYMMETRY_GENERAL;
    return RSBG_OK;
}

rsbg_status plan_update(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error)
{
    const struct pattern *pattern = &matrix->pattern;
    if (matrix->type != plan->type)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the plan is for %s values, and the matrix has %s",
                    type_names[plan->type], type_names[matrix->type]);
    if (matrix->pattern_hash != plan->pattern_hash || pattern->rows != plan->rows ||
        pattern->cols != plan->cols || pattern_entries(pattern) != plan->entries)
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the matrix has another pattern than the plan; make a new plan for it");
    if (matrix->symmetry == plan->symmetry)
        return plan->engine->methods->update(plan->engine, matrix, error);
    rsbg_matrix general = *matrix;
    general.symmetry = SYMMETRY_GENERAL;
    if (plan->symmetry == SYMMETRY_GENERAL)
        return plan->engine->methods->update(plan->engine, &general, error);
    return rebuild_as_general(plan, &general, error);
}

void plan_describe(rsbg_record *map, const rsbg_plan *plan)
{
    record_add_text(map, "variant", plan->variant.name);
    describe_variant(map, &plan->variant);
    record_add_text(map, "device", plan->site.device.name);
    record_add_text(map, "type", type_names[plan->type]);
    record_add_text(map, "op", transpose_names[plan->options.op]);
    record_add_integer(map, "rows", plan->rows);
    record_add_integer(map, "cols", plan->cols);
    record_add_integer(map, "entries", plan->entries);
    record_add_integer(map, "bytes", plan->engine->bytes);
    record_add_real(map, "fill", plan->engine->fill);
    record_add_real(map, "predicted_seconds", plan->variant.seconds);
    if (plan->measured_seconds > 0)
        record_add_real(map, "measured_seconds", plan->measured_seconds);
    record_add_real(map, "least_bytes", plan->variant.traffic.least);
    record_add_real(map, "expected_bytes", plan->variant.traffic.expected);
    rsbg_record *model = record_add_map(map, "model");
    record_add_text(model, "source", plan->from_profile ? "profile" : "built-in");
    if (plan->from_profile && plan->site.mismatch[0])
        record_add_text(model, "mismatch", plan->site.mismatch);
    plan->engine->methods->describe(plan->engine, map);
}

void plan_destroy(rsbg_plan *plan)
{
    if (!plan)
        return;
    engine_destroy(plan->engine);
    site_close(&plan->site);
    free(plan);
}
