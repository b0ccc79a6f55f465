/* List scheduling with a quota of work for each cell. Rows are taken in their natural order, and
 * each goes to the earliest cell that it may join, so cells hold long runs of neighbouring rows. */
#include "solve/schedule.h"

#include "base/error.h"
#include "matrix/rows.h"

#include <math.h>
#include <stdlib.h>

/* In work. At a crossing, a part of x must pass from one lane's cache to another's. */
enum { LARGEST_QUOTA = 1 << 15, SMALLEST_QUOTA = 1 << 9, LEAST_LANE_WORK = 1 << 14 };
enum { MEETING_WORK = 1000, CROSSING_WORK = 6 };

/* Lanes must promise a span below this. */
static const double worthwhile_span = 0.88;

enum { LONGEST_SORTED_ROW = 63, ROWS_AHEAD = 12 };

struct cell {
    int64_t load;
    int32_t depth;     /* the longest chain of dependencies within it */
    int32_t open_step; /* in a step's first cell: no step from this one up to that has room */
};

struct dealer {
    const struct dependencies *graph;
    int lanes;
    int64_t quota;
    uint64_t *seats; /* of each row: its cell, above its depth in 32 bits */
    struct cell *cells;
    int64_t steps, capacity, crossings;
};

static int64_t cell_of(uint64_t seat)
{
    return (int64_t)(seat >> 32);
}

static bool add_step(struct dealer *dealer)
{
    int64_t first = dealer->steps * dealer->lanes;
    if (!reserve(&dealer->cells, &dealer->capacity, first + dealer->lanes, sizeof *dealer->cells))
        return false;
    for (int lane = 0; lane < dealer->lanes; lane++)
        dealer->cells[first + lane] = (struct cell){.open_step = (int32_t)dealer->steps};
    dealer->steps++;
    return true;
}

/* The earliest cell with room from `step` on, and `preferred` if that is as early. The last step
 * is always empty. */
static int64_t open_cell(struct dealer *dealer, int64_t step, int64_t preferred)
{
    struct cell *cells = dealer->cells;
    for (int lanes = dealer->lanes;;) {
        int64_t first = step * lanes;
        if (cells[first].open_step != step) {
            step = cells[first].open_step =
                cells[(int64_t)cells[first].open_step * lanes].open_step;
            continue;
        }
        if (preferred >= first && preferred < first + lanes &&
            cells[preferred].load < dealer->quota)
            return preferred;
        for (int64_t cell = first; cell < first + lanes; cell++)
            if (cells[cell].load < dealer->quota)
                return cell;
        cells[first].open_step++;
    }
}

/* A row may join the cell of its latest dependency, unless it has another in that step. */
static uint64_t find_seat(struct dealer *dealer, int32_t row, int64_t preferred)
{
    const struct pattern *pattern = &dealer->graph->pattern;
    int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
    if (begin == end)
        return (uint64_t)open_cell(dealer, 0, preferred) << 32;
    uint64_t latest = 0;
    for (int64_t k = begin; k < end; k++) {
        uint64_t seat = dealer->seats[pattern->columns[k]];
        latest = seat > latest ? seat : latest;
    }
    int64_t cell = cell_of(latest), step = cell / dealer->lanes, first = step * dealer->lanes;
    bool barred = dealer->cells[cell].load >= dealer->quota;
    for (int64_t k = barred || cell == first ? end : begin; k < end; k++)
        barred |= (uint64_t)(cell_of(dealer->seats[pattern->columns[k]]) - first) <
                  (uint64_t)(cell - first);
    return barred ? (uint64_t)open_cell(dealer, step + 1, preferred) << 32 : latest + 1;
}

static bool lanes_differ(const struct dealer *dealer, int64_t cell, int64_t other)
{
    return cell != other && (int32_t)(cell - other) % dealer->lanes != 0;
}

/* With the row before, which is in cell `last`, and with the farthest dependency. */
static int crossings_of(const struct dealer *dealer, int32_t row, int64_t last)
{
    const struct pattern *pattern = &dealer->graph->pattern;
    int64_t begin = pattern->row_start[row], end = pattern->row_start[row + 1];
    int32_t far = begin == end ? row : pattern->columns[dealer->graph->backward ? end - 1 : begin];
    int64_t cell = cell_of(dealer->seats[row]);
    return lanes_differ(dealer, cell, last) +
           lanes_differ(dealer, cell, cell_of(dealer->seats[far]));
}

