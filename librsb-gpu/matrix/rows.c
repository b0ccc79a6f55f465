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

struct row_loop {
    const struct pattern *pattern;
    int parts;
    rows_work *work;
    rows_count *count;
    const void *context;
};

static void work_on_share(const void *context, int part, int parts)
{
    const struct row_loop *loop = context;
    loop->work(loop->context, pattern_share(loop->pattern, part, parts));
}

void pattern_loop(const struct pattern *pattern, int threads, rows_work *work, const void *context)
{
    team_share(team_of(pattern, threads), work_on_share,
               &(struct row_loop){pattern, .work = work, .context = context});
}

static uint64_t count_in_share(const void *context, int64_t part,
                               __attribute__((unused)) int64_t end)
{
    const struct row_loop *loop = context;
    return loop->count(loop->context, pattern_share(loop->pattern, (int)part, loop->parts));
}

uint64_t pattern_sum(const struct pattern *pattern, int threads, rows_count *work,
                     const void *context)
{
    int parts = team_of(pattern, threads);
    return team_sum(parts, parts, count_in_share,
                    &(struct row_loop){pattern, parts, .count = work, .context = context});
}

struct writing {
    const struct pattern *pattern;
    row_writer *write;
    const void *context;
};

static void count_rows(const void *context, int64_t begin, int64_t end)
{
    const struct writing w = *(const struct writing *)context;
    for (int64_t row = begin; row < end; row++)
        w.pattern->row_start[row + 1] = w.write(w.context, (int32_t)row, NULL, 0);
}

static void write_rows(const void *context, struct row_range rows)
{
    const struct writing w = *(const struct writing *)context;
    for (int32_t row = rows.begin; row < rows.end; row++)
        w.write(w.context, row, w.pattern->columns, w.pattern->row_start[row]);
}

rsbg_status pattern_from_rows(struct pattern *out, int32_t rows, int32_t cols, row_writer *write,
                              const void *context, int threads, rsbg_error *error)
{
    *out = (struct pattern){rows, cols, allocate_to_fill((int64_t)rows + 1, sizeof(int64_t)), NULL};
    if (!out->row_start)
        return OUT_OF_MEMORY(error, "a matrix's indices");
    const struct writing writing = {out, write, context};
    team_loop(team_for(threads, 8 * (int64_t)rows), rows, count_rows, &writing);
    out->row_start[0] = 0;
    for (int32_t row = 0; row < rows; row++)
        out->row_start[row + 1] += out->row_start[row];
    out->columns = allocate_to_fill(pattern_entries(out), sizeof(int32_t));
    if (!out->columns) {
        pattern_destroy(out);
        return OUT_OF_MEMORY(error, "a matrix's indices");
    }
    pattern_loop(out, threads, write_rows, &writing);
    return RSBG_OK;
}

static void follow_range(const void *context, int64_t begin, int64_t end)
{
    const struct indices *pair = context, positions = pair[0], through = pair[1];
    for (int64_t k = begin; k < end; k++)
        index_set(positions, k, index_get(through, index_get(positions, k)));
}

void indices_follow(struct indices positions, int64_t count, struct indices through, int threads)
{
    team_loop(team_for(threads, count), count, follow_range,
              (struct indices[]){positions, through});
}
