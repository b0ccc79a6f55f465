#include "page.h"

#include <math.h>
#include <stdarg.h>

/* The picture, and the margins around its plot. */
enum { WIDTH = 360, HEIGHT = 300, LEFT = 58, RIGHT = 16, TOP = 8, BOTTOM = 38, MOST_TICKS = 7 };

static bool can_show(double value)
{
    return value > 1e-30 && value < 1e30;
}

static void cover(struct axis *axis, double value)
{
    if (!can_show(value))
        return;
    axis->low = axis->low > 0 ? fmin(axis->low, value) : value;
    axis->high = fmax(axis->high, value);
}

void chart_cover(struct chart *chart, double x, double y)
{
    cover(&chart->x, x);
    cover(&chart->y, y);
}

static void add_margins(struct axis *axis)
{
    if (axis->high == 0)
        axis->low = axis->high = 1;
    double margin = fmax(pow(axis->high / axis->low, 0.05), sqrt(3 * axis->low / axis->high));
    axis->low = axis->logarithmic ? axis->low / margin : 0;
    axis->high *= axis->logarithmic ? margin : 1.06;
}

static double share_of(const struct axis *axis, double value)
{
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : value / axis->high;
}

static double x_of(const struct chart *chart, double x)
{
    return LEFT + share_of(&chart->x, x) * (WIDTH - LEFT - RIGHT);
}

static double y_of(const struct chart *chart, double y)
{
    return HEIGHT - BOTTOM - share_of(&chart->y, y) * (HEIGHT - TOP - BOTTOM);
}

/* Round number n of the series ... 0.5, 1, 2, 5, 10 ..., in which number 0 is 1. */
static double round_number(int n)
{
    int decade = (int)floor(n / 3.0);
    return (const double[]){1, 2, 5}[n - 3 * decade] * pow(10, decade);
}

/* The number in that series of the first that is `value` or more. */
static int round_up(double value)
{
    int n = 3 * (int)floor(log10(value));
    while (round_number(n) < value)
        n++;
    return n;
}

static double tick(const struct axis *axis, int index)
{
    if (!axis->logarithmic)
        return index * round_number(round_up(axis->high / (MOST_TICKS - 1)));
    double decades = log10(axis->high / axis->low);
    if (3 * decades < MOST_TICKS)
        return round_number(round_up(axis->low) + index);
    return pow(10, ceil(log10(axis->low)) + index * ceil(decades / MOST_TICKS));
}

static struct quantity tick_label(const struct axis *axis, double value)
{
    struct quantity label;
    int thousands = axis->unit ? (int)fmax(-3, fmin(4, floor(log10(value) / 3 + 1e-9))) : 0;
    const char *prefixes[] = {" n", " µ", " m", " ", " k", " M", " G", " T"};
    snprintf(label.text, sizeof label.text, "%g%s%s", value / pow(1000, thousands),
             axis->unit ? prefixes[thousands + 3] : "", axis->unit ? axis->unit : "");
    return label;
}

static void draw_grid(const struct chart *chart)
{
    for (int i = 0; tick(&chart->x, i) <= chart->x.high; i++) {
        double value = tick(&chart->x, i), x = x_of(chart, value);
        fprintf(chart->page,
                "<path class='grid' d='M%.1f %dV%d'/><text x='%.1f' y='%d'>%s</text>\n", x, TOP,
                HEIGHT - BOTTOM, x, HEIGHT - BOTTOM + 14, tick_label(&chart->x, value).text);
    }
    for (int i = 0; tick(&chart->y, i) <= chart->y.high; i++) {
        double value = tick(&chart->y, i), y = y_of(chart, value);
        fprintf(chart->page,
                "<path class='grid' d='M%d %.1fH%d'/><text class='end' x='%d' y='%.1f'>%s</text>\n",
                LEFT, y, WIDTH - RIGHT, LEFT - 4, y + 4, tick_label(&chart->y, value).text);
    }
}

