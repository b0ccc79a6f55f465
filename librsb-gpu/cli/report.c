#include "advice.h"
#include "page.h"
#include "progress.h"
#include "ranking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static rsbg_status convert(json_t **out, rsbg_record *record, rsbg_error *error)
{
    *out = json_of_record(record);
    rsbg_record_free(record);
    return *out ? RSBG_OK : fail(error, RSBG_ERROR_MEMORY, "out of memory for the report");
}

static rsbg_status predict(struct matrix_study *study, const rsbg_profile *profile,
                           const rsbg_options *options, rsbg_error *error)
{
    rsbg_record *record;
    size_t size;
    if (rsbg_predict(&record, study->matrix, profile, options, error))
        return error->status;
    FILE *advice = open_memstream(&study->advice, &size);
    if (advice)
        print_advice(advice, record);
    if (advice && fclose(advice) == 0)
        return convert(&study->prediction, record, error);
    rsbg_record_free(record);
    return fail(error, RSBG_ERROR_MEMORY, "out of memory for the advice");
}

static rsbg_status describe_plan(json_t **out, const rsbg_matrix *matrix,
                                 const rsbg_profile *profile, const rsbg_options *options,
                                 rsbg_error *error)
{
    rsbg_plan *plan;
    rsbg_record *record;
    bool failed = rsbg_plan_create(&plan, matrix, profile, options, error) ||
                  rsbg_plan_describe(&record, plan, error) || convert(out, record, error);
    rsbg_plan_free(plan);
    return failed ? error->status : RSBG_OK;
}

/* The plan is the one that prediction alone gives; the measurement is of all the time allows. */
static rsbg_status study_matrix(struct matrix_study *study, const rsbg_profile *profile,
                                const struct call *call, rsbg_error *error)
{
    rsbg_options *options = call->options;
    rsbg_record *record;
    bool failed = predict(study, profile, options, error) ||
                  describe_plan(&study->plan, study->matrix, profile, options, error) ||
                  rsbg_options_set(options, "effort", "exhaustive", error) ||
                  call_default(call, "time-limit", "30", error) ||
                  rsbg_measure(&record, study->matrix, profile, options, error) ||
                  convert(&study->measurement, record, error);
    progress_finish();
    return failed ? error->status : RSBG_OK;
}

/* A page may be passed on, so it names files without their folders. */
static void begin_page(FILE *page, const char *path)
{
    json_t *name = json_of_text(strcmp(path, "-") == 0 ? "Standard input" : basename(path));
    page_begin(page, json_string_length(name) ? json_string_value(name) : "No profile");
    json_decref(name);
}

static rsbg_status write_matrix(FILE *page, const rsbg_profile *profile, const json_t *inspected,
                                const struct call *call, rsbg_error *error)
{
    rsbg_matrix *matrix;
    if (call_matrix(&matrix, call, 0, error))
        return error->status;
    struct matrix_study study = {.matrix = matrix};
    rsbg_status status = study_matrix(&study, profile, call, error);
    if (status == RSBG_OK)
        status = report_matrix(page, &study, inspected, error);
    json_decref(study.prediction);
    json_decref(study.measurement);
    json_decref(study.plan);
    free(study.advice);
    rsbg_matrix_free(matrix);
    return status;
}

static rsbg_status write_page(FILE *page, const rsbg_profile *profile, const struct call *call,
                              rsbg_error *error)
{
    json_t *inspected;
    const struct call unfiltered = {0};
    if (inspect_profile(&inspected, profile, &unfiltered, error))
        return error->status;
    rsbg_status status = RSBG_OK;
    begin_page(page, call->argument_count ? call->arguments[0] : json_text(inspected, "path"));
    if (call->argument_count)
        status = write_matrix(page, profile, inspected, call, error);
    else if (!*json_text(inspected, "path"))
        page_element(page, "p class='notice'",
                     "The built-in model serves until 'rsbg train' has run.");
    report_profile(page, inspected);
    page_end(page);
    json_decref(inspected);
    return status;
}

static rsbg_status save(const char *path, const char *text, size_t size, rsbg_error *error)
{
    if (strcmp(path, "-") == 0) {
        fwrite(text, 1, size, stdout); /* which is checked at exit */
        return RSBG_OK;
    }
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(text, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !written)
        return fail(error, RSBG_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    return RSBG_OK;
}

/* The page is made in memory, so that a failure on the way leaves an earlier report as it is. */
static rsbg_status publish(const rsbg_profile *profile, const struct call *call, rsbg_error *error)
{
    char *text = NULL;
    size_t size;
    FILE *page = open_memstream(&text, &size);
    rsbg_status status = page ? write_page(page, profile, call, error) : RSBG_OK;
    bool complete = page && !ferror(page);
    complete &= page && fclose(page) == 0;
    if (status == RSBG_OK)
        status = complete ? save(call_flag(call, "output"), text, size, error)
                          : fail(error, RSBG_ERROR_MEMORY, "out of memory for the page");
    free(text);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    if (!call_flag(call, "output"))
        return fail(error, RSBG_ERROR_ARGUMENT, "name the page with -o FILE");
    if (!call->argument_count)
        call_uses_only(call, "output profile", "without a matrix");
    rsbg_profile *profile;
    rsbg_status status = call_profile(&profile, call, error);
    if (status == RSBG_OK)
        status = publish(profile, call, error);
    rsbg_profile_free(profile);
    return status;
}

const struct command report_command = {
    .name = "report",
    .usage = "[MATRIX] -o FILE",
    .summary = "Draw a profile and a matrix on one HTML page",
    .details = "With a matrix it times the variants, the most promising first, for 30 seconds at "
               "most unless --time-limit says otherwise.",
    .most_arguments = 1,
    .shared_flags = PLANNING_FLAGS "time-limit cache contention fresh",
    .flags = (const struct flag[]){{"output", "FILE", "The page; - is standard output", 'o'}, {0}},
    .run = run,
};
