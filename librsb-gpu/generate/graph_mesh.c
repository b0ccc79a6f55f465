/* An unstructured mesh. Each cell of a lattice holds a ball of random place and size, and balls
 * that overlap are neighbours; sizes vary so that degrees spread as in a Delaunay mesh. The nodes
 * are then numbered breadth first, as Cuthill and McKee's ordering would. */
#include "generate/graph.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_EDGES_IN_A_PLANE = 9 };

static const double size_spread = 0.22;

struct ball {
    float x, y, z; /* within its cell */
    float radius;
};

struct mesh {
    struct lattice lattice;
    struct ball *balls;
    int64_t range;  /* in cells, within which a ball's neighbours lie */
    float farthest; /* that two neighbours can be apart */
};

struct scattering {
    struct ball *balls;
    uint64_t seed;
    double radius;
    bool flat;
};

static void draw_balls(const void *context, int64_t begin, int64_t end)
{
    const struct scattering s = *(const struct scattering *)context;
    for (int64_t node = begin; node < end; node++) {
        uint64_t n = 4 * (uint64_t)node;
        s.balls[node] = (struct ball){
            (float)random_unit(s.seed, n), (float)random_unit(s.seed, n + 1),
            s.flat ? 0 : (float)random_unit(s.seed, n + 2),
            (float)(s.radius * (1 + size_spread * (2 * random_unit(s.seed, n + 3) - 1)))};
    }
}

static void scatter_balls(struct mesh *mesh, const struct sketch *sketch, bool flat)
{
    double others = sketch->recipe->degree - 1;
    double radius = (flat ? sqrt(others / M_PI) : cbrt(others * 0.75 / M_PI)) / 2;
    uint64_t seed = stream_seed(sketch->recipe, STREAM_NODES);
    mesh->farthest = (float)(2 * radius * (1 + size_spread));
    mesh->range = (int64_t)ceilf(mesh->farthest);
    team_loop(team_for(sketch->threads, sketch->rows), sketch->rows, draw_balls,
              &(struct scattering){mesh->balls, seed, radius, flat});
}

/* The neighbours of `node` in the line of cells that lies dy and dz away. */
static int64_t put_line(const struct mesh *mesh, int64_t node, int64_t x, int64_t dy, int64_t dz,
                        int32_t *columns, int64_t at)
{
    const int64_t *side = mesh->lattice.side;
    int64_t across = node + side[0] * (dy + side[1] * dz);
    int64_t last = min64(min64(mesh->range, side[0] - 1 - x), mesh->lattice.points - 1 - across);
    struct ball own = mesh->balls[node];
    for (int64_t dx = -min64(mesh->range, x); dx <= last; dx++) {
        struct ball other = mesh->balls[across + dx];
        /* Each gap is exactly the negative of the one that the other ball finds. */
        float gap_x = (other.x - own.x) + (float)dx, gap_y = (other.y - own.y) + (float)dy;
        float gap_z = (other.z - own.z) + (float)dz, touching = own.radius + other.radius;
        bool overlap = gap_x * gap_x + gap_y * gap_y + gap_z * gap_z <= touching * touching;
        if (columns && overlap)
            columns[at] = (int32_t)(across + dx);
        at += overlap;
    }
    return at;
}

/* The square of the distance from `place` in one cell to the cell `step` further on. */
static float gap_squared(float place, int64_t step)
{
    float gap = step > 0 ? (float)step - place : step < 0 ? place - (float)(step + 1) : 0;
    return gap * gap;
}

static int64_t write_neighbours(const void *context, int32_t node, int32_t *columns, int64_t at)
{
    const struct mesh *mesh = context;
    const int64_t *side = mesh->lattice.side, range = mesh->range;
    int64_t x = node % side[0], y = node / side[0] % side[1], z = node / side[0] / side[1];
    struct ball own = mesh->balls[node];
    float reach = own.radius + mesh->farthest * 0.501F;
    for (int64_t dz = -min64(range, z); dz <= min64(range, side[2] - 1 - z); dz++)
        for (int64_t dy = -min64(range, y); dy <= min64(range, side[1] - 1 - y); dy++)
            if (gap_squared(own.y, dy) + gap_squared(own.z, dz) <= reach * reach)
                at = put_line(mesh, node, x, dy, dz, columns, at);
    return at;
}

struct numbering {
    const struct pattern *graph;
    int32_t *old_of, *new_of;
};

static void number_breadth_first(const struct numbering *numbering)
{
    const struct pattern *graph = numbering->graph;
    int32_t *queue = numbering->old_of, *number = numbering->new_of, count = 0, root = 0;
    for (int32_t node = 0; node < graph->rows; node++)
        number[node] = -1;
    for (int32_t head = 0; head < graph->rows; head++) {
        for (; head == count; root++)
            if (number[root] < 0)
                queue[number[root] = count++] = root;
        for (int64_t k = graph->row_start[queue[head]]; k < graph->row_start[queue[head] + 1]; k++)
            if (number[graph->columns[k]] < 0)
                queue[number[graph->columns[k]] = count++] = graph->columns[k];
    }
}

static int64_t write_renumbered(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct numbering *numbering = context;
    const struct pattern *graph = numbering->graph;
    int32_t old = numbering->old_of[row];
    int64_t length = pattern_row_length(graph, old);
    for (int64_t k = 0; columns && k < length; k++)
        columns[at + k] = numbering->new_of[graph->columns[graph->row_start[old] + k]];
    return at + length;
}

static rsbg_status renumber(struct pattern *graph, int threads, rsbg_error *error)
{
    int32_t *numbers = allocate(graph->rows, 2 * sizeof *numbers);
    if (!numbers)
        return OUT_OF_MEMORY(error, "numbering a mesh");
    struct numbering numbering = {graph, numbers, numbers + graph->rows};
    number_breadth_first(&numbering);
    struct pattern unsorted;
    rsbg_status status = pattern_from_rows(&unsorted, graph->rows, graph->cols, write_renumbered,
                                           &numbering, threads, error);
    free(numbers);
    pattern_destroy(graph);
    if (status == RSBG_OK) /* the graph is its own transpose, and transposing sorts */
        status = pattern_transpose(graph, NULL, &unsorted, threads, error);
    pattern_destroy(&unsorted);
    return status;
}

rsbg_status graph_mesh(struct pattern *out, const struct sketch *sketch, rsbg_error *error)
{
    bool flat = sketch->recipe->degree <= MOST_EDGES_IN_A_PLANE;
    struct mesh mesh = {.lattice = lattice_of(sketch->rows, flat ? 2 : 3),
                        .balls = allocate(sketch->rows, sizeof *mesh.balls)};
    if (!mesh.balls)
        return OUT_OF_MEMORY(error, "a mesh's points");
    scatter_balls(&mesh, sketch, flat);
    rsbg_status status = pattern_from_rows(out, sketch->rows, sketch->rows, write_neighbours, &mesh,
                                           sketch->threads, error);
    free(mesh.balls);
    return status == RSBG_OK ? renumber(out, sketch->threads, error) : status;
}
