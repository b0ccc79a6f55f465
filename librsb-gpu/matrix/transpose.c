/* While a result is built, row_start[row + 1] holds first the row's length, then its next free
 * place, and so at last its end. */
#include "matrix/sorter.h"

#include "base/error.h"

#include <stdlib.h>

rsbg_status pattern_from_coordinates(struct pattern *out, struct indices *origin,
                                     struct coordinates entries, int threads, rsbg_error *error)
{
    TRY(pattern_create(out, entries.rows, entries.cols, entries.count, error));
    struct sorter sorter;
    if ((origin && !indices_allocate(origin, entries.count, entries.count)) ||
        !sorter_create(&sorter, entries, threads)) {
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "sorting a matrix's entries");
    }
    int64_t *next = out->row_start + 1;
    sorter_count(&sorter, next);
    for (int64_t row = 0, total = 0; row < out->rows; row++) {
        total += next[row];
        next[row] = total - next[row];
    }
    sorter_place(&sorter, next, out->columns, origin ? *origin : (struct indices){0}, false);
    free(sorter.extents);
    return RSBG_OK;
}

rsbg_status pattern_transpose(struct pattern *out, int64_t **origin, const struct pattern *pattern,
                              int threads, rsbg_error *error)
{
    struct indices wide = {.wide = true};
    rsbg_status status = pattern_from_coordinates(
        out, origin ? &wide : NULL, coordinates_of_transpose(pattern), threads, error);
    if (origin)
        *origin = wide.array;
    return status;
}
