/* A matrix as Recursive Sparse Blocks, with the fixed schedule that multiplies it. */
#ifndef RSBG_CPU_RSB_RSB_H
#define RSBG_CPU_RSB_RSB_H

#include "cpu/rsb/arena.h"
#include "cpu/rsb/coding.h"
#include "cpu/rsb/encode.h"
#include "cpu/rsb/panel.h"
#include "method/engine.h"

#include <stddef.h>

/* Workspace costs no memory until it is touched, so the forward product always has this much. */
enum { WORKSPACE_VECTORS = 8 };

/* Everything that decides how a matrix is laid out. */
struct layout {
    struct menu menu;
    struct limits limits;
    double fill;   /* as predicted; it sizes the first allocation */
    bool triangle; /* the entries below the diagonal stand for those above it too */
    enum codec codec;
    bool lone_diagonal; /* it has leaves of its own, lest its values spoil the others' tables */
    bool in_place;      /* the leaves are rows of the matrix's own arrays */
    bool updatable;     /* each value's source is kept */
    int threads;        /* that have work */
    int team;           /* as in struct job */
    int vectors;        /* that are expected in a product */
    enum isa isa;
};

struct stored_leaf {
    struct leaf leaf;
    bool mirrored; /* it stands for its mirror image too */
    const struct cpu_encoding *encoding;
    int64_t entries, slots;
    int64_t base;      /* value k is entry base + sources[k] of the matrix */
    uint32_t *sources; /* NULL unless the layout is updatable */
    int64_t bounds[2]; /* of its entries, in place */
};

struct leaves {
    struct stored_leaf *items;
    int64_t count, capacity;
};

/* Forward, a product writes along the stored rows; backward, along the stored columns. */
enum direction { FORWARD, BACKWARD };

/* A band alone writes its own range of y. A leaf that reaches outside it writes to the band's
 * spill buffer, and in a later step the owners add up the buffers in a fixed order. */
struct route {
    struct range own, spill;
};

/* One share of a product. */
struct band {
    int64_t first, end; /* panels */
    struct route routes[2];
    void *buffer;
    char *room; /* for the whole values of any one of its coded leaves */
    int64_t room_bytes;
    struct arena arena, dealt_arena, source_arena;
};

struct rsb {
    struct engine engine;
    struct layout layout;
    const struct kernels *kernels;

    struct panel *panels;
    struct leaves *leaves; /* of each panel, in Z order */
    int64_t panel_count;
    struct band *bands;
    struct slab slab;
    bool loose;          /* the boxes of leaves in place are yet as wide as the matrix */
    bool one_at_a_time;  /* for column-major vectors */
    bool spills[2];      /* in each direction */
    int most_vectors[2]; /* that the workspace holds */
};

#define EACH_LEAF(stored, rsb, p)                                                                  \
    for (int64_t(p) = 0; (p) < (rsb)->panel_count; (p)++)                                          \
        for (int64_t k = 0; k < (rsb)->leaves[p].count && ((stored) = &(rsb)->leaves[p].items[k]); \
             k++)

/* `*out` is to be destroyed after a failure too. */
rsbg_status rsb_create(struct engine **out, const struct view *view, const struct layout *layout,
                       rsbg_error *error);

/* What vectors gain by being row-major, in units of what one entry gains. */
int64_t rsb_gain_from_rows(const struct rsb *rsb);

/* The parts of the engine. The first needs the engine's head and the layout, and the rest zero. */
rsbg_status rsb_build(struct rsb *rsb, const struct view *view, rsbg_error *error);
void rsb_release(struct engine *engine);

/* Sets the bands' panels and routes, and allocates the workspace. Part of rsb_build. */
rsbg_status rsb_schedule(struct rsb *rsb, rsbg_error *error);
void rsb_route(struct rsb *rsb);

/* ---- Leaves in place ---- */

/* Gives each panel its leaves, which rsb_show then points at a matrix. False if memory ran out. */
bool rsb_cut_in_place(struct rsb *rsb, const struct pattern *pattern);
rsbg_status rsb_show(struct rsb *rsb, const rsbg_matrix *matrix, rsbg_error *error);
/* Narrows the boxes to the columns in use, so that a product backward spills less. */
void rsb_tighten(struct rsb *rsb);

rsbg_status rsb_multiply(struct engine *engine, const struct product *product, rsbg_error *error);

/* The layout must be updatable. False if some values no longer suit their leaf's storage. */
bool rsb_update(const struct rsb *rsb, const rsbg_matrix *matrix);

/* Value k of the leaf becomes entry base + sources[k] of the matrix, or zero for PADDING. */
void gather_into_leaf(const struct stored_leaf *stored, const rsbg_matrix *matrix,
                      const uint32_t *sources);
/* The same values, in the band's room. */
struct plain_values gather_into_room(const struct band *band, const struct stored_leaf *stored,
                                     const rsbg_matrix *matrix, const uint32_t *sources);

#endif