static int64_t work_of(const struct dependencies *graph)
{
    return solve_work(graph->pattern.rows, pattern_entries(&graph->pattern));
}

static struct outline outline_of(const struct dealer *dealer)
{
    struct outline outline = {dealer->lanes, dealer->steps, .span = 1};
    int64_t time = FORK_WORK + CROSSING_WORK * dealer->crossings / dealer->lanes;
    for (int64_t step = 0; step < dealer->steps; step++) {
        const struct cell *cells = dealer->cells + step * dealer->lanes;
        int64_t longest = 0;
        for (int lane = 0; lane < dealer->lanes; lane++) {
            longest = max64(longest, cells[lane].load);
            outline.levels += cells[lane].depth;
        }
        time += longest + MEETING_WORK;
    }
    if (dealer->lanes > 1)
        outline.span = (double)time / (double)work_of(dealer->graph);
    return outline;
}

/* A row waits for the seats of its dependencies, which may lie anywhere. */
PREFETCHING void prefetch_seats(const struct dealer *dealer, int64_t n)
{
    const struct pattern *pattern = &dealer->graph->pattern;
    const int64_t row = dealer->graph->backward ? pattern->rows - 1 - n : n;
    for (int64_t k = pattern->row_start[row], end = pattern->row_start[row + 1]; k < end; k++)
        __builtin_prefetch(dealer->seats + pattern->columns[k]);
}

/* Gives up, with an infinite span, once the meetings alone take longer than one lane would. */
static rsbg_status deal(struct outline *outline, struct dealer *dealer, int lanes, int64_t quota,
                        rsbg_error *error)
{
    const struct pattern *pattern = &dealer->graph->pattern;
    int64_t most_steps = min64(work_of(dealer->graph) / MEETING_WORK, INT32_MAX / lanes), last = 0;
    outline->span = INFINITY;
    dealer->lanes = lanes;
    dealer->quota = quota;
    dealer->steps = dealer->crossings = 0;
    for (int32_t n = 0;; n++) {
        if ((n == 0 || last >= (dealer->steps - 1) * lanes) && !add_step(dealer))
            return OUT_OF_MEMORY(error, "a solve's schedule");
        if (lanes > 1 && dealer->steps > most_steps)
            return RSBG_OK;
        if (n == pattern->rows)
            break;
        int32_t row = dealer->graph->backward ? pattern->rows - 1 - n : n;
        prefetch_seats(dealer, min64((int64_t)n + ROWS_AHEAD, pattern->rows - 1));
        uint64_t seat = dealer->seats[row] = find_seat(dealer, row, last);
        dealer->crossings += lanes > 1 ? crossings_of(dealer, row, last) : 0;
        struct cell *cell = &dealer->cells[last = cell_of(seat)];
        cell->load += solve_work(1, pattern_row_length(pattern, row));
        cell->depth = (int32_t)max64(cell->depth, (int32_t)seat + 1);
    }
    dealer->steps--;
    *outline = outline_of(dealer);
    return RSBG_OK;
}

/* Large cells meet seldom, and small ones find more to do at once; past the best size, smaller ones
 * are only worse. Leaves the best deal made. */
static rsbg_status deal_best(struct outline *outline, struct dealer *dealer, int threads,
                             rsbg_error *error)
{
    int64_t work = work_of(dealer->graph), best_quota = 0;
    int lanes = (int)clamp64(work / LEAST_LANE_WORK, 1, threads);
    double best = worthwhile_span;
    for (int64_t quota = min64(LARGEST_QUOTA, work / lanes / 4);
         lanes > 1 && quota >= SMALLEST_QUOTA; quota /= 3) {
        if (best * lanes <= 1.1 + (double)MEETING_WORK / (double)quota)
            break;
        TRY(deal(outline, dealer, lanes, quota, error));
        if (best_quota && outline->span >= best)
            break;
        best_quota = outline->span < best ? quota : best_quota;
        best = fmin(best, outline->span);
    }
    if (!best_quota)
        return deal(outline, dealer, 1, LARGEST_QUOTA, error);
    return best_quota == dealer->quota ? RSBG_OK : deal(outline, dealer, lanes, best_quota, error);
}

