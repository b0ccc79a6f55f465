/* The report's part on a matrix: the choice, the reasons for it, and how well it was foreseen. */
#include "page.h"
#include "ranking.h"

#include <math.h>
#include <string.h>

enum { RANKING_ROWS = 10 };

static const double tolerance = 0.15; /* of the band around a perfect prediction */

static const json_t *candidates_of(const json_t *ranking)
{
    return json_object_get(ranking, "candidates");
}

static const json_t *candidate_named(const json_t *ranking, const char *name)
{
    size_t i;
    const json_t *candidate;
    json_array_foreach (candidates_of(ranking), i, candidate)
        if (strcmp(json_text(candidate, "name"), name) == 0)
            return candidate;
    return NULL;
}

static void state_fact(FILE *page, const char *label, const char *value)
{
    fputs("<div>", page);
    page_element(page, "span", "%s", label);
    page_element(page, "b", "%s", value);
    fputs("</div>", page);
}

static void state_facts(FILE *page, const struct matrix_study *study)
{
    const json_t *choice = json_array_get(candidates_of(study->prediction), 0);
    const json_t *measured = candidate_named(study->measurement, json_text(choice, "name"));
    const json_t *advice = json_object_get(study->prediction, "advice");
    fputs("<div class='facts'>\n", page);
    state_fact(page, "The model's choice", json_text(choice, "name"));
    state_fact(page, "Predicted", in_seconds(json_figure(choice, "seconds")).text);
    state_fact(page, "Measured", in_seconds(json_figure(measured, "seconds")).text);
    state_fact(page, "Speed-up over CSR", styled(json_figure(measured, "speedup"), AS_RATIO).text);
    state_fact(page, "Limited by", json_text(choice, "limit"));
    state_fact(page, "Calls until conversion pays",
               json_is_true(json_object_get(advice, "keep_csr"))
                   ? "keep CSR"
                   : styled(json_figure(advice, "break_even_calls"), AS_COUNT).text);
    fputs("</div>\n", page);
}

static void introduce(FILE *page, const json_t *prediction)
{
    const json_t *model = json_object_get(prediction, "model");
    page_element(page, "p", "%.0f × %.0f, %.0f entries, %s, %s product, on %s (%s)",
                 json_figure(prediction, "rows"), json_figure(prediction, "cols"),
                 json_figure(prediction, "entries"), json_text(prediction, "type"),
                 json_text(prediction, "op"), json_text(prediction, "device_model"),
                 json_text(prediction, "software"));
    if (strcmp(json_text(model, "source"), "built-in") == 0)
        page_element(page, "p class='notice'", "These predictions are the built-in model's.");
    if (*json_text(model, "mismatch"))
        page_element(page, "p class='notice'", "These are what-if predictions: %s.",
                     json_text(model, "mismatch"));
}

static void draw_accuracy(FILE *page, const json_t *candidates)
{
    struct chart chart = {page, .x = {"predicted", "s", .logarithmic = true},
                          .y = {"measured", "s", .logarithmic = true}};
    struct palette families = {0};
    const json_t *candidate;
    size_t i;
    int within = 0, predicted = 0;
    json_array_foreach (candidates, i, candidate) {
        double x = json_figure(candidate, "predicted_seconds"),
               y = json_figure(candidate, "seconds");
        chart_cover(&chart, x, y);
        chart_cover(&chart, y, x);
        predicted += !isnan(x);
        within += fabs(x / y - 1) <= tolerance;
    }
    figure_begin(page, "Predicted against measured");
    chart_begin(&chart);
    for (int side = -1; side <= 1; side++) {
        chart_line_to(&chart, chart.x.low * (1 + side * tolerance), chart.x.low);
        chart_line_to(&chart, chart.x.high * (1 + side * tolerance), chart.x.high);
        chart_line_end(&chart, COLOURS - 1, side ? "dashed" : "solid");
    }
    json_array_foreach (candidates, i, candidate) {
        double x = json_figure(candidate, "predicted_seconds"),
               y = json_figure(candidate, "seconds");
        chart_dot(&chart, x, y, palette_colour(&families, json_text(candidate, "family")),
                  "%s: %s predicted, %s measured", json_text(candidate, "name"), in_seconds(x).text,
                  in_seconds(y).text);
    }
    chart_end(&chart);
    palette_legend(page, &families);
    figure_end(page, "%d of %d predictions lie within %.0f%%, between the dashed lines.", within,
               predicted, 100 * tolerance);
}

