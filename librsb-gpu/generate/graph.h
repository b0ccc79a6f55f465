/* The graphs of recipes, as patterns with an entry for each block. */
#ifndef RSBG_GENERATE_GRAPH_H
#define RSBG_GENERATE_GRAPH_H

#include "base/random.h"
#include "generate/generate.h"
#include "matrix/rows.h"

struct sketch {
    const struct recipe *recipe; /* with its defaults filled in */
    int32_t rows, cols;          /* in nodes */
    int threads;
};

/* Each use of random numbers has a stream of its own. */
enum stream { STREAM_EDGES, STREAM_NODES, STREAM_HUBS, STREAM_UNKNOWNS, STREAM_VALUES };

static inline uint64_t stream_seed(const struct recipe *recipe, enum stream stream)
{
    return random_bits(recipe->seed, stream);
}

/* The column at which the diagonal crosses a row of nodes. */
static inline int64_t diagonal_of(const struct sketch *sketch, int64_t row)
{
    return sketch->rows == sketch->cols ? row : row * sketch->cols / sketch->rows;
}

typedef rsbg_status graph_builder(struct pattern *out, const struct sketch *sketch,
                                  rsbg_error *error);

graph_builder graph_band, graph_dense, graph_random, graph_power_law;

/* These are square, with sketch->rows nodes. */
graph_builder graph_stencil, graph_mesh, graph_circuit;

/* Points on a line, in a square or in a cube, numbered along x, then y, then z. The last layer
 * may be incomplete. */
struct lattice {
    int64_t points;
    int64_t side[3];
};

struct lattice lattice_of(int64_t points, int dimensions);

#endif
