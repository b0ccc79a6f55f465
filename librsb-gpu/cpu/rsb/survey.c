#include "cpu/rsb/survey.h"

#include "base/error.h"
#include "base/random.h"
#include "machine/team.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_ENTRIES = 1024, SMALL_WINDOW_ENTRIES = 256, LONGEST_GROUPED_ROW = 2048 };

struct surveyor {
    struct survey *survey;
    const struct subject *subject;
    int32_t cols;
    int64_t panel_entries;
    int64_t length; /* of a window, at least; 0 if one window is the whole pattern */

    /* Of the window in hand */
    int64_t entries;
    double weight;
    int stratum;
};

static struct run whole_row(const struct pattern *pattern, int32_t row)
{
    return (struct run){pattern->row_start[row], row, (int32_t)pattern_row_length(pattern, row)};
}

static bool continues_group(const struct pattern *pattern, int32_t row)
{
    return row > 0 && row < pattern->rows && pattern_row_length(pattern, row) > 0 &&
           pattern_row_length(pattern, row - 1) > 0 &&
           runs_resemble(pattern->columns, whole_row(pattern, row - 1), whole_row(pattern, row));
}

/* A window that cut through a group of like rows would count its blocks twice. */
static int64_t next_boundary(const struct pattern *pattern, int64_t entry, int32_t least_row)
{
    int32_t row = pattern_row_of(pattern, entry);
    if (row == pattern->rows || pattern_row_length(pattern, row) > LONGEST_GROUPED_ROW)
        return entry;
    row += entry > pattern->row_start[row];
    row = (int32_t)clamp64(least_row, row, pattern->rows);
    for (int tries = 0; tries < MAX_BLOCK && continues_group(pattern, row); tries++)
        row++;
    return pattern->row_start[row];
}

static struct panel panel_between(const struct pattern *pattern, int64_t begin, int64_t end)
{
    int32_t first = pattern_row_of(pattern, begin);
    struct range rows = {first + (begin > pattern->row_start[first]),
                         pattern_row_of(pattern, end - 1) + 1};
    return (struct panel){rows, begin, end, 0};
}

/* Somewhere in [first, end), and of two strips at least unless its rows are very long. */
static struct panel pick_window(const struct pattern *pattern, int64_t first, int64_t end,
                                int64_t length)
{
    int64_t entries = pattern_entries(pattern);
    int64_t aim = first + random_below(0, (uint64_t)first, end - first - length);
    int64_t begin = next_boundary(pattern, aim, 0);
    if (begin == entries)
        begin = aim;
    int64_t least_row =
        min64((int64_t)pattern_row_of(pattern, begin) + 2 * (int64_t)STRIP, pattern->rows);
    int64_t stop = next_boundary(pattern, min64(begin + length, entries), (int32_t)least_row);
    return panel_between(pattern, begin,
                         min64(stop, begin + 3 * (int64_t)STRIP * LONGEST_GROUPED_ROW));
}

static bool keep_tile(void *context, const struct tile *tile)
{
    const struct surveyor *surveyor = context;
    struct survey *survey = surveyor->survey;
    if (!reserve(&survey->specimens, &survey->capacity, survey->count + 1,
                 sizeof(struct specimen)) ||
        !reserve(&survey->all_runs, &survey->run_capacity, survey->run_count + tile->count,
                 sizeof(struct run)))
        return false;
    memcpy(survey->all_runs + survey->run_count, tile->runs,
           (size_t)tile->count * sizeof(struct run));
    int64_t middle = tile->box.cols.begin + range_size(tile->box.cols) / 2;
    bool wide = surveyor->cols > surveyor->subject->limits.cols;
    int across = wide ? (int)(middle * REGIONS_ACROSS / surveyor->cols) : 0;
    int64_t leaf_entries = clamp64(surveyor->panel_entries * tile->entries / surveyor->entries, 1,
                                   surveyor->subject->limits.entries);
    struct specimen *specimen = &survey->specimens[survey->count++];
    *specimen = (struct specimen){*tile, survey->run_count, surveyor->weight, leaf_entries,
                                  .region = surveyor->stratum * REGIONS_ACROSS + across};
    specimen->tile.frame = tile->matrix;
    survey->run_count += tile->count;
    survey->sampled += tile->entries;
    survey->entries += surveyor->weight * (double)tile->entries;
    survey->runs += surveyor->weight * (double)tile->count;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++)
        if (run == tile->runs || run->row / STRIP != run[-1].row / STRIP)
            survey->visits += surveyor->weight;
    survey->leaves += surveyor->weight * (double)tile->entries / (double)leaf_entries;
    return true;
}

