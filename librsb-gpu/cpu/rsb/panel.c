#include "cpu/rsb/panel.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

enum {
    ALL_GRIDS = 840,              /* a multiple of every block size */
    WIDEST_LEAF = 78 * ALL_GRIDS, /* leaves room in 16 bits for padding on both sides */
    ROW_WEIGHT = 2,               /* a row costs about as much as this many entries */
    PANELS_PER_THREAD = 16,
    SMALLEST_PANEL = 8 << 10,
    LARGEST_PANEL = 1 << 30 /* so that places within a panel fit 32 bits */
};

static int32_t fit_grids(int64_t elements)
{
    return (int32_t)clamp64(elements - elements % ALL_GRIDS, ALL_GRIDS, WIDEST_LEAF);
}

struct limits limits_for(const struct machine *machine, rsbg_type type, int vectors)
{
    int64_t size = (int64_t)type_size(type);
    return (struct limits){.rows = fit_grids(machine->l2 / 4 / size / (vectors > 1 ? 2 : 1)),
                           .cols = fit_grids(machine->l2 / size),
                           .entries = machine->l2 / 2 / (size + 2),
                           .grain = 1};
}

static int64_t weight_before(const struct pattern *pattern, int64_t row)
{
    return pattern->row_start[row] + ROW_WEIGHT * row;
}

static int64_t shares_per_thread(const struct pattern *pattern, int threads)
{
    int64_t weight = weight_before(pattern, pattern->rows) / threads;
    int64_t wanted = threads == 1 ? 1 : clamp64(weight / SMALLEST_PANEL, 1, PANELS_PER_THREAD);
    return max64(wanted, divide_up(weight, LARGEST_PANEL));
}

int64_t panel_entries(const struct pattern *pattern, struct limits limits, int threads)
{
    int64_t shares = shares_per_thread(pattern, threads) * threads;
    return pattern_entries(pattern) / shares / (pattern->rows / shares / limits.rows + 1);
}

struct cut {
    int32_t row; /* the first that starts at or after `entry` */
    int64_t entry;
};

static struct cut cut_before(const struct pattern *pattern, int64_t row, int grain)
{
    int32_t nearest = (int32_t)min64((row + grain / 2) / grain * grain, pattern->rows);
    return (struct cut){nearest, pattern->row_start[nearest]};
}

/* Between two rows, unless the row there is longer than `longest`. */
static struct cut cut_at_weight(const struct pattern *pattern, int64_t weight, int64_t longest,
                                int grain)
{
    int32_t low = 0, high = pattern->rows - 1;
    while (low < high) {
        int32_t middle = high - (high - low) / 2;
        if (weight_before(pattern, middle) <= weight)
            low = middle;
        else
            high = middle - 1;
    }
    int64_t into = weight - weight_before(pattern, low), length = pattern_row_length(pattern, low);
    if (length > longest && into > 0 && into < length)
        return (struct cut){low + 1, pattern->row_start[low] + into};
    return cut_before(pattern, (int64_t)low + (2 * into > length), grain);
}

struct cutter {
    const struct pattern *pattern;
    struct limits limits;
    struct cut last;
    struct panel *panels;
    int64_t count, capacity;
};

static bool add_panel(struct cutter *cutter, struct cut to, int thread)
{
    struct cut from = cutter->last;
    if (to.row < from.row || to.entry < from.entry ||
        (to.row == from.row && to.entry == from.entry))
        return true;
    if (!reserve(&cutter->panels, &cutter->capacity, cutter->count + 1, sizeof(struct panel)))
        return false;
    cutter->panels[cutter->count++] =
        (struct panel){{from.row, to.row}, from.entry, to.entry, thread};
    cutter->last = to;
    return true;
}

/* As few equal panels as the limit on rows allows. */
static bool add_share(struct cutter *cutter, struct cut to, int thread)
{
    int grain = cutter->limits.grain;
    int64_t first = cutter->last.row, rows = to.row - first;
    int64_t panels = divide_up(rows, cutter->limits.rows - 2 * grain);
    for (int64_t k = 1; k < panels; k++) {
        struct cut cut = cut_before(cutter->pattern, first + share_start(rows, k, panels), grain);
        if (!add_panel(cutter, cut, thread))
            return false;
    }
    return add_panel(cutter, to, thread);
}

