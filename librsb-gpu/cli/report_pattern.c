/* The matrix's pattern, under the leaves of its plan. */
#include "page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 300, SHADES = 3, MARGIN = 30 };

/* The pattern at the picture's resolution, and where the picture lies. */
struct raster {
    int64_t rows, cols;
    int height, width; /* in cells */
    double left, top, cell_height, cell_width;
    int64_t fullest;
    int64_t entries[MOST_CELLS][MOST_CELLS];
};

/* A very oblong matrix is drawn less so. */
static void lay_out(struct raster *raster, const rsbg_matrix *matrix)
{
    raster->rows = rsbg_matrix_rows(matrix) ? rsbg_matrix_rows(matrix) : 1;
    raster->cols = rsbg_matrix_cols(matrix) ? rsbg_matrix_cols(matrix) : 1;
    double rows = (double)raster->rows, cols = (double)raster->cols;
    double height = MOST_CELLS * fmax(0.25, fmin(1, rows / cols));
    double width = MOST_CELLS * fmax(0.25, fmin(1, cols / rows));
    raster->height = (int)fmin(rows, height);
    raster->width = (int)fmin(cols, width);
    raster->cell_height = height / raster->height;
    raster->cell_width = width / raster->width;
    raster->top = (MOST_CELLS - height) / 2;
    raster->left = (MOST_CELLS - width) / 2;
}

static void count_entries(struct raster *raster, int64_t rows, const int64_t *row_start,
                          const int64_t *columns)
{
    for (int64_t row = 0; row < rows; row++) {
        int64_t *cells = raster->entries[row * raster->height / raster->rows];
        for (int64_t k = row_start[row]; k < row_start[row + 1]; k++) {
            int64_t count = ++cells[columns[k] * raster->width / raster->cols];
            raster->fullest = count > raster->fullest ? count : raster->fullest;
        }
    }
}

static rsbg_status rasterise(struct raster *raster, const rsbg_matrix *matrix, rsbg_error *error)
{
    int64_t rows = rsbg_matrix_rows(matrix);
    int64_t *row_start = calloc((size_t)(rows + 1 + rsbg_matrix_entries(matrix)), sizeof(int64_t));
    if (!row_start)
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for the pattern");
    int64_t *columns = row_start + rows + 1;
    rsbg_status status = rsbg_matrix_export(matrix, row_start, columns, NULL, RSBG_INDEX_64, error);
    lay_out(raster, matrix);
    if (status == RSBG_OK)
        count_entries(raster, rows, row_start, columns);
    free(row_start);
    return status;
}

/* 0 for an empty cell, and then up to SHADES with the logarithm of its entries. */
static int shade_of(const struct raster *raster, int row, int col)
{
    double entries = (double)raster->entries[row][col];
    return entries > 0 ? (int)ceil(SHADES * (log1p(entries) / log1p((double)raster->fullest))) : 0;
}

/* One stroke for each run of cells of a shade. */
static void draw_entries(FILE *page, const struct raster *raster)
{
    fprintf(page, "<g class='entries' transform='translate(%.2f %.2f) scale(%.4f %.4f)'>\n",
            raster->left, raster->top, raster->cell_width, raster->cell_height);
    for (int shade = 1; shade <= SHADES; shade++) {
        fprintf(page, "<path opacity='%.2f' d='", 0.85 * pow((double)shade / SHADES, 1.5));
        for (int row = 0; row < raster->height; row++)
            for (int col = 0, end; col < raster->width; col = end + 1) {
                for (end = col; end < raster->width && shade_of(raster, row, end) == shade;)
                    end++;
                if (end > col)
                    fprintf(page, "M%d %d.5h%d", col, row, end - col);
            }
        fputs("'/>\n", page);
    }
    fputs("</g>\n", page);
}

