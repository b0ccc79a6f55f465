#include "digest.h"

#include <err.h>
#include <stdio.h>

static void print_model(const json_t *model, bool with_samples)
{
    printf("      %2.0fx%-2.0f %9.0f %11.6g %12.6g %9.4g %8.1f%%  %s%s\n", json_figure(model, "r"),
           json_figure(model, "c"), json_figure(model, "mflops"), json_figure(model, "alpha"),
           json_figure(model, "beta"), json_figure(model, "gamma"),
           100 * json_figure(model, "residual"), json_text(model, "fit"),
           json_object_get(model, "partial") ? ", partial" : "");
    const json_t *samples = with_samples ? json_object_get(model, "samples") : NULL;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        printf("            %9.0f at %.4g entries per row, spread %.1f%%\n",
               json_figure(sample, "mflops"), json_figure(sample, "width"),
               100 * json_figure(sample, "spread"));
    }
}

static void print_shape(const char *label, const json_t *shape)
{
    printf("%s %.0fx%.0f at %.0f MFLOPS", label, json_figure(shape, "r"), json_figure(shape, "c"),
           json_figure(shape, "mflops"));
}

static void print_table(const struct call *call, const json_t *profile, const json_t *table)
{
    const json_t *fits = json_object_get(table, "fits"), *model;
    printf("    %s:", json_text(table, "kernel"));
    print_shape(json_figure(table, "count") > 1 ? " best" : "", json_object_get(table, "best"));
    if (json_figure(table, "count") > 1)
        print_shape(", worst", json_object_get(table, "worst"));
    printf("\n      fits: %.0f full, %.0f linear, %.0f constant; residual %.1f%% on average, "
           "%.1f%% at worst\n",
           json_figure(fits, "full"), json_figure(fits, "linear"), json_figure(fits, "constant"),
           100 * json_figure(table, "mean_residual"), 100 * json_figure(table, "worst_residual"));
    if (call_flag(call, "summary"))
        return;
    puts("      shape    MFLOPS       alpha         beta     gamma  residual  fit");
    for (size_t i = 0; (model = table_model(profile, table, i)); i++)
        print_model(model, call_flag(call, "samples"));
}

static void print_identity(const json_t *device)
{
    size_t i;
    json_t *item;
    printf("\n%s\n  kernel version %.0f, fingerprint %s, measured %s\n", device_title(device).text,
           json_figure(device, "kernel_version"), json_text(device, "fingerprint"),
           as_date(json_figure(device, "measured_at")).text);
    if (*json_text(device, "mismatch"))
        printf("  for what-if predictions only: %s\n", json_text(device, "mismatch"));
    json_array_foreach (json_object_get(device, "grades"), i, item)
        printf("  %s\n", grade_in_words(item).text);
}

static void print_machine(const json_t *device)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(device, "bandwidths"), i, item)
        printf("%s    %9s %12s %12s\n", i ? "" : "  bandwidth     one thread  all threads\n",
               in_units(json_figure(item, "bytes"), "B").text,
               in_units(json_figure(item, "one_thread"), "B/s").text,
               in_units(json_figure(item, "all_threads"), "B/s").text);
    json_array_foreach (json_object_get(device, "constants"), i, item)
        printf("%s    %-36s %.4g\n", i ? "" : "  constants\n", json_text(item, "name"),
               json_figure(item, "value"));
}

static void print_tables(const struct call *call, const json_t *profile, size_t device)
{
    size_t i;
    const json_t *table, *previous = NULL;
    json_array_foreach (json_object_get(profile, "tables"), i, table) {
        if ((size_t)json_figure(table, "device_index") != device)
            continue;
        if (!agree_on(table, previous, (const char *const[]){"type", "op", "regime", NULL}))
            printf("  %s, %s, in %s\n", json_text(table, "type"), json_text(table, "op"),
                   json_text(table, "regime"));
        print_table(call, profile, table);
        previous = table;
    }
}

static void print_profile(const struct call *call, const json_t *profile)
{
    printf("profile %s\n  format version %.0f, revision %.0f, %zu models\n"
           "  raw MFLOPS = alpha + beta / (x + gamma), given at x = %g stored entries per row\n",
           json_text(profile, "path"), json_figure(profile, "format_version"),
           json_figure(profile, "revision"), json_array_size(json_object_get(profile, "models")),
           json_figure(profile, "width"));
    size_t i;
    const json_t *device;
    json_array_foreach (json_object_get(profile, "devices"), i, device) {
        print_identity(device);
        if (call_flag(call, "summary"))
            print_digest(profile, i);
        else
            print_machine(device);
        if (!call_flag(call, "summary") || call_flag(call, "op") || call_flag(call, "kernel"))
            print_tables(call, profile, i);
    }
}

static const char *const sample_keys[] = {
    "device", "device_index", "type", "op", "regime", "kernel", "r", "c", NULL};

/* A row for each sample, led by what its model is of. */
static json_t *list_samples(const json_t *profile)
{
    json_t *rows = json_array(), *model, *sample;
    size_t i, j;
    int failed = 0;
    json_array_foreach (json_object_get(profile, "models"), i, model)
        json_array_foreach (json_object_get(model, "samples"), j, sample) {
            json_t *row = json_object();
            for (const char *const *key = sample_keys; *key; key++)
                failed |= json_object_set(row, *key, json_object_get(model, *key));
            failed |= json_object_update(row, sample);
            failed |= json_array_append_new(rows, row);
        }
    return json_pack("{so}", failed ? NULL : "samples", rows);
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    json_t *profile;
    const char *path = call_profile_path(call, call->argument_count ? call->arguments[0] : NULL);
    if (inspect_file(&profile, path, call, error))
        return error->status;
    const char *built_in = "no profile: the built-in model serves until 'rsbg train'";
    bool exists = *json_text(profile, "path");
    if (!exists && !prints_text(call))
        warnx("%s", built_in);
    if (exists && !json_array_size(json_object_get(profile, "models")))
        warnx("%s has no such models", json_text(profile, "path"));

    rsbg_status status = RSBG_OK;
    if (call_flag(call, "csv") && call_flag(call, "samples"))
        status = print_value(call, list_samples(profile), "samples", error);
    else if (!prints_text(call))
        status = print_value(call, json_incref(profile), "models", error);
    else if (exists)
        print_profile(call, profile);
    else
        puts(built_in);
    json_decref(profile);
    return status;
}

const struct command dump_command = {
    .name = "dump",
    .usage = "[FILE]",
    .summary = "Print a profile",
    .details = "For each kernel it names the best and the worst unrolling, and says how well the "
               "curves fit their samples. CSV has a row for each model.",
    .most_arguments = 1,
    .shared_flags = "profile json csv",
    .flags =
        (const struct flag[]){
            MODEL_FLAGS,
            {"summary", .help = "A few lines a device; with --op or --kernel, also those kernels"},
            {"samples", .help = "List the raw samples, as text or CSV"},
            {0}},
    .run = run,
};
