/* Writing the report: HTML, and charts in inline SVG. */
#ifndef RSBG_CLI_PAGE_H
#define RSBG_CLI_PAGE_H

#include "models.h"

#include <stdio.h>

enum { SHAPES = 8, COLOURS = 8 };

/* ---- page.c ---- */

/* As printf, but everything written is text: markup in it is escaped. So it is in all below. */
__attribute__((format(printf, 2, 3))) void page_text(FILE *page, const char *format, ...);

/* An element that holds such text. `tag` may go on with attributes. */
__attribute__((format(printf, 3, 4))) void page_element(FILE *page, const char *tag,
                                                        const char *format, ...);

void page_begin(FILE *page, const char *title);
void page_end(FILE *page);

__attribute__((format(printf, 2, 3))) void figure_begin(FILE *page, const char *format, ...);
__attribute__((format(printf, 2, 3))) void figure_end(FILE *page, const char *format, ...);

/* Between a figure's picture and its end. */
__attribute__((format(printf, 3, 4))) void figure_legend(FILE *page, int colour, const char *format,
                                                         ...);

/* Gives names their colours in the order in which they come; the last is for all the rest. */
struct palette {
    struct line names[COLOURS];
    int count;
};

int palette_colour(struct palette *palette, const char *name);
void palette_legend(FILE *page, const struct palette *palette);

/* ---- chart.c ---- */

struct axis {
    const char *label;
    const char *unit; /* of ticks with a prefix, such as "B"; NULL for plain numbers */
    bool logarithmic; /* else it starts at 0 */
    double low, high; /* 0 until something is covered */
};

struct chart {
    FILE *page;
    struct axis x, y;
    bool drawing; /* a line */
};

/* Makes room for a point, before chart_begin. Like all below, it passes over NaN. */
void chart_cover(struct chart *chart, double x, double y);

void chart_begin(struct chart *chart);
void chart_end(struct chart *chart);

/* A line goes through the points given until its end; `style` is a class of the style sheet. */
void chart_line_to(struct chart *chart, double x, double y);
void chart_line_end(struct chart *chart, int colour, const char *style);

/* The text shows under the pointer. */
__attribute__((format(printf, 5, 6))) void chart_dot(struct chart *chart, double x, double y,
                                                     int colour, const char *format, ...);

/* A cell for each shape that has a value above 0. Dark is good, and the best is marked. */
struct heat_map {
    double values[SHAPES][SHAPES];
    bool less_is_better;
};

/* Gives the shape of `item`, a model or a candidate, its value. */
void heat_map_set(struct heat_map *map, const json_t *item, double value);
void heat_map_draw(FILE *page, const struct heat_map *map);

/* ---- The parts of the report ---- */

struct matrix_study {
    const rsbg_matrix *matrix;
    json_t *prediction, *measurement, *plan;
    char *advice; /* as the tool prints it */
};

void report_profile(FILE *page, const json_t *profile);
rsbg_status report_matrix(FILE *page, const struct matrix_study *study, const json_t *profile,
                          rsbg_error *error);
rsbg_status report_pattern(FILE *page, const struct matrix_study *study, rsbg_error *error);

#endif