static rsbg_status survey_window(struct surveyor *surveyor, struct tree *tree, int number,
                                 int windows, rsbg_error *error)
{
    const struct subject *subject = surveyor->subject;
    const struct pattern *pattern = subject->pattern;
    int64_t entries = pattern_entries(pattern);
    int64_t first = share_start(entries, number, windows),
            end = share_start(entries, number + 1, windows);
    struct panel window = surveyor->length ? pick_window(pattern, first, end, surveyor->length)
                                           : panel_between(pattern, 0, entries);
    int64_t strata =
        clamp64(entries / min64(max64(surveyor->panel_entries, 1), subject->limits.entries), 1,
                subject->sample ? clamp64(windows / 2, 1, REGIONS_DOWN) : REGIONS_DOWN);
    surveyor->entries = window.end - window.begin;
    surveyor->weight = (double)(end - first) / (double)surveyor->entries;
    surveyor->stratum = (int)(number * strata / windows);
    if (!tree_walk(tree, pattern, &window, subject->triangle ? PART_BELOW_DIAGONAL : PART_ALL))
        return OUT_OF_MEMORY(error, "a survey");
    surveyor->survey->packed_windows[number] = tree->columns;
    tree->columns = NULL;
    tree->column_capacity = 0;
    return RSBG_OK;
}

/* A small sample has shorter windows, so as to have several. */
static int count_windows(int64_t *length, const struct pattern *pattern, int64_t sample)
{
    const int64_t entries = pattern_entries(pattern),
                  most = (int64_t)SURVEY_WINDOWS * WINDOW_ENTRIES;
    const int64_t two_strips = entries / max64(pattern->rows, 1) * 2 * STRIP;
    const int64_t wanted = sample ? min64(sample, most) : most;
    *length = entries <= 2 * wanted
                  ? 0
                  : min64(wanted, max64(wanted / SURVEY_WINDOWS, SMALL_WINDOW_ENTRIES));
    if (!*length)
        return entries > 0;
    return (int)max64(wanted / max64(*length, wanted < most ? two_strips : 0), 1);
}

rsbg_status survey_take(struct survey *survey, const struct subject *subject, rsbg_error *error)
{
    *survey = (struct survey){.threads = subject->threads};
    const struct pattern *pattern = subject->pattern;
    struct surveyor surveyor = {
        survey, subject, subject->packing ? subject->packing->cols : pattern->cols,
        .panel_entries = panel_entries(pattern, subject->limits, subject->threads)};
    struct tree tree = {subject->limits, subject->packing, keep_tile, .context = &surveyor};
    tree.limits.entries = INT64_MAX;
    const int windows = count_windows(&surveyor.length, pattern, subject->sample);
    rsbg_status status = RSBG_OK;
    for (int number = 0; number < windows && status == RSBG_OK; number++)
        status = survey_window(&surveyor, &tree, number, windows, error);
    tree_destroy(&tree);
    for (int64_t k = 0; k < survey->count; k++)
        survey->specimens[k].tile.runs = survey->all_runs + survey->specimens[k].first_run;
    return status;
}

void survey_destroy(struct survey *survey)
{
    free(survey->specimens);
    free(survey->all_runs);
    for (int number = 0; number < SURVEY_WINDOWS; number++)
        free(survey->packed_windows[number]);
    for (int helper = 0; helper < SURVEY_DRAFTS; helper++)
        draft_destroy(&survey->drafts[helper].draft);
}

struct tallying {
    struct survey *survey;
    struct format format;
    int helpers;
};

/* Returns 1 if memory ran out. */
static uint64_t tally_share(const void *context, int64_t helper,
                            __attribute__((unused)) int64_t end)
{
    const struct tallying *t = context;
    for (int64_t k = helper; k < t->survey->count; k += t->helpers) {
        struct specimen *specimen = &t->survey->specimens[k];
        specimen->tally = (struct tally){0};
        if (!encode_tally(&specimen->tally, &t->survey->drafts[helper].draft, &specimen->tile,
                          t->format, specimen->leaf_entries))
            return 1;
    }
    return 0;
}

/* The sum is taken in order, so that threads cannot change it. */
rsbg_status survey_tally(struct tally regions[REGIONS], struct survey *survey, struct format format,
                         rsbg_error *error)
{
    const int helpers =
        (int)clamp64(survey->sampled / 2048, 1, min64(survey->threads, SURVEY_DRAFTS));
    bool tallied =
        !team_sum(helpers, helpers, tally_share, &(struct tallying){survey, format, helpers});
    memset(regions, 0, REGIONS * sizeof *regions);
    for (const struct specimen *s = survey->specimens; s < survey->specimens + survey->count; s++)
        tally_add(&regions[s->region], s->tally, s->weight);
    return tallied ? RSBG_OK : OUT_OF_MEMORY(error, "a survey");
}
