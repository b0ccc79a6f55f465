/* Bands, dense matrices and stencils. */
#include "generate/graph.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

struct band {
    const struct sketch *sketch;
    int64_t edges, window;
    uint64_t seed;
};

/* One edge in each of `edges` equal parts of the `window` nodes from `first` on. Widths are
 * fixed-point numbers with 32 bits of fraction. */
static int64_t put_spread(const struct band *band, int32_t row, int64_t first, int64_t window,
                          int32_t *columns, int64_t at)
{
    int64_t edges = min64(band->edges, window);
    if (!columns || edges == window) {
        for (int64_t edge = 0; columns && edge < edges; edge++)
            columns[at + edge] = (int32_t)(first + edge);
        return at + edges;
    }
    uint64_t width = edges ? ((uint64_t)window << 32) / (uint64_t)edges : 0;
    for (uint64_t edge = 0; edge < (uint64_t)edges; edge++) {
        uint64_t low = edge * width >> 32, high = (edge + 1) * width >> 32;
        uint64_t draw = random_bits(band->seed, (uint64_t)row << 32 | edge) >> 32;
        columns[at++] = (int32_t)(first + (int64_t)(low + (draw * (high - low) >> 32)));
    }
    return at;
}

/* Near a border the window slides inwards, and keeps its edges. */
static int64_t write_band(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct band *band = context;
    int64_t first = clamp64(diagonal_of(band->sketch, row) - band->window / 2, 0,
                            band->sketch->cols - band->window);
    return put_spread(band, row, first, band->window, columns, at);
}

/* Blocks wholly below the diagonal, and for an odd degree the square block on it. */
static int64_t write_half_band(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct band *band = context;
    const struct recipe *recipe = band->sketch->recipe;
    bool square = recipe->r == recipe->c;
    int64_t end = square ? row : row * recipe->r / recipe->c, window = min64(band->window, end);
    at = put_spread(band, row, end - window, window, columns, at);
    return square && recipe->degree % 2 ? put_column(columns, at, row) : at;
}

/* Both halves at once, where the blocks lie side by side. */
static int64_t write_diagonals(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct band *band = context;
    int64_t last = min64(row + band->edges, band->sketch->cols - 1);
    bool on_diagonal = band->sketch->recipe->degree % 2;
    for (int64_t column = max64(0, row - band->edges); column <= last; column++)
        if (column != row || on_diagonal)
            at = put_column(columns, at, column);
    return at;
}

rsbg_status graph_band(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    const struct recipe *recipe = sketch->recipe;
    bool half = recipe->symmetry != SYMMETRY_GENERAL;
    int64_t edges =
        half ? (recipe->degree + (int64_t)(recipe->r != recipe->c)) / 2 : recipe->degree;
    int64_t window = min64(max64(edges, half ? recipe->reach / 2 : recipe->reach), sketch->cols);
    struct band band = {sketch, edges, window, stream_seed(recipe, STREAM_EDGES)};
    bool mirrored = half && recipe->r == recipe->c;
    row_writer *write = !half                         ? write_band
                        : mirrored && window == edges ? write_diagonals
                                                      : write_half_band;
    TRY(pattern_from_rows(out, sketch->rows, sketch->cols, write, &band, sketch->threads, error));
    if (!mirrored || write == write_diagonals)
        return RSBG_OK;
    return pattern_add_images(out, SIDE_LOWER, sketch->threads, error);
}

rsbg_status graph_dense(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    struct band band = {sketch, sketch->cols, sketch->cols, 0};
    return pattern_from_rows(out, sketch->rows, sketch->cols, write_band, &band, sketch->threads,
                             error);
}

struct lattice lattice_of(int64_t points, int dimensions)
{
    int64_t side = max64(1, llround(pow((double)points, 1.0 / dimensions)));
    struct lattice lattice = {points, {1, 1, 1}};
    for (int axis = 0; axis < dimensions - 1; axis++) {
        lattice.side[axis] = side;
        points = divide_up(points, side);
    }
    lattice.side[dimensions - 1] = points;
    return lattice;
}

struct stencil {
    struct lattice lattice;
    int count;
    struct step {
        int x, y, z;
    } steps[27];
};

static int64_t write_stencil(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct stencil *stencil = context;
    const int64_t *side = stencil->lattice.side;
    int64_t x = row % side[0], y = row / side[0] % side[1];
    for (const struct step *step = stencil->steps; step < stencil->steps + stencil->count; step++) {
        int64_t column = row + step->x + side[0] * (step->y + side[1] * step->z);
        if (x + step->x >= 0 && x + step->x < side[0] && y + step->y >= 0 &&
            y + step->y < side[1] && column >= 0 && column < stencil->lattice.points)
            at = put_column(columns, at, column);
    }
    return at;
}

rsbg_status graph_stencil(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    int degree = sketch->recipe->degree;
    if (degree != 3 && degree != 5 && degree != 7 && degree != 9 && degree != 27)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a stencil's degree is 3, 5, 7, 9 or 27, not %d",
                    degree);
    int dimensions = degree == 3 ? 1 : degree == 5 || degree == 9 ? 2 : 3;
    struct stencil stencil = {.lattice = lattice_of(sketch->rows, dimensions)};
    for (int corner = 0; corner < 27; corner++) {
        struct step step = {corner % 3 - 1, corner / 3 % 3 - 1, corner / 9 - 1};
        bool in_space = (dimensions > 1 || !step.y) && (dimensions > 2 || !step.z);
        if (in_space && (degree >= 9 || abs(step.x) + abs(step.y) + abs(step.z) <= 1))
            stencil.steps[stencil.count++] = step;
    }
    return pattern_from_rows(out, sketch->rows, sketch->rows, write_stencil, &stencil,
                             sketch->threads, error);
}
