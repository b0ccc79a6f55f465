#include "digest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct line grade_in_words(const json_t *grade)
{
    struct line line;
    snprintf(line.text, sizeof line.text,
             "%s: median error %.0f%% in %.0f unseen products; first choices at %.2f of the best",
             json_text(grade, "type"), 100 * json_figure(grade, "error"),
             json_figure(grade, "products"), json_figure(grade, "share"));
    return line;
}

static void print_bandwidths(const json_t *points)
{
    const json_t *last = json_array_get(points, json_array_size(points) - 1), *point;
    double fastest = 0;
    size_t i;
    json_array_foreach (points, i, point)
        fastest = fmax(fastest, json_figure(point, "all_threads"));
    if (last)
        printf("  reads at %s from memory, and at up to %s\n",
               in_units(json_figure(last, "all_threads"), "B/s").text,
               in_units(fastest, "B/s").text);
}

static bool is_of(const json_t *table, size_t device)
{
    return (size_t)json_figure(table, "device_index") == device;
}

static void print_fits(const json_t *tables, size_t device)
{
    double models = 0, full = 0, residuals = 0;
    const json_t *table;
    size_t i;
    json_array_foreach (tables, i, table)
        if (is_of(table, device)) {
            models += json_figure(table, "count");
            full += json_figure(json_object_get(table, "fits"), "full");
            residuals += json_figure(table, "count") * json_figure(table, "mean_residual");
        }
    if (models > 0)
        printf("  %.0f models, %.0f with all three parameters; residual %.1f%% on average\n",
               models, full, 100 * residuals / models);
}

/* A line for each type and regime. */
static void print_unrollings(const json_t *tables, size_t device)
{
    const json_t *table;
    size_t i;
    json_array_foreach (tables, i, table) {
        if (!is_of(table, device) || strcmp(json_text(table, "op"), "plain") != 0 ||
            strcmp(json_text(table, "kernel"), "blocks") != 0)
            continue;
        const json_t *best = json_object_get(table, "best"),
                     *worst = json_object_get(table, "worst");
        printf("  %s in %s: best %.0fx%.0f at %.0f MFLOPS, worst %.0fx%.0f at %.0f\n",
               json_text(table, "type"), json_text(table, "regime"), json_figure(best, "r"),
               json_figure(best, "c"), json_figure(best, "mflops"), json_figure(worst, "r"),
               json_figure(worst, "c"), json_figure(worst, "mflops"));
    }
}

void print_digest(const json_t *profile, size_t device)
{
    const json_t *tables = json_object_get(profile, "tables");
    print_bandwidths(
        json_object_get(json_array_get(json_object_get(profile, "devices"), device), "bandwidths"));
    print_fits(tables, device);
    print_unrollings(tables, device);
}
