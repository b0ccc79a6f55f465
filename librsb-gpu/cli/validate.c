#include "accuracy.h"
#include "progress.h"
#include "ranking.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct validation {
    const struct call *call;
    rsbg_profile *profile;
    json_t *matrices, *model, *device;
    struct tally tally;
};

static const struct column columns[] = {
    {"share", "share", AS_RATIO},           {"CSR", "csr_share", AS_RATIO},
    {"classic", "classic_share", AS_RATIO}, {"error", "time_error", AS_PERCENT},
    {"within", "coverage", AS_PERCENT},     {"fill", "fill_error", AS_PERCENT},
    {"cost", "prediction_cost", AS_RATIO},  {0},
};

/* With no `figures`, the titles. */
static void print_row(const json_t *figures)
{
    const char *name = figures ? json_string_value(json_object_get(figures, "matrix")) : "matrix";
    printf("%-22s", basename(name));
    for (const struct column *column = columns; column->title; column++)
        printf(" %7s", figures ? styled(json_figure(figures, column->key), column->style).text
                               : column->title);
    const char *choice = json_string_value(json_object_get(figures, "predicted"));
    const char *best = json_string_value(json_object_get(figures, "best"));
    if (figures && strcmp(choice, best) == 0)
        printf("  %s\n", choice);
    else
        printf("  %s (%s)\n", figures ? choice : "first choice", figures ? best : "best");
    fflush(stdout);
}

static void print_share(const json_t *summary, const char *label, const char *key,
                        const char *least)
{
    printf("  %-22s %5s, and at least %s\n", label,
           styled(json_figure(summary, key), AS_RATIO).text,
           styled(json_figure(summary, least), AS_RATIO).text);
}

static void print_summary(const json_t *summary)
{
    puts("\nShare of the best measured speed that the options allow, as a geometric mean:");
    print_share(summary, "the first choice", "share", "least_share");
    print_share(summary, "always CSR", "csr_share", "least_csr_share");
    print_share(summary, "dense rate over fill", "classic_share", "least_classic_share");
    printf("Median time error: %s over %.0f variants, %s over the first choices.\n",
           styled(json_figure(summary, "time_error"), AS_PERCENT).text,
           json_figure(summary, "timed"),
           styled(json_figure(summary, "choice_error"), AS_PERCENT).text);
    printf("Intervals that claim %s held for %s.\n",
           styled(json_figure(summary, "claimed_coverage"), AS_PERCENT).text,
           styled(json_figure(summary, "coverage"), AS_PERCENT).text);
    if (!isnan(json_figure(summary, "fill_error")))
        printf("Worst fill error among the shapes that contend: %s%%.\n",
               styled(100 * json_figure(summary, "fill_error"), AS_RATIO).text);
    printf("A prediction costs %s CSR products, and at most %s.\n",
           styled(json_figure(summary, "prediction_cost"), AS_RATIO).text,
           styled(json_figure(summary, "most_prediction_cost"), AS_RATIO).text);
}

/* A process pays once for its threads and for a GPU's runtime, which is no matrix's cost. */
static void warm_up(const struct validation *validation)
{
    rsbg_matrix *matrix;
    rsbg_record *ranking;
    const rsbg_options *options = validation->call->options;
    if (rsbg_matrix_generate(&matrix, "band:rows=20000", options, NULL))
        return;
    rsbg_predict(&ranking, matrix, validation->profile, options, NULL);
    rsbg_record_free(ranking);
    rsbg_matrix_free(matrix);
}

/* The whole call, as a program makes it. Only the first counts: the matrix keeps its features. */
static rsbg_status time_prediction(double *seconds, const struct validation *validation,
                                   const rsbg_matrix *matrix, rsbg_error *error)
{
    rsbg_record *ranking;
    const double start = progress_clock();
    if (rsbg_predict(&ranking, matrix, validation->profile, validation->call->options, error))
        return error->status;
    *seconds = progress_clock() - start;
    rsbg_record_free(ranking);
    return RSBG_OK;
}