rsbg_status panels_cut(struct panel **out, int64_t *count, const struct pattern *pattern,
                       struct limits limits, int threads, rsbg_error *error)
{
    struct cutter cutter = {.pattern = pattern, .limits = limits};
    int64_t each = shares_per_thread(pattern, threads), shares = each * threads;
    int64_t weight = weight_before(pattern, pattern->rows);
    int64_t longest = min64(weight / threads / 4, LARGEST_PANEL);
    for (int64_t share = 1; share <= shares && pattern->rows > 0; share++) {
        struct cut to = {pattern->rows, pattern_entries(pattern)};
        if (share < shares)
            to = cut_at_weight(pattern, share_start(weight, share, shares), longest, limits.grain);
        if (!add_share(&cutter, to, (int)((share - 1) / each))) {
            free(cutter.panels);
            return OUT_OF_MEMORY(error, "a plan's panels");
        }
    }
    *out = cutter.panels;
    *count = cutter.count;
    return RSBG_OK;
}

/* The longest thread's seconds. With `total`, each panel goes to the thread whose even share holds
 * its middle; with `move`, it stays there. */
static double longest_thread(struct panel *panels, const double *seconds, int64_t count,
                             int threads, double total, bool move)
{
    double before = 0, load = 0, longest = 0;
    for (int64_t p = 0, previous = 0; p < count; p++) {
        int thread = panels[p].thread;
        if (total > 0)
            thread = (int)fmin((before + seconds[p] / 2) / total * threads, threads - 1);
        load = (thread == previous ? load : 0) + seconds[p];
        longest = fmax(longest, load);
        before += seconds[p];
        previous = thread;
        if (move)
            panels[p].thread = thread;
    }
    return longest;
}

void panels_balance(struct panel *panels, const double *seconds, int64_t count, int threads)
{
    double total = 0;
    for (int64_t p = 0; p < count; p++)
        total += seconds[p];
    double now = longest_thread(panels, seconds, count, threads, 0, false);
    if (longest_thread(panels, seconds, count, threads, total, false) < 0.98 * now)
        longest_thread(panels, seconds, count, threads, total, true);
}

static int32_t first_row(const struct pattern *pattern, const struct panel *panel)
{
    return panel->rows.begin - (panel->begin < pattern->row_start[panel->rows.begin]);
}

/* Its first column and its diagonal are about to be looked for. */
PREFETCHING void prefetch_row(const struct pattern *pattern, int64_t row)
{
    const int32_t *columns = pattern->columns + pattern->row_start[row];
    for (int64_t third = 0; third < 3; third++)
        __builtin_prefetch(columns + third * pattern_row_length(pattern, row) / 3);
}

int64_t panel_runs(struct run *runs, const struct pattern *pattern, const struct panel *panel,
                   enum part part)
{
    int64_t count = 0;
    for (int32_t row = first_row(pattern, panel); row < panel->rows.end; row++) {
        int64_t begin = max64(pattern->row_start[row], panel->begin);
        int64_t end = min64(pattern->row_start[row + 1], panel->end);
        if (part)
            prefetch_row(pattern, min64((int64_t)row + 12, pattern->rows - 1));
        int64_t diagonal = part ? first_column_from(pattern->columns, begin, end, row) : end;
        if (part == PART_DIAGONAL) {
            begin = diagonal;
            end = diagonal + (diagonal < end && pattern->columns[diagonal] == row);
        } else
            end = diagonal;
        runs[count] = (struct run){begin, row, (int32_t)(end - begin)};
        count += end > begin;
    }
    return count;
}

struct tile panel_tile(const struct pattern *pattern, const struct panel *panel, enum part part)
{
    struct box matrix = {{0, pattern->rows}, {0, pattern->cols}};
    struct box frame = {
        {first_row(pattern, panel), panel->rows.end},
        {0, part == PART_ALL ? pattern->cols : (int32_t)min64(panel->rows.end, pattern->cols)}};
    return (struct tile){.columns = pattern->columns, .frame = frame, .matrix = matrix};
}
