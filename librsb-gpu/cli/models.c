#include "models.h"
#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool agree_on(const json_t *a, const json_t *b, const char *const *keys)
{
    while (*keys && json_equal(json_object_get(a, *keys), json_object_get(b, *keys)))
        keys++;
    return !*keys;
}

/* Below the narrowest sample the time per row stays, as it does in predictions. */
double model_mflops(const json_t *model, double width)
{
    const json_t *samples = json_object_get(model, "samples");
    double narrowest = INFINITY;
    for (size_t i = 0; i < json_array_size(samples); i++)
        narrowest = fmin(narrowest, json_figure(json_array_get(samples, i), "width"));
    double x = fmax(width, narrowest);
    return (json_figure(model, "alpha") +
            json_figure(model, "beta") / (x + json_figure(model, "gamma"))) *
           width / x;
}

json_t *table_model(const json_t *profile, const json_t *table, size_t index)
{
    size_t first = (size_t)json_figure(table, "first"), count = (size_t)json_figure(table, "count");
    return index < count ? json_array_get(json_object_get(profile, "models"), first + index) : NULL;
}

struct line device_title(const json_t *device)
{
    struct line line;
    int threads = (int)json_figure(device, "threads");
    int length = snprintf(line.text, sizeof line.text, "%s: %s, %s", json_text(device, "device"),
                          json_text(device, "model"), json_text(device, "software"));
    if (threads > 0)
        snprintf(line.text + length, sizeof line.text - (size_t)length, ", %d thread%s", threads,
                 threads == 1 ? "" : "s");
    return line;
}

struct line as_date(double seconds)
{
    struct line line = {"-"};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(line.text, sizeof line.text, "%Y-%m-%d %H:%M UTC", &parts);
    return line;
}

/* ---- Filters ---- */

static const struct filter {
    const char *key;
    const char *values[8]; /* none: any text */
} filters[] = {
    {"device", {"cpu", "gpu", "hip", "cuda"}},
    {"type", {"float", "double", "float-complex", "double-complex"}},
    {"op", {"plain", "transposed", "symmetric", "many", "update", "solve"}},
    {"regime", {"cache", "memory"}},
    {"kernel", {NULL}},
    {NULL, {NULL}},
};

/* A profile knows a GPU by its kind, so the number in "hip:1" does not count. */
static bool names(const char *wanted, const char *value)
{
    size_t length = strlen(value);
    return strncmp(wanted, value, length) == 0 && (!wanted[length] || wanted[length] == ':');
}

static rsbg_status check_filters(const struct call *call, rsbg_error *error)
{
    for (const struct filter *filter = filters; filter->key; filter++) {
        const char *wanted = call_flag(call, filter->key), *const *value = filter->values;
        while (wanted && *value && !names(wanted, *value))
            value++;
        if (!*value && filter->values[0])
            return fail(error, RSBG_ERROR_ARGUMENT, "there is no %s '%s'; see --help", filter->key,
                        wanted);
    }
    return RSBG_OK;
}

static bool passes(const struct call *call, const json_t *map, const char *key)
{
    const char *wanted = call_flag(call, key), *value = json_text(map, key);
    if (wanted && strcmp(key, "device") == 0 && names(wanted, "gpu"))
        return strcmp(value, "cpu") != 0;
    return !wanted || names(wanted, value);
}

static bool keep_models(json_t *profile, const struct call *call)
{
    json_t *kept = json_array(), *model;
    size_t i;
    bool complete = true;
    json_array_foreach (json_object_get(profile, "models"), i, model) {
        const struct filter *filter = filters;
        while (filter->key && passes(call, model, filter->key))
            filter++;
        double rate = model_mflops(model, json_figure(profile, "width"));
        if (!filter->key)
            complete = complete && !json_object_set_new(model, "mflops", json_of_number(rate)) &&
                       !json_array_append(kept, model);
    }
    return !json_object_set_new(profile, "models", kept) && complete;
}

static void keep_devices(json_t *profile, const struct call *call)
{
    json_t *devices = json_object_get(profile, "devices"), *model;
    for (size_t removed = json_array_size(devices), i; removed-- > 0;) {
        if (passes(call, json_array_get(devices, removed), "device"))
            continue;
        json_array_remove(devices, removed);
        json_array_foreach (json_object_get(profile, "models"), i, model) {
            json_t *index = json_object_get(model, "device_index");
            if ((size_t)json_integer_value(index) > removed)
                json_integer_set(index, json_integer_value(index) - 1);
        }
    }
}

/* ---- Tables ---- */

