/* The union of a square pattern and its transpose. */
#include "matrix/rows.h"

#include "base/error.h"

#include <stdlib.h>

struct mirroring {
    const struct pattern *given;
    struct pattern image;
    struct indices origin; /* of the image's entries among the given ones */
    struct indices twin;
};

/* Each of these two puts the entries [*k, end) of its side, up to the first column past `last`. */
static inline int64_t put_given(const struct mirroring *mirroring, int64_t *k, int64_t end,
                                int32_t last, int32_t *columns, int64_t at)
{
    const int32_t *from = mirroring->given->columns;
    for (struct indices twin = mirroring->twin; *k < end && from[*k] <= last; ++*k, at++) {
        if (columns) {
            columns[at] = from[*k];
            index_set(twin, at, *k);
        }
    }
    return at;
}

static inline int64_t put_image(const struct mirroring *mirroring, int64_t *k, int64_t end,
                                int32_t last, int32_t *columns, int64_t at)
{
    const int32_t *from = mirroring->image.columns;
    for (struct indices twin = mirroring->twin; *k < end && from[*k] <= last; ++*k, at++) {
        if (columns) {
            columns[at] = from[*k];
            index_set(twin, at, ~index_get(mirroring->origin, *k));
        }
    }
    return at;
}

/* A merge by runs, of which a row has two if one triangle was given. */
static int64_t write_union(const void *context, int32_t row, int32_t *columns, int64_t at)
{
    const struct mirroring *mirroring = context;
    const struct pattern *given = mirroring->given, *image = &mirroring->image;
    int64_t g = given->row_start[row], g_end = given->row_start[row + 1];
    int64_t m = image->row_start[row], m_end = image->row_start[row + 1];
    while (g < g_end && m < m_end) {
        if (given->columns[g] > image->columns[m]) {
            at = put_image(mirroring, &m, m_end, given->columns[g] - 1, columns, at);
        } else {
            at = put_given(mirroring, &g, g_end, image->columns[m], columns, at);
            m += given->columns[g - 1] == image->columns[m];
        }
    }
    at = put_given(mirroring, &g, g_end, INT32_MAX, columns, at);
    return put_image(mirroring, &m, m_end, INT32_MAX, columns, at);
}

rsbg_status pattern_mirror(struct pattern *pattern, struct indices *twin, int threads,
                           rsbg_error *error)
{
    int64_t entries = pattern_entries(pattern);
    if (twin && !indices_allocate(twin, 2 * entries, entries))
        return OUT_OF_MEMORY(error, "mirroring a triangle");
    struct mirroring mirroring = {.given = pattern, .twin = twin ? *twin : (struct indices){0}};
    struct pattern both;
    rsbg_status status = pattern_transpose_indexed(
        &mirroring.image, twin ? &mirroring.origin : NULL, pattern, threads, error);
    if (status == RSBG_OK)
        status = pattern_from_rows(&both, pattern->rows, pattern->cols, write_union, &mirroring,
                                   threads, error);
    if (status == RSBG_OK)
        pattern_replace(pattern, both);
    pattern_destroy(&mirroring.image);
    free(mirroring.origin.array);
    return status;
}