/* ---- The roofline ---- */

/* In GB/s and GFLOP/s; NaN where the profile does not tell. */
struct roofs {
    double memory, working_set, kernel;
};

static bool is_measured_on(const json_t *device, const json_t *measurement)
{
    double threads = json_figure(measurement, "threads");
    return strcmp(json_text(device, "model"), json_text(measurement, "device_model")) == 0 &&
           strcmp(json_text(device, "software"), json_text(measurement, "software")) == 0 &&
           json_figure(device, "threads") == (isnan(threads) ? 0 : threads);
}

static struct roofs roofs_of(const json_t *profile, const json_t *measurement)
{
    const json_t *best = json_array_get(candidates_of(measurement), 0), *item;
    struct roofs roofs = {
        NAN, 1e-9 * json_figure(best, "bandwidth") / json_figure(best, "bandwidth_share"), NAN};
    size_t i;
    json_array_foreach (json_object_get(profile, "devices"), i, item) {
        const json_t *points = json_object_get(item, "bandwidths");
        if (is_measured_on(item, measurement))
            roofs.memory = 1e-9 * json_figure(json_array_get(points, json_array_size(points) - 1),
                                              "all_threads");
    }
    json_array_foreach (candidates_of(measurement), i, item)
        roofs.kernel = fmax(roofs.kernel, 1e-3 * json_figure(item, "raw_mflops"));
    json_array_foreach (json_object_get(profile, "models"), i, item) {
        size_t device = (size_t)json_figure(item, "device_index");
        if (agree_on(item, measurement, (const char *const[]){"type", NULL}) &&
            strcmp(json_text(item, "op"), "many") != 0 &&
            is_measured_on(json_array_get(json_object_get(profile, "devices"), device),
                           measurement))
            roofs.kernel = fmax(roofs.kernel, 1e-3 * json_figure(item, "mflops"));
    }
    return roofs;
}

static void draw_roof(struct chart *chart, double bandwidth, double ceiling, const char *style)
{
    double ridge = ceiling / bandwidth;
    if (isnan(ridge))
        return;
    chart_line_to(chart, fmin(ridge, chart->x.low), bandwidth * fmin(ridge, chart->x.low));
    chart_line_to(chart, ridge, ceiling);
    chart_line_to(chart, fmax(ridge, chart->x.high), ceiling);
    chart_line_end(chart, COLOURS - 1, style);
}

static double intensity_of(const json_t *candidate)
{
    return 1e6 * json_figure(candidate, "mflops") / json_figure(candidate, "bandwidth");
}

static void draw_roofline(FILE *page, const json_t *profile, const json_t *measurement)
{
    struct chart chart = {page, .x = {"useful flops per byte moved", .logarithmic = true},
                          .y = {"effective GFLOP/s", .logarithmic = true}};
    struct palette families = {0};
    struct roofs roofs = roofs_of(profile, measurement);
    const json_t *candidate;
    size_t i;
    json_array_foreach (candidates_of(measurement), i, candidate)
        chart_cover(&chart, intensity_of(candidate), 1e-3 * json_figure(candidate, "mflops"));
    chart_cover(&chart, 1.5 * roofs.kernel / roofs.memory, 1.1 * roofs.kernel);
    figure_begin(page, "Roofline");
    chart_begin(&chart);
    draw_roof(&chart, roofs.working_set, roofs.kernel, "solid");
    draw_roof(&chart, roofs.memory, roofs.kernel, "dashed");
    json_array_foreach (candidates_of(measurement), i, candidate)
        chart_dot(&chart, intensity_of(candidate), 1e-3 * json_figure(candidate, "mflops"),
                  palette_colour(&families, json_text(candidate, "family")), "%s: %.0f MFLOPS, %s",
                  json_text(candidate, "name"), json_figure(candidate, "mflops"),
                  in_units(json_figure(candidate, "bandwidth"), "B/s").text);
    chart_end(&chart);
    palette_legend(page, &families);
    if (isnan(roofs.working_set))
        figure_end(page, "The roofs come from a profile; 'rsbg train' makes one.");
    else
        figure_end(page,
                   "Roofs: %s at this matrix's size, %s from memory (dashed), and the "
                   "fastest kernel's %.3g GFLOP/s.",
                   in_units(1e9 * roofs.working_set, "B/s").text,
                   in_units(1e9 * roofs.memory, "B/s").text, roofs.kernel);
}

