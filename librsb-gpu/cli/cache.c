#include "models.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_DAYS = 30 };

static const char *const problem_keys[] = {"device",         "model",     "software",
                                           "device_threads", "training",  "pattern",
                                           "type",           "operation", NULL};

/* Prints the fastest of the rows from `first` on that are of one problem; returns their end. */
static size_t print_problem(const json_t *rows, size_t first)
{
    const json_t *best = json_array_get(rows, first), *row;
    double uses = 0, last_used = 0;
    size_t end = first;
    for (; agree_on(best, row = json_array_get(rows, end), problem_keys) || end == first; end++) {
        uses = fmax(uses, json_figure(row, "uses"));
        last_used = fmax(last_used, json_figure(row, "last_used"));
    }
    bool wrong = json_is_true(json_object_get(best, "wrong"));
    printf("%-16s  %-4s  %7.0f  %-14s  %-15s  %8zu  %-16s  %8s  %4.0f  %s\n",
           json_text(best, "pattern"), json_text(best, "device"),
           json_figure(best, "device_threads"), json_text(best, "type"),
           json_text(best, "operation"), end - first, json_text(best, "variant"),
           wrong ? "wrong" : in_seconds(json_figure(best, "seconds")).text, uses,
           as_date(last_used).text);
    return end;
}

static void print_cache(const json_t *cache)
{
    const json_t *rows = json_object_get(cache, "measurements"), *row;
    size_t samples = 0, i = 0;
    printf("%s holds %zu measurements\n", json_text(cache, "path"), json_array_size(rows));
    while ((row = json_array_get(rows, i))) {
        if (json_is_true(json_object_get(row, "training"))) {
            samples++, i++;
            continue;
        }
        if (i == samples)
            printf("%-16s  %-4s  %7s  %-14s  %-15s  %8s  %-16s  %8s  %4s  %s\n", "pattern", "on",
                   "threads", "type", "operation", "variants", "fastest", "time", "uses",
                   "last used");
        i = print_problem(rows, i);
    }
    if (samples)
        printf("%zu of them are samples of an unfinished training\n", samples);
    json_array_foreach (json_object_get(cache, "crashes"), i, row)
        printf("%s on pattern %s has ended %.0f runs, and sits out %.0f more\n",
               json_text(row, "variant"), json_text(row, "pattern"), json_figure(row, "deaths"),
               json_figure(row, "runs_to_skip"));
}

static rsbg_status list(const struct call *call, const char *path, rsbg_error *error)
{
    rsbg_record *record;
    if (rsbg_cache_describe(&record, path, error))
        return error->status;
    json_t *cache = json_of_record(record);
    rsbg_record_free(record);
    if (!cache || !prints_text(call))
        return print_value(call, cache, "measurements", error);
    print_cache(cache);
    json_decref(cache);
    return RSBG_OK;
}

static rsbg_status export(const struct call *call, const char *path, rsbg_error *error)
{
    struct call as_csv = *call;
    for (int i = 0; i < call->flag_count; i++)
        if (prints_text(call) && strcmp(call->flags[i].name, "csv") == 0)
            as_csv.values[i] = "yes";
    return list(&as_csv, path, error);
}

static rsbg_status prune(const struct call *call, const char *path, rsbg_error *error)
{
    char *end = "";
    const char *given = call_flag(call, "days");
    double days = given ? strtod(given, &end) : USUAL_DAYS;
    if (*end || end == given)
        return fail(error, RSBG_ERROR_ARGUMENT, "--days takes a number, not '%s'", given);
    int64_t removed;
    if (rsbg_cache_prune(path, days, &removed, error))
        return error->status;
    return print_value(
        call, json_pack("{sosI}", "path", json_of_text(path), "removed", (json_int_t)removed), NULL,
        error);
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    const char *action = call->argument_count ? call->arguments[0] : "list";
    const char *path = call_cache_path(call);
    if (strcmp(path, "none") == 0)
        return fail(error, RSBG_ERROR_ARGUMENT, "there is no cache; name one with --cache FILE");
    if (strcmp(action, "prune") == 0)
        return prune(call, path, error);
    if (call_flag(call, "days"))
        return fail(error, RSBG_ERROR_ARGUMENT, "--days goes with 'rsbg cache prune'");
    if (strcmp(action, "list") == 0)
        return list(call, path, error);
    if (strcmp(action, "export") == 0)
        return export(call, path, error);
    return fail(error, RSBG_ERROR_ARGUMENT, "expected list, export or prune, not '%s'", action);
}

const struct command cache_command = {
    .name = "cache",
    .usage = "[list|export|prune]",
    .summary = "List, export or prune the measurement cache",
    .details = "The list has a line for each matrix and operation; the export has every "
               "measurement, as CSV or JSON.",
    .most_arguments = 1,
    .shared_flags = "cache json csv",
    .flags = (const struct flag[]){{"days", "N",
                                    .help = "Prune what was last used N days ago or earlier "
                                            "(default: 30; 0 empties the cache)"},
                                   {0}},
    .run = run,
};
