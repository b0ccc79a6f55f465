#include "gpu/model/study.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "features/feature.h"
#include "gpu/remote.h"
#include "machine/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- On the host ---- */

struct probing {
    struct findings *found;
    const struct pattern *pattern;
    size_t size;
    pthread_mutex_t *lock;
};

static void count_slices(const void *context, int64_t begin, int64_t end)
{
    const struct probing *p = context;
    struct row_census own = {0}, *total = &p->found->census;
    for (int64_t row = begin * SLICE_LANES; row < min64(end * SLICE_LANES, p->pattern->rows);
         row++) {
        const int64_t length = pattern_row_length(p->pattern, row);
        own.rows[length_class(length)]++;
        own.entries[length_class(length)] += (uint32_t)length;
        if (row % SLICE_LANES)
            continue;
        const struct slice_census slice = census_of_slice(p->pattern, row);
        own.longest = longer_of(own.longest, slice.longest);
        own.padded += slice.padded;
        own.idle += slice.idle;
    }
    pthread_mutex_lock(p->lock);
    for (int n = 0; n < LENGTH_CLASSES; n++) {
        total->rows[n] += own.rows[n];
        total->entries[n] += own.entries[n];
    }
    total->longest = longer_of(total->longest, own.longest);
    total->padded += own.padded;
    total->idle += own.idle;
    pthread_mutex_unlock(p->lock);
}

static void run_probes(const void *context, int64_t begin, int64_t end)
{
    const struct probing *p = context;
    struct probe_room room = {0};
    for (int64_t n = begin; n < end; n++)
        run_probe(p->found, p->pattern, (int)n, p->size, &room);
}

static void probe_on_host(struct findings *found, const struct view *view)
{
    const struct pattern *pattern = &view->pattern;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct probing probing = {found, pattern, type_size(view->matrix->type), &lock};
    team_loop(pattern->rows > 1 << 15 ? view->threads : 1, divide_up(pattern->rows, SLICE_LANES),
              count_slices, &probing);
    if (pattern_entries(pattern))
        team_loop_uneven(view->threads, PROBE_COUNT, 8, run_probes, &probing);
}

/* How many columns come up once, twice and so on in runs of entries. */
struct uses {
    int64_t runs;
    uint32_t counters;
    uint32_t columns_with[MOST_USES + 1];
};

static rsbg_status count_uses_on_host(struct uses *uses, const struct pattern *pattern,
                                      rsbg_error *error)
{
    const int64_t entries = pattern_entries(pattern);
    uint8_t *counts = allocate_zeroed(uses->counters, 1);
    if (!counts)
        return OUT_OF_MEMORY(error, "counting columns");
    uses->columns_with[0] = uses->counters;
    for (int64_t n = 0; n < uses->runs; n++)
        for (int64_t k = sampled_run(entries, n, uses->runs), end = min64(k + SAMPLED_RUN, entries);
             k < end; k++) {
            uint8_t *count = &counts[(uint32_t)pattern->columns[k] % uses->counters];
            uses->columns_with[*count]--;
            *count = (uint8_t)(*count + (*count < UINT8_MAX));
            uses->columns_with[*count]++;
        }
    free(counts);
    return RSBG_OK;
}

/* ---- On the GPU ---- */

static rsbg_status probe_there(struct gpu_remote *remote, struct queue *queue, void *found)
{
    const struct setup setup = {.source = remote->csr, .sample.findings = remote->findings};
    queue_clear(queue, remote->findings, sizeof(struct row_census));
    queue_stage(queue, take_census_stage, &setup, remote->csr.pattern.rows);
    queue_stage(queue, run_probes_stage, &setup, PROBE_COUNT);
    return queue_read(queue, found, remote->findings, sizeof *remote->findings);
}

static rsbg_status count_uses_there(struct gpu_remote *remote, struct queue *queue, void *context)
{
    struct uses *uses = context;
    uint32_t *memory =
        queue_allocate(queue, ((int64_t)uses->counters + MOST_USES + 1) * (int64_t)sizeof *memory);
    TRY(queue->status);
    queue_column_uses(
        queue,
        &(struct setup){.source = remote->csr,
                        .sample = {.uses = memory + MOST_USES + 1, uses->counters, memory}},
        uses->runs);
    queue_read(queue, uses->columns_with, memory, sizeof uses->columns_with);
    queue->gpu->module->release(RESOURCE_MEMORY, memory);
    for (int k = UINT8_MAX + 1; k <= MOST_USES; k++)
        uses->columns_with[UINT8_MAX] += uses->columns_with[k];
    return queue->status;
}

/* ---- Conclusions ---- */

static void add_up(struct gpu_study *study, const struct findings *found)
{
    for (int n = 0; n < SAMPLED_SLICES; n++) {
        study->lines += found->slices[n].lines / SAMPLED_SLICES;
        study->sectors += found->slices[n].sectors / SAMPLED_SLICES;
        study->wide += found->slices[n].wide / SAMPLED_SLICES;
        study->diagonal += found->slices[n].diagonal / SAMPLED_SLICES;
        study->diagonal_padding += found->slices[n].diagonal_padding / SAMPLED_SLICES;
    }
    for (int r = 1; r <= MAX_BLOCK; r++) {
        for (int n = 0; n < SAMPLED_GROUPS; n++) {
            const double share =
                ceil(found->groups[n].rows / r) / found->groups[n].rows / SAMPLED_GROUPS;
            study->group_share[r - 1] += share;
            study->off_grid[r - 1][0] += share;
            study->off_grid[r - 1][r - 1] += r > 1 ? share * found->groups[n].cover[r - 1] : 0;
        }
        study->longest_off_grid[r - 1] =
            (double)longest_length(&found->census) * found->longest_cover[r - 1];
    }
    memcpy(study->longest_blocks, found->longest_blocks, sizeof study->longest_blocks);
    memcpy(study->last_blocks, found->last_blocks, sizeof study->last_blocks);
}

