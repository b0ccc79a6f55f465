#include "plan/plan.h"

#include "api/devices.h"
#include "api/warnings.h"
#include "base/error.h"
#include "base/record.h"
#include "plan/describe.h"
#include "plan/pace.h"
#include "tune/contest.h"

rsbg_status rsbg_predict(rsbg_record **out, const rsbg_matrix *matrix, const rsbg_profile *profile,
                         const rsbg_options *options, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    options = options_or_defaults(options);
    warn_before_predicting(matrix, profile, options);
    struct ranking ranking, rival;
    rsbg_status status =
        ranking_create(&ranking, &rival, matrix, profile, options, all_devices(true), error);
    if (status == RSBG_OK)
        status = ranking_take_pace(&ranking, error);
    if (status == RSBG_OK) {
        rsbg_record *root = record_create();
        describe_prediction(root, &ranking, &rival);
        status = record_finish(out, root, error);
    }
    ranking_destroy(&ranking);
    ranking_destroy(&rival);
    return status;
}

rsbg_status rsbg_measure(rsbg_record **out, const rsbg_matrix *matrix, const rsbg_profile *profile,
                         const rsbg_options *options, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    options = options_or_defaults(options);
    warn_before_predicting(matrix, profile, options);
    struct ranking ranking;
    struct contest contest = {0};
    rsbg_status status =
        ranking_create(&ranking, NULL, matrix, profile, options, all_devices(false), error);
    if (status == RSBG_OK)
        status = ranking_take_pace(&ranking, error);
    if (status == RSBG_OK)
        status = contest_run(&contest, &ranking, true, error);
    if (status == RSBG_OK) {
        rsbg_record *root = record_create();
        describe_contest(root, &contest);
        status = record_finish(out, root, error);
    }
    contest_destroy(&contest);
    ranking_destroy(&ranking);
    return status;
}

static rsbg_status plan_predicted(rsbg_plan **out, struct ranking *ranking, rsbg_error *error)
{
    struct rental *rental = NULL;
    struct candidate choice;
    struct engine *engine;
    if (ranking_starts_plain(ranking))
        TRY(rental_create(&rental, ranking, error));
    rsbg_status status = plan_build_best(&engine, &choice, ranking, error);
    if (status == RSBG_OK)
        status = plan_create(out, ranking, &choice, engine, 0, error);
    if (status == RSBG_OK)
        (*out)->rental = rental;
    else
        rental_destroy(rental);
    return status;
}

static rsbg_status plan_measured(rsbg_plan **out, struct ranking *ranking, rsbg_error *error)
{
    struct contest contest;
    struct engine *engine;
    rsbg_status status = contest_run(&contest, ranking, false, error);
    if (status == RSBG_OK)
        status = contest_take_winner(&contest, &engine, error);
    if (status == RSBG_OK)
        status = plan_create(out, ranking, &contest.order[0]->candidate, engine,
                             contest.order[0]->measurement.seconds, error);
    contest_destroy(&contest);
    return status;
}

rsbg_status rsbg_plan_create(rsbg_plan **out, const rsbg_matrix *matrix,
                             const rsbg_profile *profile, const rsbg_options *options,
                             rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(matrix, error);
    options = options_or_defaults(options);
    warn_before_predicting(matrix, profile, options);
    struct lookup lookup = all_devices(false);
    lookup.frugal = options->effort == EFFORT_PREDICT;
    struct ranking ranking;
    rsbg_status status = ranking_create(&ranking, NULL, matrix, profile, options, lookup, error);
    if (status == RSBG_OK)
        status = options->effort == EFFORT_PREDICT ? plan_predicted(out, &ranking, error)
                                                   : plan_measured(out, &ranking, error);
    ranking_destroy(&ranking);
    return status;
}

rsbg_status rsbg_plan_update(rsbg_plan *plan, const rsbg_matrix *matrix, rsbg_error *error)
{
    REQUIRE(plan, error);
    REQUIRE(matrix, error);
    return plan_update(plan, matrix, error);
}

rsbg_status rsbg_plan_describe(rsbg_record **out, const rsbg_plan *plan, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(plan, error);
    rsbg_record *root = record_create();
    const rsbg_status status = plan_describe(root, plan, error);
    if (status == RSBG_OK)
        return record_finish(out, root, error);
    record_destroy(root);
    return status;
}

void rsbg_plan_free(rsbg_plan *plan)
{
    plan_destroy(plan);
}
