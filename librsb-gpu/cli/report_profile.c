/* The report's part on the profile: each device's bandwidth, heat maps and fitted curves. */
#include "digest.h"
#include "page.h"

#include <math.h>
#include <string.h>

enum { CURVE_STEPS = 32, FEWEST_FOR_A_MAP = 8 };

static void draw_bandwidth(FILE *page, const json_t *device)
{
    static const char *const keys[] = {"all_threads", "one_thread"};
    const json_t *points = json_object_get(device, "bandwidths"), *point;
    struct chart chart = {page, .x = {"working set", "B", .logarithmic = true},
                          .y = {.label = "GB/s"}};
    int threads = (int)json_figure(device, "threads");
    size_t i;
    if (!json_array_size(points))
        return;
    json_array_foreach (points, i, point)
        chart_cover(&chart, json_figure(point, "bytes"),
                    1e-9 * fmax(json_figure(point, keys[0]), json_figure(point, keys[1])));
    figure_begin(page, "Bandwidth");
    chart_begin(&chart);
    for (int series = 0; series <= (threads > 1); series++) {
        json_array_foreach (points, i, point)
            chart_line_to(&chart, json_figure(point, "bytes"),
                          1e-9 * json_figure(point, keys[series]));
        chart_line_end(&chart, series, "solid");
        json_array_foreach (points, i, point)
            chart_dot(&chart, json_figure(point, "bytes"), 1e-9 * json_figure(point, keys[series]),
                      series, "%s over %s", in_units(json_figure(point, keys[series]), "B/s").text,
                      in_units(json_figure(point, "bytes"), "B").text);
    }
    chart_end(&chart);
    if (threads > 1) {
        figure_legend(page, 0, "%d threads", threads);
        figure_legend(page, 1, "one thread");
    }
    figure_end(page, "The rate of reading alone. Each step down is the end of a cache.");
}

static void list_constants(FILE *page, const json_t *device)
{
    const json_t *constants = json_object_get(device, "constants"), *constant;
    size_t i;
    if (!json_array_size(constants))
        return;
    figure_begin(page, "Constants");
    fputs("<div class='scroll'><table>\n", page);
    json_array_foreach (constants, i, constant) {
        fputs("<tr>", page);
        page_element(page, "td", "%s", json_text(constant, "name"));
        page_element(page, "td", "%.3g", json_figure(constant, "value"));
        fputs("</tr>", page);
    }
    fputs("</table></div>\n", page);
    figure_end(page, "What the model knows besides its curves.");
}

/* ---- Curves ---- */

struct selection {
    const json_t *models[COLOURS];
    int count;
};

static struct line name_of(const json_t *model)
{
    struct line name;
    snprintf(name.text, sizeof name.text, "%s %.0f×%.0f", json_text(model, "kernel"),
             json_figure(model, "r"), json_figure(model, "c"));
    return name;
}

static void draw_curve(struct chart *chart, const json_t *model, int colour)
{
    const struct axis *x = &chart->x;
    for (int step = 0; step <= CURVE_STEPS; step++) {
        double width = x->low * pow(x->high / x->low, (double)step / CURVE_STEPS);
        chart_line_to(chart, width, 1e-3 * model_mflops(model, width));
    }
    chart_line_end(chart, colour, "solid");
    size_t i;
    const json_t *sample;
    json_array_foreach (json_object_get(model, "samples"), i, sample)
        chart_dot(chart, json_figure(sample, "width"), 1e-3 * json_figure(sample, "mflops"), colour,
                  "%s: %.0f MFLOPS at %.3g; the %s fit is %.5g %+.5g / (x + %.3g)",
                  name_of(model).text, json_figure(sample, "mflops"), json_figure(sample, "width"),
                  json_text(model, "fit"), json_figure(model, "alpha"), json_figure(model, "beta"),
                  json_figure(model, "gamma"));
}

static void draw_curves(FILE *page, const struct selection *selection, const char *subject)
{
    struct chart chart = {page, .x = {"stored entries per row", .logarithmic = true},
                          .y = {.label = "raw GFLOP/s"}};
    double residuals = 0;
    int samples = 0;
    for (int m = 0; m < selection->count; m++) {
        size_t i;
        const json_t *sample;
        json_array_foreach (json_object_get(selection->models[m], "samples"), i, sample)
            chart_cover(&chart, json_figure(sample, "width"), 1e-3 * json_figure(sample, "mflops"));
        residuals += json_figure(selection->models[m], "residual");
        samples += (int)json_array_size(json_object_get(selection->models[m], "samples"));
    }
    figure_begin(page, "Fits of %s, in %s", subject, json_text(selection->models[0], "regime"));
    chart_begin(&chart);
    for (int m = 0; m < selection->count; m++)
        draw_curve(&chart, selection->models[m], m);
    chart_end(&chart);
    for (int m = 0; m < selection->count; m++)
        figure_legend(page, m, "%s", name_of(selection->models[m]).text);
    if (samples > selection->count)
        figure_end(page, "Curves over their samples, which they miss by %.1f%% on average.",
                   100 * residuals / selection->count);
    else
        figure_end(page, "One sample each, which gives a curve its height but not its shape.");
}