static json_t *shape_of(const json_t *model)
{
    return json_pack("{sOsOsO}", "r", json_object_get(model, "r"), "c", json_object_get(model, "c"),
                     "mflops", json_object_get(model, "mflops"));
}

static json_t *count_fits(const json_t *models, size_t first, size_t end)
{
    json_t *fits = json_pack("{sisisi}", "full", 0, "linear", 0, "constant", 0);
    for (size_t i = first; i < end; i++) {
        json_t *count = json_object_get(fits, json_text(json_array_get(models, i), "fit"));
        json_integer_set(count, json_integer_value(count) + 1);
    }
    return fits;
}

static const char *const table_keys[] = {"device", "device_index", "type", "op",
                                         "regime", "kernel",       NULL};

static json_t *table_of(const json_t *models, size_t first, size_t end)
{
    const json_t *best = json_array_get(models, first), *worst = best;
    double residuals = 0, worst_residual = 0;
    for (size_t i = first; i < end; i++) {
        const json_t *model = json_array_get(models, i);
        best = json_figure(model, "mflops") > json_figure(best, "mflops") ? model : best;
        worst = json_figure(model, "mflops") < json_figure(worst, "mflops") ? model : worst;
        residuals += json_figure(model, "residual");
        worst_residual = fmax(worst_residual, json_figure(model, "residual"));
    }
    json_t *table = json_object();
    for (const char *const *key = table_keys; *key; key++)
        json_object_set(table, *key, json_object_get(best, *key));
    json_t *summary = json_pack("{sIsIsososososo}", "first", (json_int_t)first, "count",
                                (json_int_t)(end - first), "best", shape_of(best), "worst",
                                shape_of(worst), "fits", count_fits(models, first, end),
                                "mean_residual", json_of_number(residuals / (double)(end - first)),
                                "worst_residual", json_of_number(worst_residual));
    if (json_object_update_new(table, summary) == 0)
        return table;
    json_decref(table);
    return NULL;
}

static bool add_tables(json_t *profile)
{
    json_t *models = json_object_get(profile, "models"), *tables = json_array();
    bool complete = true;
    for (size_t first = 0, end = 1; first < json_array_size(models); first = end++) {
        while (agree_on(json_array_get(models, first), json_array_get(models, end), table_keys))
            end++;
        complete = complete && !json_array_append_new(tables, table_of(models, first, end));
    }
    return !json_object_set_new(profile, "tables", tables) && complete;
}

rsbg_status inspect_profile(json_t **out, const rsbg_profile *profile, const struct call *call,
                            rsbg_error *error)
{
    char *end = "";
    const char *given = call_flag(call, "width");
    double width = given ? strtod(given, &end) : USUAL_WIDTH;
    *out = NULL;
    if (*end || !(width > 0 && isfinite(width)))
        return fail(error, RSBG_ERROR_ARGUMENT, "--width takes a number above 0, not '%s'", given);

    rsbg_record *record;
    if (check_filters(call, error) || rsbg_profile_describe(&record, profile, error))
        return error->status;
    if (rsbg_record_text(record, "warning"))
        progress_warning(rsbg_record_text(record, "warning"));
    json_t *json = json_of_record(record);
    rsbg_record_free(record);
    bool complete =
        !json_object_set_new(json, "width", json_real(width)) && keep_models(json, call);
    keep_devices(json, call);
    if (!complete || !add_tables(json)) {
        json_decref(json);
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for the profile's models");
    }
    *out = json;
    return RSBG_OK;
}

rsbg_status inspect_file(json_t **out, const char *path, const struct call *call, rsbg_error *error)
{
    rsbg_profile *profile;
    *out = NULL;
    rsbg_status status = rsbg_profile_load(&profile, path, error);
    if (status == RSBG_OK)
        status = inspect_profile(out, profile, call, error);
    rsbg_profile_free(profile);
    return status;
}

rsbg_status save_and_tell(rsbg_profile *profile, const char *path, const struct call *call,
                          rsbg_error *error)
{
    json_t *saved;
    if (rsbg_profile_save(profile, path, error) || inspect_profile(&saved, profile, call, error))
        return error->status;
    const json_t *models = json_object_get(saved, "models");
    json_t *summary = json_pack("{sOsOsIsIso}", "path", json_object_get(saved, "path"), "revision",
                                json_object_get(saved, "revision"), "devices",
                                (json_int_t)json_array_size(json_object_get(saved, "devices")),
                                "models", (json_int_t)json_array_size(models), "fits",
                                count_fits(models, 0, json_array_size(models)));
    json_decref(saved);
    return print_value(call, summary, NULL, error);
}
