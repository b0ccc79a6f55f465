/* Who writes where. Settled once, so that a product takes no lock and always adds in one order. */
#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "cpu/rsb/rsb.h"

#include <stdlib.h>

static void note_output(struct route *route, struct range output)
{
    if (!range_holds(route->own, output))
        route->spill = range_hull(route->spill, output);
}

static void route_band(const struct rsb *rsb, struct band *band)
{
    band->routes[FORWARD].spill = band->routes[BACKWARD].spill = (struct range){0, 0};
    for (int64_t p = band->first; p < band->end; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++) {
            const struct stored_leaf *stored = &rsb->leaves[p].items[k];
            note_output(&band->routes[FORWARD], stored->leaf.rows);
            if (stored->mirrored)
                note_output(&band->routes[FORWARD], stored->leaf.cols);
            else if (rsb->engine.symmetry == SYMMETRY_GENERAL)
                note_output(&band->routes[BACKWARD], stored->leaf.cols);
        }
}

void rsb_route(struct rsb *rsb)
{
    for (int t = 0; t < rsb->layout.threads; t++)
        route_band(rsb, &rsb->bands[t]);
}

/* The column where the diagonal of the rectangle meets this row. */
static int32_t column_beside(const struct rsb *rsb, int32_t row)
{
    return rsb->engine.rows ? (int32_t)((int64_t)row * rsb->engine.cols / rsb->engine.rows) : 0;
}

static void assign_panels(struct rsb *rsb)
{
    int64_t p = 0;
    int32_t row = 0;
    for (int t = 0; t < rsb->layout.threads; t++) {
        struct band *band = &rsb->bands[t];
        struct range rows = {row, row};
        for (band->first = p; p < rsb->panel_count && rsb->panels[p].thread == t; p++)
            row = rows.end = rsb->panels[p].rows.end;
        band->end = p;
        band->routes[FORWARD].own = rows;
        band->routes[BACKWARD].own =
            (struct range){column_beside(rsb, rows.begin), column_beside(rsb, rows.end)};
    }
    rsb->bands[rsb->layout.threads - 1].routes[BACKWARD].own.end = rsb->engine.cols;
}

static bool allocate_buffer(struct rsb *rsb, struct band *band)
{
    int64_t elements = 0;
    for (enum direction direction = FORWARD; direction <= BACKWARD; direction++) {
        int64_t size = range_size(band->routes[direction].spill);
        rsb->spills[direction] |= size > 0;
        elements = max64(elements, size * rsb->most_vectors[direction]);
    }
    rsb->engine.workspace_bytes += elements * (int64_t)type_size(rsb->engine.type);
    band->buffer = allocate(elements, type_size(rsb->engine.type));
    return band->buffer;
}

/* Panels may have changed hands since they were encoded. */
static bool allocate_room(struct rsb *rsb, struct band *band)
{
    int64_t slots = 0;
    for (int64_t p = band->first; p < band->end; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++) {
            const struct stored_leaf *stored = &rsb->leaves[p].items[k];
            if (stored->leaf.storage)
                slots = max64(slots,
                              stored->slots + (int64_t)STREAMS * stored->leaf.r * stored->leaf.c);
        }
    free(band->room);
    band->room_bytes = slots * (int64_t)type_size(rsb->engine.type);
    rsb->engine.workspace_bytes += band->room_bytes;
    band->room = slots ? allocate(band->room_bytes, 1) : NULL;
    return band->room || !slots;
}

rsbg_status rsb_schedule(struct rsb *rsb, rsbg_error *error)
{
    rsb->most_vectors[FORWARD] = WORKSPACE_VECTORS;
    rsb->most_vectors[BACKWARD] = (int)clamp64(rsb->layout.vectors, 1, WORKSPACE_VECTORS);
    assign_panels(rsb);
    rsb_route(rsb);
    for (int t = 0; t < rsb->layout.threads; t++)
        if (!allocate_buffer(rsb, &rsb->bands[t]) || !allocate_room(rsb, &rsb->bands[t]))
            return OUT_OF_MEMORY(error, "a plan's workspace");
    return RSBG_OK;
}