/* ---- Tables ---- */

static bool has_shape(const json_t *model, const json_t *shape)
{
    return agree_on(model, shape, (const char *const[]){"r", "c", NULL});
}

/* Of the curves it shows the best, the worst, and the usual square blocks. */
static void draw_unrollings(FILE *page, const json_t *profile, const json_t *table)
{
    struct heat_map map = {0};
    struct selection selection = {0};
    const json_t *model;
    for (size_t i = 0; (model = table_model(profile, table, i)); i++) {
        heat_map_set(&map, model, 1e-3 * json_figure(model, "mflops"));
        double r = json_figure(model, "r");
        if ((r == json_figure(model, "c") && r >= 1 && r <= 4) ||
            has_shape(model, json_object_get(table, "best")) ||
            has_shape(model, json_object_get(table, "worst")))
            selection.models[selection.count++] = model;
    }
    figure_begin(page, "Rates of %s, in %s", json_text(table, "kernel"),
                 json_text(table, "regime"));
    heat_map_draw(page, &map);
    figure_end(page,
               "Raw GFLOP/s of each r×c at %g stored entries per row; padding counts as work.",
               json_figure(profile, "width"));
    draw_curves(page, &selection, json_text(table, "kernel"));
}

static void flush(FILE *page, struct selection *others)
{
    if (others->count)
        draw_curves(page, others, "further kernels");
    others->count = 0;
}

/* Draws the tables from `first` on that are of one type and operation, and returns their end. */
static size_t draw_operation(FILE *page, const json_t *profile, size_t first)
{
    static const char *const keys[] = {"device_index", "type", "op", NULL};
    const json_t *tables = json_object_get(profile, "tables"),
                 *head = json_array_get(tables, first);
    const json_t *table, *model;
    struct selection others = {0};
    size_t end = first;
    for (; agree_on(head, table = json_array_get(tables, end), keys); end++) {
        if (!agree_on(table, others.models[0], (const char *const[]){"regime", NULL}))
            flush(page, &others);
        if (json_figure(table, "count") >= FEWEST_FOR_A_MAP) {
            draw_unrollings(page, profile, table);
            continue;
        }
        for (size_t i = 0; (model = table_model(profile, table, i)); i++) {
            if (others.count == COLOURS)
                flush(page, &others);
            others.models[others.count++] = model;
        }
    }
    flush(page, &others);
    return end;
}

static void introduce_device(FILE *page, const json_t *device)
{
    page_element(page, "h2", "%s", device_title(device).text);
    page_element(page, "p", "Trained %s, with kernels of version %.0f.",
                 as_date(json_figure(device, "measured_at")).text,
                 json_figure(device, "kernel_version"));
    const json_t *grade;
    size_t i;
    json_array_foreach (json_object_get(device, "grades"), i, grade)
        page_element(page, "p", "Grade of %s.", grade_in_words(grade).text);
    if (*json_text(device, "mismatch"))
        page_element(page, "p class='notice'", "For what-if predictions only: %s.",
                     json_text(device, "mismatch"));
    fputs("<div class='figures'>\n", page);
    draw_bandwidth(page, device);
    list_constants(page, device);
    fputs("</div>\n", page);
}

void report_profile(FILE *page, const json_t *profile)
{
    const json_t *tables = json_object_get(profile, "tables"), *device, *table;
    size_t index, next = 0;
    json_array_foreach (json_object_get(profile, "devices"), index, device) {
        introduce_device(page, device);
        size_t first = next;
        while (json_figure(table = json_array_get(tables, next), "device_index") == (double)index) {
            bool usual = !strcmp(json_text(table, "op"), "plain") &&
                         (next == first || !strcmp(json_text(table, "type"), "double"));
            fputs(usual ? "<details open>" : "<details>", page);
            page_element(page, "summary", "%s, %s", json_text(table, "type"),
                         json_text(table, "op"));
            fputs("<div class='figures'>\n", page);
            next = draw_operation(page, profile, next);
            fputs("</div></details>\n", page);
        }
    }
}
