#include "models.h"

#include <math.h>
#include <stdio.h>

static const char *const model_keys[] = {"device", "type", "op", "regime",
                                         "kernel", "r",    "c",  NULL};
static const char *const identity_keys[] = {"device",  "model",          "fingerprint", "software",
                                            "threads", "kernel_version", NULL};

enum { SIDES = 2, IDENTITY_KEYS = 6 };

static const char *const sides[SIDES] = {"first", "second"};

struct comparison {
    json_t *profiles[SIDES];
    json_t *devices, *models, *constants; /* lists of the result */
    int failed;
};

static json_t *device_at(const struct comparison *comparison, int side, size_t index)
{
    return json_array_get(json_object_get(comparison->profiles[side], "devices"), index);
}

static json_t *part_of(struct comparison *comparison, const json_t *map, const char *const *keys)
{
    json_t *part = map ? json_object() : json_null();
    for (; map && *keys; keys++)
        comparison->failed |= json_object_set(part, *keys, json_object_get(map, *keys));
    return part;
}

/* Adds both values, and the second over the first, to `row`, and that to `list`. */
static void add_row(struct comparison *comparison, json_t *list, json_t *row, double first,
                    double second)
{
    json_int_t pair = (json_int_t)json_array_size(comparison->devices) - 1;
    double ratio = first == second ? 1 : second / first;
    comparison->failed |= json_object_update_new(
        row, json_pack("{sIsososo}", "pair", pair, sides[0], json_of_number(first), sides[1],
                       json_of_number(second), "ratio", json_of_number(ratio)));
    comparison->failed |= json_array_append_new(list, row);
}

/* ---- Pairing ---- */

/* A map from what each model of a device is of to the model. */
static json_t *index_models(struct comparison *comparison, int side, size_t device)
{
    json_t *index = json_object(), *model;
    size_t i;
    json_array_foreach (json_object_get(comparison->profiles[side], "models"), i, model) {
        struct line key;
        snprintf(key.text, sizeof key.text, "%s %s %s %s %.0f %.0f", json_text(model, "type"),
                 json_text(model, "op"), json_text(model, "regime"), json_text(model, "kernel"),
                 json_figure(model, "r"), json_figure(model, "c"));
        if ((size_t)json_figure(model, "device_index") == device)
            comparison->failed |= json_object_set(index, key.text, model);
    }
    return index;
}

static void compare_models(struct comparison *comparison, const size_t devices[SIDES])
{
    json_t *first = index_models(comparison, 0, devices[0]);
    json_t *second = index_models(comparison, 1, devices[1]), *all = json_copy(first), *model;
    comparison->failed |= json_object_update_missing(all, second);
    const char *key;
    json_object_foreach (all, key, model)
        add_row(comparison, comparison->models, part_of(comparison, model, model_keys),
                json_figure(json_object_get(first, key), "mflops"),
                json_figure(json_object_get(second, key), "mflops"));
    json_decref(first);
    json_decref(second);
    json_decref(all);
}

/* A device's constants by name, and with them the bandwidth at its largest working set. */
static json_t *index_constants(struct comparison *comparison, const json_t *device)
{
    json_t *index = json_object(), *points = json_object_get(device, "bandwidths"), *constant;
    json_t *last = json_array_get(points, json_array_size(points) - 1);
    if (last)
        comparison->failed |=
            json_object_set(index, "memory_bandwidth", json_object_get(last, "all_threads"));
    size_t i;
    json_array_foreach (json_object_get(device, "constants"), i, constant)
        comparison->failed |=
            json_object_set(index, json_text(constant, "name"), json_object_get(constant, "value"));
    return index;
}

static void compare_constants(struct comparison *comparison, const json_t *a, const json_t *b)
{
    json_t *first = index_constants(comparison, a), *second = index_constants(comparison, b);
    json_t *all = json_copy(first), *value;
    comparison->failed |= json_object_update_missing(all, second);
    const char *name;
    json_object_foreach (all, name, value)
        add_row(comparison, comparison->constants, json_pack("{ss}", "name", name),
                json_figure(first, name), json_figure(second, name));
    json_decref(first);
    json_decref(second);
    json_decref(all);
}

