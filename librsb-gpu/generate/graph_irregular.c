/* Random, power-law and circuit graphs. Edges are drawn independently, so a few of them coincide.
 */
#include "generate/graph.h"

#include "base/error.h"

#include <math.h>

enum { RAILS = 8, NODES_PER_RAIL_EDGE = 20, CIRCUIT_REACH = 30 };

struct drawing {
    const struct sketch *sketch;
    uint64_t node_seed, edge_seed, hub_seed;
    int row_levels, column_levels; /* bits in a node's number */
    double edges_by_ones[32];      /* power law: of a row whose number has so many ones */
};

static struct drawing drawing_of(const struct sketch *sketch)
{
    return (struct drawing){.sketch = sketch,
                            .node_seed = stream_seed(sketch->recipe, STREAM_NODES),
                            .edge_seed = stream_seed(sketch->recipe, STREAM_EDGES),
                            .hub_seed = stream_seed(sketch->recipe, STREAM_HUBS)};
}

static rsbg_status draw(struct pattern *out, int32_t cols, row_writer *write,
                        const struct drawing *drawing, rsbg_error *error)
{
    int threads = drawing->sketch->threads;
    TRY(pattern_from_rows(out, drawing->sketch->rows, cols, write, drawing, threads, error));
    return pattern_put_in_order(out, NULL, NULL, threads, error);
}

static uint64_t edge_number(int32_t row, int64_t edge)
{
    return (uint64_t)row << 32 | (uint64_t)edge;
}

/* Rounds up or down at random, so that the mean stays. */
static int64_t round_fairly(const struct drawing *drawing, int32_t row, double count)
{
    return (int64_t)(count + random_unit(drawing->node_seed, edge_number(row, 1)));
}

/* A gamma variable of shape 2 and mean 1: most rows are short, and a few four times the mean. */
static double unevenness(const struct drawing *drawing, int32_t row)
{
    return -0.5 * log((1 - random_unit(drawing->node_seed, edge_number(row, 2))) *
                      (1 - random_unit(drawing->node_seed, edge_number(row, 3))));
}

static int64_t write_random(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct drawing *drawing = context;
    const struct sketch *sketch = drawing->sketch;
    int64_t reach = sketch->recipe->reach ? sketch->recipe->reach : sketch->cols;
    int64_t first = max64(0, diagonal_of(sketch, row) - reach);
    int64_t window = min64(sketch->cols, diagonal_of(sketch, row) + reach + 1) - first;
    double more = (sketch->recipe->degree - 1) * unevenness(drawing, row);
    int64_t edges = min64(1 + round_fairly(drawing, row, more), window);
    for (int64_t edge = 0; columns && edge < edges; edge++)
        put_column(columns, at + edge,
                   first + random_below(drawing->edge_seed, edge_number(row, edge), window));
    return at + edges;
}

rsbg_status graph_random(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    struct drawing drawing = drawing_of(sketch);
    return draw(out, sketch->cols, write_random, &drawing, error);
}

/* A shuffle of the numbers below 2^levels. */
static uint64_t shuffle(uint64_t number, int levels, uint64_t seed)
{
    uint64_t mask = ((uint64_t)1 << levels) - 1;
    for (int round = 0; round < 3; round++) {
        number = (number * 0x9e3779b1U + (seed >> 16 * round)) & mask;
        number ^= number >> (levels / 2 + 1);
    }
    return number;
}

/* Chakrabarti, Zhan and Faloutsos's R-MAT, with about the skew of Graph500: each bit of an edge's
 * ends is 1 with probability 1/4. A row's number thus gives its length. Numbers are then shuffled,
 * so that hubs lie anywhere. */
static int64_t write_power_law(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct drawing *drawing = context;
    const struct sketch *sketch = drawing->sketch;
    int ones = __builtin_popcountll(shuffle((uint64_t)row, drawing->row_levels, drawing->hub_seed));
    int64_t edges = min64(round_fairly(drawing, row, drawing->edges_by_ones[ones]), sketch->cols);
    for (int64_t edge = 0; columns && edge < edges; edge++) {
        uint64_t bits = random_bits(drawing->edge_seed, edge_number(row, edge));
        uint64_t place = shuffle(bits & bits >> 32, drawing->column_levels, drawing->hub_seed);
        columns[at + edge] = (int32_t)(place * (uint64_t)sketch->cols >> drawing->column_levels);
    }
    return at + edges;
}

rsbg_status graph_power_law(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    struct drawing drawing = drawing_of(sketch);
    drawing.row_levels = (int)ceil(log2(fmax(sketch->rows, 1)));
    drawing.column_levels = (int)ceil(log2(fmax(sketch->cols, 1)));
    for (int ones = 0; ones <= drawing.row_levels; ones++)
        drawing.edges_by_ones[ones] =
            sketch->recipe->degree * pow(0.5, ones) * pow(1.5, drawing.row_levels - ones);
    return draw(out, sketch->cols, write_power_law, &drawing, error);
}

static bool is_rail(const struct drawing *drawing, int32_t row)
{
    for (uint64_t rail = 0; rail < RAILS; rail++)
        if (random_below(drawing->hub_seed, rail, drawing->sketch->rows) == row)
            return true;
    return false;
}

/* The wires that start at a node. Most end nearby, at a distance with Cauchy's long tail; those of
 * a supply rail end anywhere. */
static int64_t write_wires(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct drawing *drawing = context;
    const struct recipe *recipe = drawing->sketch->recipe;
    int64_t nodes = drawing->sketch->rows;
    double reach = recipe->reach ? recipe->reach : CIRCUIT_REACH;
    double local = fmax(0, (recipe->degree - 1) / 2.0 - (double)RAILS / NODES_PER_RAIL_EDGE);
    bool rail = is_rail(drawing, row);
    int64_t wires =
        rail ? nodes / NODES_PER_RAIL_EDGE
             : min64(round_fairly(drawing, row, local * unevenness(drawing, row)), nodes);
    for (int64_t wire = 0; columns && wire < wires; wire++) {
        double unit = random_unit(drawing->edge_seed, edge_number(row, wire));
        double length = rail ? unit * (double)nodes : reach * tan(M_PI * (unit - 0.5));
        int64_t end = row + (int64_t)fmax(-0x1p62, fmin(length, 0x1p62));
        put_column(columns, at + wire, (end % nodes + nodes) % nodes);
    }
    return put_column(columns, at + wires, row);
}

rsbg_status graph_circuit(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    struct drawing drawing = drawing_of(sketch);
    TRY(draw(out, sketch->rows, write_wires, &drawing, error));
    return pattern_add_images(out, SIDE_BOTH, sketch->threads, error);
}