static void begin_box(FILE *page, const struct raster *raster, const double box[4])
{
    double per_row = raster->cell_height * raster->height / (double)raster->rows;
    double per_col = raster->cell_width * raster->width / (double)raster->cols;
    fprintf(page, "<rect y='%.2f' height='%.2f' x='%.2f' width='%.2f' ",
            raster->top + box[0] * per_row, box[1] * per_row, raster->left + box[2] * per_col,
            box[3] * per_col);
}

static struct line encoding_of(const json_t *leaf)
{
    struct line name;
    bool shaped = json_figure(leaf, "r") * json_figure(leaf, "c") > 1;
    snprintf(name.text, sizeof name.text, shaped ? "%s %.0f×%.0f" : "%s",
             json_text(leaf, "encoding"), json_figure(leaf, "r"), json_figure(leaf, "c"));
    return name;
}

/* Boxes are a first row, rows, a first column and columns. */
static bool is_centred_in(const double box[4], const double other[4])
{
    double row = box[0] + box[1] / 2 - other[0], col = box[2] + box[3] / 2 - other[2];
    return row > 0 && row < other[1] && col > 0 && col < other[3];
}

/* A leaf on top of the one before holds what that left over, and gets only an outline. */
static void draw_leaves(FILE *page, const struct raster *raster, const json_t *plan,
                        struct palette *palette)
{
    static const char *const keys[] = {"row", "rows", "col", "cols"};
    int turn = json_is_true(json_object_get(plan, "transposed")) ? 2 : 0;
    size_t i;
    const json_t *leaf;
    double previous[4] = {0};
    json_array_foreach (json_object_get(plan, "leaves"), i, leaf) {
        double box[4];
        for (int k = 0; k < 4; k++)
            box[k] = json_figure(leaf, keys[(k + turn) % 4]);
        begin_box(page, raster, box);
        fprintf(page, "class='%s c%d'>", is_centred_in(box, previous) ? "dashed" : "leaf",
                palette_colour(palette, encoding_of(leaf).text));
        memcpy(previous, box, sizeof box);
        page_element(page, "title",
                     "%s: %.0f entries in %.0f rows and %.0f columns, on thread %.0f",
                     encoding_of(leaf).text, json_figure(leaf, "entries"), box[1], box[3],
                     json_figure(leaf, "thread"));
        fputs("</rect>", page);
    }
}

static void draw(FILE *page, const struct raster *raster, const json_t *plan)
{
    struct palette palette = {0};
    size_t leaves = json_array_size(json_object_get(plan, "leaves"));
    figure_begin(page, leaves ? "Pattern and leaves" : "Pattern");
    fprintf(page, "<svg viewBox='%d -1 %d %d'>\n", -MARGIN, MOST_CELLS + 2 * MARGIN,
            MOST_CELLS + 2);
    begin_box(page, raster, (const double[]){0, (double)raster->rows, 0, (double)raster->cols});
    fputs("class='frame'/>\n", page);
    draw_entries(page, raster);
    draw_leaves(page, raster, plan, &palette);
    fputs("</svg>\n", page);
    palette_legend(page, &palette);
    if (!leaves) {
        figure_end(page, "The plan %s has no leaves to show.", json_text(plan, "variant"));
        return;
    }
    figure_end(page, "The plan %s has %zu %s%s.%s", json_text(plan, "variant"), leaves,
               leaves == 1 ? "leaf" : "leaves",
               json_is_true(json_object_get(plan, "triangle")) ? ", over one triangle" : "",
               json_is_true(json_object_get(plan, "packed"))
                   ? " It renumbers the columns, so leaves and pattern agree in their rows only."
                   : "");
}

rsbg_status report_pattern(FILE *page, const struct matrix_study *study, rsbg_error *error)
{
    struct raster *raster = calloc(1, sizeof *raster);
    if (!raster)
        return fail(error, RSBG_ERROR_MEMORY, "out of memory for a picture");
    rsbg_status status = rasterise(raster, study->matrix, error);
    if (status == RSBG_OK)
        draw(page, raster, study->plan);
    free(raster);
    return status;
}
