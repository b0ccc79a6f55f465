#include "features/disorder.h"

#include "base/error.h"
#include "base/memory.h"
#include "codec/dictionary.h"
#include "features/ball.h"
#include "features/excerpt.h"
#include "features/feature.h"
#include "matrix/ordering.h"

#include <stdlib.h>

enum { WINDOW_ENTRIES = 512 };

/* Cache lines of x for each entry of a window: meshes in a good order have about 0.1. */
static const double most_lines = 0.22;
/* New vertices for each edge: 0.45 in a honeycomb, the loosest of meshes, and near 1 in a tree. */
static const double most_growth = 0.5;

static bool count_lines(int64_t *lines, const struct excerpt *excerpt, int64_t element_bytes)
{
    const int64_t length = excerpt->shape.length;
    struct dictionary dictionary = {0};
    bool counted = true;
    for (int64_t first = 0; counted && first < excerpt->shape.windows * length; first += length) {
        uint32_t read[WINDOW_ENTRIES];
        for (int64_t n = 0; n < length; n++)
            read[n] = (uint32_t)(excerpt->entries[first + n].column * element_bytes / CACHE_LINE);
        counted = dictionary_encode(&dictionary, read, length, sizeof *read, WINDOW_ENTRIES);
        *lines += dictionary.count;
    }
    dictionary_destroy(&dictionary);
    return counted;
}

static rsbg_status is_scattered(bool *out, const rsbg_matrix *matrix, int64_t element_bytes,
                                rsbg_error *error)
{
    struct excerpt excerpt;
    int64_t lines = 0;
    rsbg_status status = excerpt_take(&excerpt, matrix, WINDOW_ENTRIES, false, error);
    if (status == RSBG_OK && !count_lines(&lines, &excerpt, element_bytes))
        status = OUT_OF_MEMORY(error, "a sample");
    *out = (double)lines > most_lines * (double)(excerpt.shape.windows * excerpt.shape.length);
    free(excerpt.entries);
    return status;
}

static rsbg_status grow_balls(struct ball balls[BALLS], const struct view *view, rsbg_error *error)
{
    if (view_is_remote(view))
        return view->matrix->remote->methods->grow_balls(view->matrix->remote, balls, error);
    struct ball_room *room = allocate(1, sizeof *room);
    if (!room)
        return OUT_OF_MEMORY(error, "a sample");
    for (int n = 0; n < BALLS; n++)
        balls[n] = ball_grow(&view->pattern, n, room);
    free(room);
    return RSBG_OK;
}

static rsbg_status find_disorder(void *answer, const struct view *view, const void *element_bytes,
                                 rsbg_error *error)
{
    bool scattered;
    struct ball balls[BALLS];
    TRY(is_scattered(&scattered, view->matrix, *(const int64_t *)element_bytes, error));
    if (!scattered)
        return RSBG_OK;
    TRY(grow_balls(balls, view, error));
    double edges = 0, vertices = 0;
    for (int n = 0; n < BALLS; n++) {
        edges += balls[n].edges;
        vertices += balls[n].vertices;
    }
    *(bool *)answer = vertices < most_growth * edges;
    return RSBG_OK;
}

rsbg_status is_disordered(bool *out, const struct view *view, int64_t element_bytes,
                          rsbg_error *error)
{
    static const struct feature feature = {sizeof *out, sizeof element_bytes, find_disorder};
    return feature_of(out, &feature, view, &element_bytes, error);
}

static rsbg_status find_ordering(void *order, const struct view *view,
                                 __attribute__((unused)) const void *question, rsbg_error *error)
{
    TRY(matrix_fetch_pattern(view->matrix, error));
    return ordering_find(order, &view->pattern, error);
}

rsbg_status ordering_of(const uint32_t **order, const struct view *view, rsbg_error *error)
{
    static const struct feature feature = {.find = find_ordering};
    struct view whole = *view;
    const void *answer;
    whole.sample = 0;
    TRY(feature_in_place(&answer, &feature, ((size_t)view->pattern.rows + 1) * sizeof **order,
                         &whole, "", error));
    *order = answer;
    return RSBG_OK;
}