static rsbg_status add_matrix(struct validation *validation, const char *name,
                              const rsbg_record *measured, double prediction_seconds,
                              rsbg_error *error)
{
    const struct call *call = validation->call;
    if (!validation->model) {
        validation->model = json_of_record(rsbg_record_get(measured, "model"));
        validation->device = json_of_record(rsbg_record_get(measured, "device"));
        print_site(call, measured);
        if (prints_text(call)) {
            putchar('\n');
            print_row(NULL);
        }
    }
    json_t *figures = json_pack("{s:o}", "matrix", json_of_text(name));
    if (json_object_update_new(figures,
                               accuracy_of(measured, prediction_seconds, &validation->tally)) ||
        json_array_append(validation->matrices, figures)) {
        json_decref(figures);
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for the figures");
    }
    if (prints_text(call))
        print_row(figures);
    json_decref(figures);
    return RSBG_OK;
}

static rsbg_status validate_matrix(struct validation *validation, int argument, rsbg_error *error)
{
    const struct call *call = validation->call;
    rsbg_matrix *matrix;
    rsbg_record *measured = NULL;
    double prediction_seconds = 0;
    rsbg_status status = call_matrix(&matrix, call, argument, error);
    if (status == RSBG_OK)
        status = time_prediction(&prediction_seconds, validation, matrix, error);
    if (status == RSBG_OK)
        status = rsbg_measure(&measured, matrix, validation->profile, call->options, error);
    progress_finish();
    if (status == RSBG_OK)
        status =
            add_matrix(validation, call->arguments[argument], measured, prediction_seconds, error);
    rsbg_record_free(measured);
    rsbg_matrix_free(matrix);
    return status;
}

static rsbg_status print_results(struct validation *validation, rsbg_error *error)
{
    json_t *summary = accuracy_summary(validation->matrices, &validation->tally);
    if (summary && prints_text(validation->call)) {
        print_summary(summary);
        json_decref(summary);
        return RSBG_OK;
    }
    json_t *all =
        json_pack("{s:O, s:O, s:O, s:o}", "device", validation->device, "model", validation->model,
                  "matrices", validation->matrices, "summary", summary);
    return print_value(validation->call, all, "matrices", error);
}

/* A matrix that fails does not cost the figures of the others; nor does Ctrl-C. */
static rsbg_status validate_all(struct validation *validation, rsbg_error *error)
{
    int count = validation->call->argument_count;
    rsbg_status status = RSBG_OK, failure = RSBG_OK;
    warm_up(validation);
    for (int i = 0; i < count && status != RSBG_ERROR_CANCELLED; i++) {
        status = validate_matrix(validation, i, error);
        if (status != RSBG_OK && count == 1)
            return status;
        if (status != RSBG_OK) {
            const char *name = validation->call->arguments[i];
            bool named = strncmp(error->message, name, strlen(name)) == 0;
            warnx("%s%s%s", named ? "" : name, named ? "" : ": ", error->message);
            failure = status;
        }
    }
    int done = (int)json_array_size(validation->matrices);
    if (done && print_results(validation, error))
        return error->status;
    return failure ? fail(error, failure, "only %d of %d matrices were validated", done, count)
                   : RSBG_OK;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    struct validation validation = {.call = call};
    if (call_default(call, "effort", "exhaustive", error) ||
        call_default(call, "fresh", "yes", error) || call_profile(&validation.profile, call, error))
        return error->status;
    validation.matrices = json_array();
    rsbg_status status = validate_all(&validation, error);
    json_decref(validation.matrices);
    json_decref(validation.model);
    json_decref(validation.device);
    free(validation.tally.errors);
    rsbg_profile_free(validation.profile);
    return status;
}

const struct command validate_command = {
    .name = "validate",
    .usage = "MATRIX...",
    .summary = "Compare predictions with measurements",
    .details = "share: of the best measured speed, that the first choice reaches; CSR, classic: "
               "the same for CSR, and for the blocks with the best dense rate over fill; error: of "
               "the predicted times, the median; within: times inside their interval; fill: the "
               "estimate's worst error among the shapes that contend; cost: of a prediction, in "
               "CSR products. On large matrices --cutoff 3 saves most of the time.",
    .least_arguments = 1,
    .most_arguments = INT32_MAX,
    .shared_flags = "profile device threads isa type op vectors residence transfers family "
                    "triangle padding repeatable json csv keep cutoff time-limit cache contention",
    .run = run,
};
