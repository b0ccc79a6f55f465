/* Seeded matrices: the samples that train the models, and material for tests. */
#ifndef RSBG_GENERATE_GENERATE_H
#define RSBG_GENERATE_GENERATE_H

#include "matrix/matrix.h"

/* A recipe draws a graph of nodes; each edge then becomes a dense r x c block. */
enum graph {
    GRAPH_BAND,      /* exactly `degree` edges a node, one in each of as many equal parts of a
                        window of `reach` nodes (0: side by side) around the diagonal */
    GRAPH_DENSE,     /* every edge */
    GRAPH_STENCIL,   /* a regular grid: degree 3, 5, 7, 9 or 27 */
    GRAPH_MESH,      /* neighbours among scattered points in space, numbered for locality */
    GRAPH_RANDOM,    /* uneven rows, uniform within `reach` of the diagonal (0: anywhere) */
    GRAPH_POWER_LAW, /* a few rows and columns hold most edges */
    GRAPH_CIRCUIT    /* short local rows, and a few long rows and columns */
};

struct recipe {
    enum graph graph;
    rsbg_type type;
    enum symmetry symmetry; /* other than general: the blocks are square, or else r x c blocks
                               are drawn below the diagonal only and mirrored */
    int32_t rows, cols;     /* cols = 0: as many as rows */
    int degree;             /* edges per node, on average */
    int32_t reach;
    int r, c;          /* 0 means 1 */
    bool integers;     /* small whole values, whose products are exact; else uniform in (-1, 1) */
    double eliminated; /* the share of unknowns to drop, which moves blocks off the grid */
    uint64_t seed;
};

/* The same recipe gives the same matrix on any number of threads. */
rsbg_status matrix_generate(rsbg_matrix **out, const struct recipe *recipe, int threads,
                            rsbg_error *error);

#endif
