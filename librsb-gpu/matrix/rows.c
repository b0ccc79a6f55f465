#include "matrix/rows.h"

#include "base/error.h"

#include <stdlib.h>

static int32_t share_begin(const struct pattern *pattern, int part, int parts)
{
    return part ? pattern_row_of(pattern, share_start(pattern_entries(pattern), part, parts)) : 0;
}

struct row_range pattern_share(const struct pattern *pattern, int part, int parts)
{
    return (struct row_range){share_begin(pattern, part, parts),
                              share_begin(pattern, part + 1, parts)};
}

static void count_rows(struct pattern *pattern, row_writer *write, const void *context, int threads)
{
    int64_t *start = pattern->row_start;
#pragma omp parallel for num_threads(team_for(threads, 8 * (int64_t)pattern->rows))
    for (int32_t row = 0; row < pattern->rows; row++)
        start[row + 1] = write(context, row, NULL, 0);
    start[0] = 0;
    for (int32_t row = 0; row < pattern->rows; row++)
        start[row + 1] += start[row];
}

rsbg_status pattern_from_rows(struct pattern *out, int32_t rows, int32_t cols, row_writer *write,
                              const void *context, int threads, rsbg_error *error)
{
    *out = (struct pattern){rows, cols, allocate((int64_t)rows + 1, sizeof(int64_t)), NULL};
    if (!out->row_start)
        return OUT_OF_MEMORY(error, "a matrix's indices");
    count_rows(out, write, context, threads);
    out->columns = allocate(pattern_entries(out), sizeof(int32_t));
    if (!out->columns) {
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "a matrix's indices");
    }
    int parts = team_of(out, threads);
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        struct row_range share = pattern_share(out, part, parts);
        for (int32_t row = share.begin; row < share.end; row++)
            write(context, row, out->columns, out->row_start[row]);
    }
    return RSBG_OK;
}