/* The columns that a sample has most often are taken to be the hot ones. After Good and Turing,
 * those that it has k times hold as much of the matrix as those with k + 1 hold of the sample. */
static rsbg_status sample_hot_columns(struct gpu_study *study, const struct view *view,
                                      int64_t room, rsbg_error *error)
{
    const int64_t runs = clamp64(pattern_entries(&view->pattern) / SAMPLED_RUN, 1, max64(room, 1));
    struct uses uses = {runs,
                        .counters = (uint32_t)min64(view->pattern.cols, 16 * runs * SAMPLED_RUN)};
    TRY(view_is_remote(view) ? gpu_remote_do(view->matrix->remote, count_uses_there, &uses, error)
                             : count_uses_on_host(&uses, &view->pattern, error));
    const double samples = (double)min64(runs * SAMPLED_RUN, pattern_entries(&view->pattern));
    int64_t left_out = uses.counters - room;
    study->hot = 1;
    for (int k = 0; k < UINT8_MAX && left_out > 0; left_out -= uses.columns_with[k++])
        study->hot -= fmin(1, (double)left_out / fmax(1, uses.columns_with[k])) * (k + 1) *
                      uses.columns_with[k + 1] / samples;
    study->hot = fmax(0, study->hot);
    return RSBG_OK;
}

static rsbg_status find_study(void *answer, const struct view *view, const void *hot_room,
                              rsbg_error *error)
{
    struct gpu_study *study = answer;
    struct findings *found = allocate_zeroed(1, sizeof *found);
    if (!found)
        return OUT_OF_MEMORY(error, "a sample");
    rsbg_status status = RSBG_OK;
    if (view_is_remote(view))
        status = gpu_remote_do(view->matrix->remote, probe_there, found, error);
    else
        probe_on_host(found, view);
    study->type = view->matrix->type;
    study->census = found->census;
    if (status == RSBG_OK && pattern_entries(&view->pattern))
        add_up(study, found);
    free(found);
    /* Hot columns save nothing where rows share their reads of x anyway. */
    if (status != RSBG_OK || study->sectors < 0.25)
        return status;
    return sample_hot_columns(study, view, *(const int64_t *)hot_room, error);
}

rsbg_status gpu_study_of(struct gpu_study *study, const struct view *view,
                         const struct gpu_properties *gpu, rsbg_error *error)
{
    static const struct feature feature = {sizeof *study, sizeof(int64_t), find_study};
    struct view whole = *view;
    whole.triangle = false;
    TRY(feature_of(study, &feature, view, &(int64_t){hot_column_room(view->matrix->type, gpu)},
                   error));
    study->rows = view->pattern.rows;
    study->cols = view->pattern.cols;
    study->entries = (double)pattern_entries(&view->pattern);
    study->gpu = gpu;
    return fill_of(&study->fill, &whole, error);
}

/* ---- A band ---- */

/* Between whole numbers of blocks, some rows have one more than the others. */
static struct row_census census_of_band(double rows, double length, int c)
{
    const double shorter = c * floor(length / c), longer_rows = rows * (length - shorter) / c;
    const double longest = c * ceil(length / c);
    struct row_census census = {.longest = (uint64_t)longest << 32, (uint64_t)(rows * longest)};
    census.rows[1] = (uint32_t)longer_rows;
    census.rows[0] = (uint32_t)rows - census.rows[1];
    census.entries[0] = census.rows[0] * (uint32_t)shorter;
    census.entries[1] = census.rows[1] * (uint32_t)longest;
    return census;
}

/* A slice reads a run of x that is as long as its rows and their lanes, and moves along by a row's
 * length. */
struct gpu_study gpu_study_of_band(struct gpu_variant v, rsbg_type type, double width, double bytes,
                                   const struct gpu_properties *gpu)
{
    const double size = (double)type_size(type), row_bytes = width * (size + 2.0 / (v.r * v.c));
    const double length = is_triangle(v) ? fmax(width, 2 * width - v.c) : width;
    const double rows = SLICE_LANES * ceil(fmin(bytes, 4e9) / (row_bytes + 2 * size) / SLICE_LANES);
    const int lanes = 1 << sampled_split((int64_t)ceil(length)), together = SLICE_LANES / lanes;
    struct gpu_study band = {rows,
                             rows,
                             rows * length,
                             type,
                             gpu,
                             .census = census_of_band(rows, length, v.c),
                             .lines =
                                 (1 + (together + lanes - 2) * size / LINE_BYTES) / SLICE_LANES,
                             .sectors = (1 / length + 1.0 / together) * size / SECTOR_BYTES,
                             .diagonal = 1};
    band.fill.ratio[v.r - 1][v.c - 1] = 1;
    return band;
}
