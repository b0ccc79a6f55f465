/* How fast a square pattern's graph grows around a vertex. In a mesh, most edges lead back to what
 * has been seen; in a graph that no ordering can help, most lead somewhere new. The host and a
 * GPU's kernels share this. */
#ifndef RSBG_FEATURES_BALL_H
#define RSBG_FEATURES_BALL_H

#include "matrix/pattern.h"

enum { BALLS = 8, BALL_EDGES = 1536, BALL_PLACES = 4096 };

struct ball {
    int32_t edges, vertices;
};

struct ball_room {
    int32_t queue[BALL_EDGES + 1];
    uint16_t places[BALL_PLACES]; /* in the queue, plus one */
};

ANYWHERE void ball_admit(struct ball *ball, struct ball_room *room, int32_t vertex)
{
    uint32_t at = ((uint32_t)vertex * 2654435761U >> 16) % BALL_PLACES;
    while (room->places[at] && room->queue[room->places[at] - 1] != vertex)
        at = (at + 1) % BALL_PLACES;
    if (room->places[at])
        return;
    room->queue[ball->vertices++] = vertex;
    room->places[at] = (uint16_t)ball->vertices;
}

/* Breadth first, from the n-th of BALLS places. */
ANYWHERE struct ball ball_grow(const struct pattern *a, int n, struct ball_room *room)
{
    struct ball ball = {0, 0};
    for (int at = 0; at < BALL_PLACES; at++)
        room->places[at] = 0;
    ball_admit(&ball, room, a->columns[random_below(1, (uint64_t)n, pattern_entries(a))]);
    for (int32_t next = 0; next < ball.vertices; next++) {
        const int32_t row = room->queue[next];
        if (pattern_row_length(a, row) > pattern_longest_ordinary_row(a))
            continue;
        for (int64_t k = a->row_start[row]; k < a->row_start[row + 1]; k++) {
            if (ball.edges == BALL_EDGES)
                return ball;
            ball.edges += a->columns[k] != row;
            ball_admit(&ball, room, a->columns[k]);
        }
    }
    return ball;
}

#endif
