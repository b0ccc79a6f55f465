/* The quad-tree of one panel. */
#ifndef RSBG_CPU_RSB_TREE_H
#define RSBG_CPU_RSB_TREE_H

#include "cpu/rsb/panel.h"
#include "matrix/packing.h"

/* False stops the walk. The tile's runs last only until it returns. */
typedef bool tile_visitor(void *context, const struct tile *tile);

/* Its arrays are kept from one panel to the next. Start them at zero. */
struct tree {
    struct limits limits;
    const struct packing *packing; /* or NULL: renumbers the columns of each panel in turn */
    tile_visitor *visit;
    void *context;
    struct run *stack;
    int64_t capacity;

    /* With a packing: the panel's columns, which its tiles show, and their entries in the pattern
     */
    int32_t *columns;
    int64_t *origin;
    int64_t column_capacity, origin_capacity;
};

void tree_destroy(struct tree *tree);

/* Visits the leaves in Z order. False if the visitor said so, or if memory ran out. */
bool tree_walk(struct tree *tree, const struct pattern *pattern, const struct panel *panel,
               enum part part);

#endif
