/* From a recipe's graph to its matrix: edges become blocks, unknowns drop out, values go in. */
#include "generate/generate.h"

#include "base/error.h"
#include "generate/graph.h"
#include "matrix/typed.h"

#include <stdlib.h>

static int64_t write_stretched(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct pattern *graph = context; /* square, but with `cols` as they are to be */
    int64_t previous = -1;
    for (int64_t k = graph->row_start[row]; k < graph->row_start[row + 1]; k++) {
        int64_t column = (int64_t)graph->columns[k] * graph->cols / graph->rows;
        if (column != previous && graph->cols > 0)
            at = put_column(columns, at, column);
        previous = column;
    }
    return at;
}

static rsbg_status draw_graph(struct pattern *graph, const struct sketch *sketch, rsbg_error *error)
{
    static graph_builder *const builders[] = {
        [GRAPH_BAND] = graph_band,       [GRAPH_DENSE] = graph_dense,
        [GRAPH_STENCIL] = graph_stencil, [GRAPH_MESH] = graph_mesh,
        [GRAPH_RANDOM] = graph_random,   [GRAPH_POWER_LAW] = graph_power_law,
        [GRAPH_CIRCUIT] = graph_circuit};
    TRY(builders[sketch->recipe->graph](graph, sketch, error));
    if (graph->cols == sketch->cols)
        return RSBG_OK;
    graph->cols = sketch->cols;
    struct pattern stretched;
    TRY(pattern_from_rows(&stretched, graph->rows, graph->cols, write_stretched, graph,
                          sketch->threads, error));
    pattern_replace(graph, stretched);
    return RSBG_OK;
}

/* The columns within [low, high) of a node's blocks, which are `width` wide. */
static inline int64_t put_blocks(const struct pattern *graph, int32_t node, int64_t width,
                                 int64_t low, int64_t high, int32_t *columns, int64_t at)
{
    const int32_t *first = graph->columns + graph->row_start[node];
    const int32_t *last = graph->columns + graph->row_start[node + 1] - 1;
    while (first <= last && *last * width >= high)
        last--;
    while (first <= last && (*first + 1) * width <= low)
        first++;
    if (first > last || low >= high)
        return at;
    if (!columns)
        return at + (last - first + 1) * width - max64(0, low - *first * width) -
               max64(0, (*last + 1) * width - high);
    if (width == 1) {
        while (first <= last)
            columns[at++] = *first++;
        return at;
    }
    for (int64_t column = max64(*first * width, low);; column = *++first * width) {
        for (int64_t end = min64((*first + 1) * width, high); column < end; column++)
            columns[at++] = (int32_t)column;
        if (first == last)
            return at;
    }
}

struct expansion {
    const struct recipe *recipe;
    const struct pattern *lower, *upper; /* the graphs of the two triangles; or one for all */
};

static int64_t write_blocks(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct expansion *expansion = context;
    const struct recipe *recipe = expansion->recipe;
    int r = recipe->r, c = recipe->c;
    if (!expansion->upper)
        return put_blocks(expansion->lower, row / r, c, 0, recipe->cols, columns, at);
    int64_t lower_end = recipe->symmetry == SYMMETRY_SKEW ? row : row + 1;
    at = put_blocks(expansion->lower, row / r, c, 0, lower_end, columns, at);
    return put_blocks(expansion->upper, row / c, r, row + 1, recipe->cols, columns, at);
}

/* Whether the blocks as drawn already have the recipe's symmetry. */
static bool needs_no_mirror(const struct recipe *recipe)
{
    return recipe->symmetry == SYMMETRY_GENERAL ||
           (recipe->symmetry != SYMMETRY_SKEW && recipe->r == recipe->c &&
            recipe->graph != GRAPH_RANDOM && recipe->graph != GRAPH_POWER_LAW);
}

static rsbg_status draw_blocks(struct pattern *pattern, const struct recipe *recipe, int threads,
                               rsbg_error *error)
{
    struct sketch sketch = {recipe, (int32_t)divide_up(recipe->rows, recipe->r),
                            (int32_t)divide_up(recipe->cols, recipe->c), threads};
    TRY(draw_graph(pattern, &sketch, error));
    if (needs_no_mirror(recipe) && recipe->r == 1 && recipe->c == 1)
        return RSBG_OK;
    struct pattern transposed = {0}, blocks;
    struct expansion expansion = {recipe, pattern, needs_no_mirror(recipe) ? NULL : &transposed};
    if (expansion.upper)
        TRY(pattern_transpose(&transposed, NULL, pattern, threads, error));
    rsbg_status status = pattern_from_rows(&blocks, recipe->rows, recipe->cols, write_blocks,
                                           &expansion, threads, error);
    pattern_destroy(&transposed);
    pattern_replace(pattern, blocks);
    return status;
}

struct elimination {
    const struct pattern *whole;
    int32_t *kept;   /* the unknowns that stay */
    int32_t *number; /* of each unknown among those, or -1 */
};

static int64_t write_kept(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct elimination *elimination = context;
    const struct pattern *whole = elimination->whole;
    int32_t old = elimination->kept[row];
    for (int64_t k = whole->row_start[old]; k < whole->row_start[old + 1]; k++)
        if (elimination->number[whole->columns[k]] >= 0)
            at = put_column(columns, at, elimination->number[whole->columns[k]]);
    return at;
}

