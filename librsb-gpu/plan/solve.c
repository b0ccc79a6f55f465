#include "plan/solve.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/record.h"
#include "solve/cost.h"
#include "solve/triangle.h"

/* Of the reads of x, those that miss a cache of about `capacity` elements, in which each line has
 * one place. */
static double distant_share(const struct pattern *pattern, int64_t capacity)
{
    enum { LINES = 1 << 12 };
    uint16_t held[LINES] = {0}; /* the upper bits of a line's number */
    int shift = 63 - __builtin_clzll((uint64_t)max64(1, capacity / LINES));
    int64_t misses = 0;
    for (int32_t row = 0; row < pattern->rows; row++) {
        held[(row >> shift) % LINES] = (uint16_t)((row >> shift) / LINES);
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            uint32_t line = (uint32_t)pattern->columns[k] >> shift;
            misses += held[line % LINES] != (uint16_t)(line / LINES);
            held[line % LINES] = (uint16_t)(line / LINES);
        }
    }
    return (double)misses / (double)max64(1, pattern_entries(pattern));
}

static rsbg_status count(struct solve_counts *counts, const rsbg_matrix *matrix, bool upper,
                         const struct device *device, const rsbg_options *options,
                         rsbg_error *error)
{
    struct dependencies graph;
    TRY(triangle_dependencies(&graph, &matrix->pattern, upper, options->op != RSBG_NO_TRANS,
                              device->threads, error));
    *counts = (struct solve_counts){
        .type = matrix->type,
        .vectors = (int)max64(1, options->vectors),
        .rows = graph.pattern.rows,
        .entries = (double)(pattern_entries(&graph.pattern) + graph.pattern.rows),
        .distant =
            distant_share(&graph.pattern, device->machine.l2 / (int64_t)type_size(matrix->type))};
    rsbg_status status = schedule_outline(&counts->outline, &graph, device->threads, error);
    pattern_destroy(&graph.pattern);
    return status;
}

static void describe(rsbg_record *map, const struct solve_counts *counts, const struct site *site,
                     const rsbg_options *options)
{
    double seconds = solve_seconds(counts, site->calibration, &site->device);
    double flops = counts->entries * counts->vectors * type_flops(counts->type);
    record_add_integer(map, "rows", (int64_t)counts->rows);
    record_add_integer(map, "entries", (int64_t)counts->entries);
    record_add_text(map, "type", type_names[counts->type]);
    record_add_text(map, "op", transpose_names[options->op]);
    record_add_integer(map, "vectors", counts->vectors);
    site_describe(site, counts->type, map);
    record_add_integer(map, "threads", counts->outline.lanes);
    record_add_integer(map, "steps", counts->outline.steps);
    record_add_real(map, "span", counts->outline.span);
    record_add_real(map, "expected_bytes", solve_bytes(counts));
    record_add_real(map, "seconds", seconds);
    record_add_real(map, "mflops", seconds > 0 ? 1e-6 * flops / seconds : 0);
}

rsbg_status predict_solve(rsbg_record **out, const rsbg_matrix *matrix, bool upper,
                          const struct site *site, const rsbg_options *options, rsbg_error *error)
{
    struct solve_counts counts;
    TRY(count(&counts, matrix, upper, &site->device, options, error));
    rsbg_record *root = record_create();
    describe(root, &counts, site, options);
    return record_finish(out, root, error);
}