/* ---- The unrollings, and the ranking ---- */

/* Each shape by its best variant, which comes first in the ranking. */
static void draw_shapes(FILE *page, const json_t *ranking, bool triangle, const char *key,
                        const char *title, const char *caption)
{
    struct heat_map map = {.less_is_better = strcmp(key, "fill") == 0};
    bool any = false;
    for (size_t i = json_array_size(candidates_of(ranking)); i-- > 0;) {
        const json_t *candidate = json_array_get(candidates_of(ranking), i);
        if (strcmp(json_text(candidate, "family"), "blocks") != 0 ||
            json_is_true(json_object_get(candidate, "triangle")) != triangle)
            continue;
        heat_map_set(&map, candidate,
                     json_figure(candidate, key) * (map.less_is_better ? 1 : 1e-3));
        any = true;
    }
    if (!any)
        return;
    figure_begin(page, "%s of r×c blocks%s", title, triangle ? " in one triangle (-sym)" : "");
    heat_map_draw(page, &map);
    figure_end(page, "%s", caption);
}

static void draw_unrollings(FILE *page, const struct matrix_study *study, bool triangle)
{
    draw_shapes(page, study->prediction, triangle, "fill", "Fill",
                "Stored values over true values, estimated by sampling.");
    draw_shapes(page, study->prediction, triangle, "mflops", "Predicted speed",
                "Effective GFLOP/s, with nothing built.");
    draw_shapes(page, study->measurement, triangle, "mflops", "Measured speed",
                "Effective GFLOP/s, with every result checked.");
}

static void list_candidate(FILE *page, const json_t *candidate)
{
    const struct quantity cells[] = {in_seconds(json_figure(candidate, "seconds")),
                                     in_seconds(json_figure(candidate, "predicted_seconds")),
                                     styled(json_figure(candidate, "predicted_rank"), AS_COUNT),
                                     styled(json_figure(candidate, "speedup"), AS_RATIO),
                                     styled(json_figure(candidate, "fill"), AS_RATIO),
                                     in_units(json_figure(candidate, "bytes"), "B"),
                                     styled(json_figure(candidate, "bandwidth_share"), AS_PERCENT),
                                     in_seconds(json_figure(candidate, "build_seconds"))};
    fputs("<tr>", page);
    page_element(page, "td", "%s", json_text(candidate, "name"));
    for (size_t i = 0; i < sizeof cells / sizeof cells[0]; i++)
        page_element(page, "td", "%s", cells[i].text);
    page_element(page, "td", "%s", json_text(candidate, "limit"));
    fputs("</tr>", page);
}

static void list_ranking(FILE *page, const json_t *measurement)
{
    const json_t *candidates = candidates_of(measurement);
    figure_begin(page, "The fastest variants");
    fputs("<table class='ranking'><tr><th>variant</th><th>measured</th><th>predicted</th>"
          "<th>predicted rank</th><th>speed-up</th><th>fill</th><th>size</th>"
          "<th>of the bandwidth</th><th>build</th><th>limit</th></tr>\n",
          page);
    for (size_t i = 0; i < json_array_size(candidates) && i < RANKING_ROWS; i++)
        list_candidate(page, json_array_get(candidates, i));
    fputs("</table>\n", page);
    figure_end(page, "%zu variants were measured, and %zu left out.", json_array_size(candidates),
               json_array_size(json_object_get(measurement, "skipped")));
}

rsbg_status report_matrix(FILE *page, const struct matrix_study *study, const json_t *profile,
                          rsbg_error *error)
{
    introduce(page, study->prediction);
    state_facts(page, study);
    fputs("<div class='figures'>\n", page);
    figure_begin(page, "Advice");
    page_element(page, "pre", "%s", study->advice);
    figure_end(page, "By prediction alone.");
    rsbg_status status = report_pattern(page, study, error);
    draw_accuracy(page, candidates_of(study->measurement));
    draw_roofline(page, profile, study->measurement);
    draw_unrollings(page, study, false);
    draw_unrollings(page, study, true);
    list_ranking(page, study->measurement);
    fputs("</div>\n", page);
    return status;
}
