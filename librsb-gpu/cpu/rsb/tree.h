/* The quad-tree of one panel. */
#ifndef RSBG_CPU_RSB_TREE_H
#define RSBG_CPU_RSB_TREE_H

#include "cpu/rsb/panel.h"

/* False stops the walk. The tile's runs last only until it returns. */
typedef bool tile_visitor(void *context, const struct tile *tile);

/* The stack is kept from one panel to the next, and is the caller's to free. */
struct tree {
    struct limits limits;
    tile_visitor *visit;
    void *context;
    struct run *stack;
    int64_t capacity;
};

/* Visits the leaves in Z order. False if the visitor said so, or if memory ran out. */
bool tree_walk(struct tree *tree, const struct pattern *pattern, const struct panel *panel,
               enum part part);

#endif