struct levelling {
    const uint64_t *seats;
    const int32_t *rows, *first_level; /* of each cell */
    int32_t *levels;
};

static void find_levels(const void *context, int64_t begin, int64_t end)
{
    const struct levelling l = *(const struct levelling *)context;
    for (int64_t n = begin; n < end; n++) {
        uint64_t seat = l.seats[l.rows[n]];
        l.levels[n] = l.first_level[cell_of(seat)] + (int32_t)seat;
    }
}

/* Within a cell rows go by depth, so that neighbours do not wait for each other's results, and
 * then by length, so that the ends of rows can be predicted: a radix sort in two passes. */
static rsbg_status order_rows(struct schedule *schedule, const struct dealer *dealer, int32_t *keys,
                              int threads, rsbg_error *error)
{
    const struct pattern *pattern = &dealer->graph->pattern;
    int32_t rows = pattern->rows, *first_level = schedule->cell_start, *numbers = keys + rows;
    int64_t cells = dealer->steps * dealer->lanes;
    first_level[0] = 0;
    for (int64_t cell = 0; cell < cells; cell++)
        first_level[cell + 1] = first_level[cell] + dealer->cells[cell].depth;
    for (int32_t n = 0; n < rows; n++) {
        numbers[n] = dealer->graph->backward ? rows - 1 - n : n;
        keys[n] = (int32_t)min64(pattern_row_length(pattern, numbers[n]), LONGEST_SORTED_ROW);
    }
    struct pattern by_length, by_level;
    struct coordinates pass = {LONGEST_SORTED_ROW + 1, rows, rows, keys, numbers, NULL};
    TRY(pattern_from_coordinates(&by_length, NULL, pass, threads, error));
    team_loop(team_for(threads, rows), rows, find_levels,
              &(struct levelling){dealer->seats, by_length.columns, first_level, keys});
    pass = (struct coordinates){first_level[cells], rows, rows, keys, by_length.columns, NULL};
    rsbg_status status = pattern_from_coordinates(&by_level, NULL, pass, threads, error);
    for (int64_t cell = 0; status == RSBG_OK && cell <= cells; cell++)
        schedule->cell_start[cell] = (int32_t)by_level.row_start[first_level[cell]];
    schedule->order = by_level.columns;
    free(by_level.row_start);
    pattern_destroy(&by_length);
    return status;
}

static rsbg_status fill_schedule(struct schedule *schedule, const struct dealer *dealer,
                                 int threads, rsbg_error *error)
{
    *schedule =
        (struct schedule){dealer->lanes, dealer->steps, outline_of(dealer).span,
                          allocate(dealer->steps * dealer->lanes + 1, sizeof(int32_t)), NULL};
    int32_t *keys = allocate(dealer->graph->pattern.rows, 2 * sizeof *keys);
    rsbg_status status;
    if (keys && schedule->cell_start)
        status = order_rows(schedule, dealer, keys, threads, error);
    else
        status = OUT_OF_MEMORY(error, "a solve's schedule");
    free(keys);
    return status;
}

/* Without a schedule to fill, it finds the outline alone. */
static rsbg_status plan_lanes(struct schedule *schedule, struct outline *outline,
                              const struct dependencies *graph, int threads, rsbg_error *error)
{
    struct dealer dealer = {graph, .seats = allocate(graph->pattern.rows, sizeof *dealer.seats)};
    if (!dealer.seats)
        return OUT_OF_MEMORY(error, "a solve's schedule");
    rsbg_status status = deal_best(outline, &dealer, threads, error);
    if (status == RSBG_OK && schedule)
        status = fill_schedule(schedule, &dealer, threads, error);
    free(dealer.seats);
    free(dealer.cells);
    return status;
}

rsbg_status schedule_create(struct schedule *schedule, const struct dependencies *graph,
                            int threads, rsbg_error *error)
{
    struct outline outline;
    *schedule = (struct schedule){0};
    return plan_lanes(schedule, &outline, graph, threads, error);
}

rsbg_status schedule_outline(struct outline *outline, const struct dependencies *graph, int threads,
                             rsbg_error *error)
{
    return plan_lanes(NULL, outline, graph, threads, error);
}

void schedule_destroy(struct schedule *schedule)
{
    free(schedule->cell_start);
    free(schedule->order);
}