/* The plot is a picture within the picture, which clips what is drawn in it. */
void chart_begin(struct chart *chart)
{
    const int width = WIDTH - LEFT - RIGHT, height = HEIGHT - TOP - BOTTOM;
    add_margins(&chart->x);
    add_margins(&chart->y);
    fprintf(chart->page, "<svg viewBox='0 0 %d %d'>\n", WIDTH, HEIGHT);
    draw_grid(chart);
    fprintf(chart->page,
            "<text x='%d' y='%d'>%s</text><text transform='rotate(-90)' x='%d' y='10'>%s</text>\n",
            LEFT + width / 2, HEIGHT - 6, chart->x.label, -TOP - height / 2, chart->y.label);
    fprintf(chart->page, "<rect class='frame' x='%d' y='%d' width='%d' height='%d'/>\n", LEFT, TOP,
            width, height);
    fprintf(chart->page, "<svg x='%d' y='%d' width='%d' height='%d' viewBox='%d %d %d %d'>\n", LEFT,
            TOP, width, height, LEFT, TOP, width, height);
}

void chart_end(struct chart *chart)
{
    fputs("</svg></svg>\n", chart->page);
}

void chart_line_to(struct chart *chart, double x, double y)
{
    if (!can_show(x) || !can_show(y))
        return;
    fprintf(chart->page, "%s%.1f,%.1f", chart->drawing ? " " : "<polyline points='", x_of(chart, x),
            y_of(chart, y));
    chart->drawing = true;
}

void chart_line_end(struct chart *chart, int colour, const char *style)
{
    if (chart->drawing)
        fprintf(chart->page, "' class='%s c%d'/>\n", style, colour % COLOURS);
    chart->drawing = false;
}

void chart_dot(struct chart *chart, double x, double y, int colour, const char *format, ...)
{
    if (!can_show(x) || !can_show(y))
        return;
    struct line tip;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tip.text, sizeof tip.text, format, arguments);
    va_end(arguments);
    fprintf(chart->page, "<circle class='c%d' cx='%.1f' cy='%.1f' r='3.2'>", colour % COLOURS,
            x_of(chart, x), y_of(chart, y));
    page_element(chart->page, "title", "%s", tip.text);
    fputs("</circle>", chart->page);
}

/* ---- Heat maps ---- */

enum { CELL_WIDTH = 41, CELL_HEIGHT = 34, MAP_LEFT = 30, MAP_TOP = 20 };

void heat_map_set(struct heat_map *map, const json_t *item, double value)
{
    double r = json_figure(item, "r"), c = json_figure(item, "c");
    if (r >= 1 && r <= SHAPES && c >= 1 && c <= SHAPES && can_show(value))
        map->values[(int)r - 1][(int)c - 1] = value;
}

/* `merit` runs from 0, the worst, to 1. */
static void draw_cell(FILE *page, int r, int c, double value, double merit)
{
    int x = MAP_LEFT + c * CELL_WIDTH, y = MAP_TOP + r * CELL_HEIGHT;
    fprintf(page,
            "<rect x='%d' y='%d' width='%d' height='%d' rx='3' fill='hsl(%.0f,70%%,%.0f%%)'/>"
            "<text class='%s' x='%d' y='%d'>%.*f</text>\n",
            x + 1, y + 1, CELL_WIDTH - 2, CELL_HEIGHT - 2, 195 + 20 * merit, 95 - 68 * merit,
            merit > 0.6 ? "light" : "dark", x + CELL_WIDTH / 2, y + CELL_HEIGHT / 2 + 4,
            value < 10 ? 2 : value < 100, value);
    if (merit == 1)
        fprintf(page, "<rect class='best' x='%d' y='%d' width='%d' height='%d' rx='3'/>\n", x + 2,
                y + 2, CELL_WIDTH - 4, CELL_HEIGHT - 4);
}

void heat_map_draw(FILE *page, const struct heat_map *map)
{
    struct axis range = {0};
    fprintf(page, "<svg viewBox='0 0 %d %d'>\n", WIDTH, HEIGHT);
    for (int r = 0; r < SHAPES; r++) {
        fprintf(page, "<text x='%d' y='13'>c=%d</text><text x='13' y='%d'>r=%d</text>\n",
                MAP_LEFT + r * CELL_WIDTH + CELL_WIDTH / 2, r + 1,
                MAP_TOP + r * CELL_HEIGHT + CELL_HEIGHT / 2 + 4, r + 1);
        for (int c = 0; c < SHAPES; c++)
            cover(&range, map->values[r][c]);
    }
    for (int r = 0; r < SHAPES; r++)
        for (int c = 0; c < SHAPES; c++) {
            double value = map->values[r][c];
            double lag = map->less_is_better ? value - range.low : range.high - value;
            if (value > 0)
                draw_cell(page, r, c, value, lag > 0 ? 1 - lag / (range.high - range.low) : 1);
        }
    fputs("</svg>\n", page);
}