/* Draws a larger matrix, of which the recipe's size is left. */
static rsbg_status draw_and_eliminate(struct pattern *pattern, const struct recipe *recipe,
                                      struct elimination *elimination, int64_t most, int threads,
                                      rsbg_error *error)
{
    uint64_t seed = stream_seed(recipe, STREAM_UNKNOWNS);
    int64_t wanted = max64(recipe->rows, recipe->cols);
    struct recipe larger = *recipe;
    for (int32_t unknown = 0, count = 0; count < wanted; unknown++) {
        bool stays = most - unknown == wanted - count ||
                     random_unit(seed, (uint64_t)unknown) >= recipe->eliminated;
        elimination->number[unknown] = stays ? count : -1;
        larger.rows = count < recipe->rows ? unknown + 1 : larger.rows;
        larger.cols = count < recipe->cols ? unknown + 1 : larger.cols;
        if (stays)
            elimination->kept[count++] = unknown;
    }
    TRY(draw_blocks(pattern, &larger, threads, error));
    struct pattern smaller;
    TRY(pattern_from_rows(&smaller, recipe->rows, recipe->cols, write_kept, elimination, threads,
                          error));
    pattern_replace(pattern, smaller);
    return RSBG_OK;
}

static rsbg_status draw_pattern(struct pattern *pattern, const struct recipe *recipe, int threads,
                                rsbg_error *error)
{
    if (recipe->eliminated == 0)
        return draw_blocks(pattern, recipe, threads, error);
    int64_t wanted = max64(recipe->rows, recipe->cols);
    int64_t most = min64((int64_t)(2 * (double)wanted / (1 - recipe->eliminated)), INT32_MAX);
    int32_t *numbers = allocate(wanted + most, sizeof *numbers);
    if (!numbers)
        return OUT_OF_MEMORY(error, "eliminating unknowns");
    struct elimination elimination = {pattern, numbers, numbers + wanted};
    rsbg_status status = draw_and_eliminate(pattern, recipe, &elimination, most, threads, error);
    free(numbers);
    return status;
}

/* A value is a hash of its place, by a polynomial that is symmetric in row and column unless the
 * matrix is general. It is an odd number of four bits or else of 32, scaled to lie in (-1, 1). */
TYPED void fill_rows(rsbg_type type, rsbg_matrix *matrix, struct recipe recipe,
                     struct row_range rows)
{
    const struct pattern pattern = matrix->pattern;
    const uint64_t seed = stream_seed(&recipe, STREAM_VALUES), mixer = 0x9e3779b97f4a7c15U;
    const uint64_t by_product = random_bits(seed, 0) | 1, by_column = random_bits(seed, 1) | 1;
    const uint64_t by_row = recipe.symmetry == SYMMETRY_GENERAL ? random_bits(seed, 2) : by_column;
    const int shift = recipe.integers ? 28 : 0;
    const double unit = recipe.integers ? 1 : 0x1p-31;
    const double complex image = mirror_image(recipe.symmetry, complex_of(unit, unit));
    const double real_unit[] = {unit, creal(image)}, imaginary_unit[] = {unit, cimag(image)};
    void *values = matrix->values;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        uint64_t slope = (uint64_t)row * by_product + by_column,
                 base = (uint64_t)row * by_row + seed;
        for (int64_t k = pattern.row_start[row], end = pattern.row_start[row + 1]; k < end; k++) {
            int32_t column = pattern.columns[k];
            uint64_t bits = (uint64_t)column * slope + base;
            bits = (bits ^ bits >> 32) * mixer;
            double real = ((int32_t)(bits >> 32) >> shift | 1) * real_unit[column > row];
            double imaginary = ((int32_t)bits >> shift | 1) * imaginary_unit[column > row];
            bool only_real = column == row && recipe.symmetry == SYMMETRY_HERMITIAN;
            scalar_set(type, values, k, complex_of(real, only_real ? 0 : imaginary));
        }
    }
}

struct filling {
    rsbg_matrix *matrix;
    struct recipe recipe;
};

static void fill_share(const void *context, struct row_range rows)
{
    const struct filling *filling = context;
    CALL_TYPED(fill_rows, filling->recipe.type, filling->matrix, filling->recipe, rows);
}

static rsbg_status complete_recipe(struct recipe *recipe, rsbg_error *error)
{
    recipe->cols = recipe->cols ? recipe->cols : recipe->rows;
    recipe->r = recipe->r ? recipe->r : 1;
    recipe->c = recipe->c ? recipe->c : 1;
    recipe->degree = recipe->degree ? recipe->degree : 1;
    recipe->symmetry = symmetry_for_type(recipe->symmetry, recipe->type);
    if (recipe->symmetry != SYMMETRY_GENERAL && recipe->rows != recipe->cols)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a %s matrix must be square, not %d by %d",
                    symmetry_names[recipe->symmetry], recipe->rows, recipe->cols);
    return RSBG_OK;
}

rsbg_status matrix_generate(rsbg_matrix **out, const struct recipe *recipe, int threads,
                            rsbg_error *error)
{
    *out = NULL;
    struct recipe complete = *recipe;
    TRY(complete_recipe(&complete, error));
    struct pattern pattern = {0};
    rsbg_status status = draw_pattern(&pattern, &complete, threads, error);
    if (status != RSBG_OK) {
        pattern_destroy(&pattern);
        return status;
    }
    TRY(matrix_around(out, pattern, false, complete.type, threads, error));
    if ((status = matrix_own_values(*out, false, error)) != RSBG_OK) {
        matrix_destroy(*out);
        *out = NULL;
        return status;
    }
    pattern_loop(&pattern, threads, fill_share, &(struct filling){*out, complete});
    (*out)->symmetry = (*out)->declared = complete.symmetry;
    return RSBG_OK;
}