/* A number past the last device stands for none. */
static void compare_pair(struct comparison *comparison, size_t first, size_t second)
{
    const json_t *a = device_at(comparison, 0, first), *b = device_at(comparison, 1, second);
    comparison->failed |= json_array_append_new(
        comparison->devices, json_pack("{soso}", sides[0], part_of(comparison, a, identity_keys),
                                       sides[1], part_of(comparison, b, identity_keys)));
    compare_constants(comparison, a, b);
    compare_models(comparison, (const size_t[]){first, second});
}

/* The device on `side` that is of the same kind as `wanted`, and otherwise most like it. */
static size_t counterpart(const struct comparison *comparison, int side, const json_t *wanted)
{
    size_t best = SIZE_MAX;
    int most = (1 << (IDENTITY_KEYS - 1)) - 1; /* all but the kind */
    const json_t *device;
    for (size_t i = 0; (device = device_at(comparison, side, i)); i++) {
        int likeness = 0;
        for (const char *const *key = identity_keys; *key; key++)
            likeness = 2 * likeness + agree_on(device, wanted, (const char *const[]){*key, NULL});
        if (likeness > most) {
            most = likeness;
            best = i;
        }
    }
    return best;
}

/* Each device meets its counterpart; a pair that chose each other meets once. */
static void compare_devices(struct comparison *comparison)
{
    const json_t *device;
    for (size_t i = 0; (device = device_at(comparison, 0, i)); i++)
        compare_pair(comparison, i, counterpart(comparison, 1, device));
    for (size_t j = 0; (device = device_at(comparison, 1, j)); j++) {
        size_t i = counterpart(comparison, 0, device);
        if (i == SIZE_MAX || counterpart(comparison, 1, device_at(comparison, 0, i)) != j)
            compare_pair(comparison, i, j);
    }
}

/* ---- Text ---- */

static void print_extreme(const char *label, const json_t *row)
{
    printf(", %s %.2f (%.0fx%.0f)", label, json_figure(row, "ratio"), json_figure(row, "r"),
           json_figure(row, "c"));
}

/* Sums up the models from `first` on that differ in shape alone, and returns where they end. */
static size_t print_run(const json_t *models, size_t first)
{
    static const char *const keys[] = {"pair", "type", "op", "regime", "kernel", NULL};
    const json_t *head = json_array_get(models, first), *lowest = NULL, *highest = NULL, *row;
    int shared = 0, only[SIDES] = {0};
    double logarithms = 0;
    size_t end = first;
    for (; agree_on(head, row = json_array_get(models, end), keys); end++) {
        double ratio = json_figure(row, "ratio");
        if (isnan(ratio)) {
            only[isnan(json_figure(row, sides[0])) != 0]++;
            continue;
        }
        lowest = ratio >= json_figure(lowest, "ratio") ? lowest : row;
        highest = ratio <= json_figure(highest, "ratio") ? highest : row;
        logarithms += log(ratio);
        shared++;
    }
    printf("  %s, %s, in %s, %s: %d in both", json_text(head, "type"), json_text(head, "op"),
           json_text(head, "regime"), json_text(head, "kernel"), shared);
    if (shared)
        printf(", ratio %.2f", exp(logarithms / shared));
    if (lowest != highest) {
        print_extreme("from", lowest);
        print_extreme("to", highest);
    }
    for (int side = 0; side < SIDES; side++)
        if (only[side])
            printf(", %d only in the %s", only[side], sides[side]);
    putchar('\n');
    return end;
}

static void print_pair(const json_t *pair)
{
    putchar('\n');
    for (int side = 0; side < SIDES; side++) {
        const json_t *device = json_object_get(pair, sides[side]);
        if (json_is_object(device))
            printf("%-6s  %s, kernel version %.0f\n", sides[side], device_title(device).text,
                   json_figure(device, "kernel_version"));
        else
            printf("%-6s  has no such device\n", sides[side]);
    }
}

/* Over all the models that both have. */
static void print_verdict(const json_t *models)
{
    const double notable = 1.15, slight = 1.03;
    double logarithms = 0, shared = 0, faster = 0, slower = 0;
    const json_t *row;
    size_t i;
    json_array_foreach (models, i, row) {
        const double ratio = json_figure(row, "ratio");
        logarithms += isnan(ratio) ? 0 : log(ratio);
        shared += !isnan(ratio);
        faster += ratio > notable;
        slower += ratio < 1 / notable;
    }
    if (shared == 0) {
        puts("The profiles have no model in common.");
        return;
    }
    const double mean = exp(logarithms / shared);
    printf("The second is %s the first: %.2f times its speed, over the %.0f models in both.\n"
           "Of those, %.0f are more than %.0f%% faster, and %.0f as much slower.\n",
           mean > slight       ? "faster than"
           : mean < 1 / slight ? "slower than"
                               : "as fast as",
           mean, shared, faster, 100 * (notable - 1), slower);
}

static void print_comparison(const struct comparison *comparison)
{
    print_verdict(comparison->models);
    printf("\nRatios are the second over the first, of rates at %g stored entries per row.\n",
           json_figure(comparison->profiles[0], "width"));
    size_t pair, i, next = 0;
    const json_t *item;
    json_array_foreach (comparison->devices, pair, item) {
        print_pair(item);
        while (json_figure(json_array_get(comparison->models, next), "pair") == (double)pair)
            next = print_run(comparison->models, next);
        json_array_foreach (comparison->constants, i, item)
            if ((size_t)json_figure(item, "pair") == pair && !isnan(json_figure(item, "ratio")))
                printf("  %s: %.4g and %.4g, ratio %.2f\n", json_text(item, "name"),
                       json_figure(item, sides[0]), json_figure(item, sides[1]),
                       json_figure(item, "ratio"));
    }
}

static bool is_alike(const struct comparison *comparison)
{
    return agree_on(comparison->profiles[0], comparison->profiles[1],
                    (const char *const[]){"devices", "models", NULL});
}

static rsbg_status compare(struct comparison *comparison, const struct call *call,
                           rsbg_error *error)
{
    compare_devices(comparison);
    json_t *result = json_pack(
        "{sOsOsbsOsOsOsO}", sides[0], json_object_get(comparison->profiles[0], "path"), sides[1],
        json_object_get(comparison->profiles[1], "path"), "identical", is_alike(comparison),
        "width", json_object_get(comparison->profiles[0], "width"), "pairs", comparison->devices,
        "constants", comparison->constants, "models", comparison->models);
    if (comparison->failed) {
        json_decref(result);
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for the comparison");
    }
    if (!prints_text(call))
        return print_value(call, result, "models", error);
    json_decref(result);
    if (is_alike(comparison))
        puts("The profiles hold identical models.");
    else
        print_comparison(comparison);
    return RSBG_OK;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    struct comparison comparison = {
        .devices = json_array(), .models = json_array(), .constants = json_array()};
    rsbg_status status = RSBG_OK;
    for (int side = 0; side < SIDES && status == RSBG_OK; side++)
        status = inspect_file(&comparison.profiles[side], call->arguments[side], call, error);
    if (status == RSBG_OK)
        status = compare(&comparison, call, error);
    json_decref(comparison.profiles[0]);
    json_decref(comparison.profiles[1]);
    json_decref(comparison.devices);
    json_decref(comparison.models);
    json_decref(comparison.constants);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .usage = "FIRST SECOND",
    .summary = "Compare two profiles",
    .details = "Each device is set beside the one most like it in the other profile. The text sums "
               "up each kernel; JSON and CSV give every model's two rates, in MFLOPS.",
    .least_arguments = 2,
    .most_arguments = 2,
    .shared_flags = "json csv",
    .flags = (const struct flag[]){MODEL_FLAGS, {0}},
    .run = run,
};
