#include "cpu/model/study.h"

#include "base/error.h"
#include "base/scalar.h"
#include "cpu/rsb/coding.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TRIALS = MAX_BLOCK * MAX_BLOCK + blocks_kernels };

rsbg_status study_trial(const struct trial **out, struct study *study, struct format format,
                        rsbg_error *error)
{
    struct trial *trial = study->trials;
    while (trial < study->trials + study->trial_count && !format_equals(trial->format, format))
        trial++;
    if (trial == study->trials + study->trial_count) {
        trial->format = format;
        TRY(survey_tally(trial->regions, &study->survey, format, error));
        study->trial_count++;
    }
    *out = trial;
    return RSBG_OK;
}

struct tally trial_total(const struct trial *trial)
{
    struct tally total = {0};
    for (int region = 0; region < REGIONS; region++)
        tally_add(&total, trial->regions[region], 1);
    return total;
}

/* Where rows change their length is much the same for all shapes, but a triangle's rows differ even
 * within a block. The trials of groups have seen through that. */
double study_changes(const struct study *study)
{
    double least = INFINITY;
    for (const struct trial *at = study->trials; at < study->trials + study->trial_count; at++)
        if (at->format.encoding == &groups_encoding)
            least = fmin(least, trial_total(at).uneven);
    return least;
}

struct leader {
    const struct trial *trial;
    double seconds;
};

/* The first trial is of coordinates, whose steps are the entries. */
static double entries_in(const struct study *study, int region)
{
    return study->trials->regions[region].steps;
}

static struct conditions conditions_for(const struct study *study, struct format format,
                                        struct tally tally, double entries)
{
    struct conditions conditions = study->conditions;
    if (table_is_doubtful(conditions.codec, format, tally_values(tally, format) / fmax(1, entries)))
        conditions.codec = CODEC_NONE;
    return conditions;
}

static rsbg_status challenge(struct leader *leader, const struct trial **tried, struct study *study,
                             struct format format, int region, rsbg_error *error)
{
    TRY(study_trial(tried, study, format, error));
    const struct tally tally = (*tried)->regions[region];
    const struct conditions conditions =
        conditions_for(study, format, tally, entries_in(study, region));
    const double seconds = leaves_price(&conditions, format, tally);
    if (!leader->trial || seconds < leader->seconds)
        *leader = (struct leader){*tried, seconds};
    return RSBG_OK;
}

/* Whether the region has blocks with this many entries to spare it a good part of its steps. */
static bool saves_steps(const struct trial *larger, const struct trial *smaller, int region)
{
    return larger->regions[region].steps < 0.8 * smaller->regions[region].steps;
}

/* First the height, then the width; each only if a size of two already shows a gain. The matrix's
 * own square may win though its height does not. */
static rsbg_status find_shape(struct leader *best, struct study *study,
                              const struct cpu_encoding *encoding, int region, rsbg_error *error)
{
    const struct trial *single, *tried;
    TRY(challenge(best, &single, study, (struct format){encoding, 1, 1}, region, error));
    int own = 1;
    for (int r = 2; r <= MAX_BLOCK; r++) {
        TRY(challenge(best, &tried, study, (struct format){encoding, r, 1}, region, error));
        if (r == 2 && !saves_steps(tried, single, region))
            break;
        own = r * tried->regions[region].steps <= OWN_FILL * entries_in(study, region) ? r : own;
    }
    single = best->trial;
    for (int c = 2; c <= MAX_BLOCK; c++) {
        TRY(challenge(best, &tried, study, (struct format){encoding, single->format.r, c}, region,
                      error));
        if (c == 2 && !saves_steps(tried, single, region))
            break;
    }
    return challenge(best, &tried, study, (struct format){encoding, own, own}, region, error);
}

/* Only square blocks have tables, and that search may have passed them by. */
static rsbg_status try_squares(struct leader *best, struct study *study,
                               const struct cpu_encoding *encoding, int region, rsbg_error *error)
{
    const struct trial *tried;
    for (struct format square = {encoding, 2, 2};
         coding_applies(study->conditions.codec, form_of(square), square.r, square.c);
         square.c = ++square.r)
        TRY(challenge(best, &tried, study, square, region, error));
    return RSBG_OK;
}

/* The encodings that are offered to leaves at least so readily, each in its first shape. */
static bool next_for_leaves(struct format *format, struct variants *all, unsigned readiness)
{
    for (struct variant variant; variants_next(&variant, all);)
        if ((*format = format_of(variant)).encoding->to_leaves >= readiness &&
            (variant.encoding->shapes == SHAPES_ONE || variant.r * variant.c == 1))
            return true;
    return false;
}

static rsbg_status choose_for_region(struct study *study, int region, rsbg_error *error)
{
    struct variants all = device_variants(study->conditions.device, 0);
    struct leader best = {0};
    const struct trial *tried;
    for (struct format format; next_for_leaves(&format, &all, OFFERED_IF_CHOSEN);)
        TRY(form_of(format) & BLOCKED ? find_shape(&best, study, format.encoding, region, error)
                                      : challenge(&best, &tried, study, format, region, error));
    if (codec_has_tables(study->conditions.codec) && best.trial &&
        form_of(best.trial->format) & BLOCKED)
        TRY(try_squares(&best, study, best.trial->format.encoding, region, error));
    study->mixture.choices[region] = best.trial;
    return RSBG_OK;
}

/* Priced where it was chosen, if anywhere. */
static void add_offer(struct study *study, const struct trial *trial)
{
    struct menu *menu = &study->mixture.menu;
    for (int k = 0; k < menu->count; k++)
        if (format_equals(menu->offers[k].format, trial->format))
            return;
    struct tally chosen = {0};
    double entries = 0;
    for (int region = 0; region < REGIONS; region++)
        if (study->mixture.choices[region] == trial) {
            tally_add(&chosen, trial->regions[region], 1);
            entries += entries_in(study, region);
        }
    const struct conditions conditions = conditions_for(study, trial->format, chosen, entries);
    if (menu->count < MENU_SIZE)
        menu->offers[menu->count++] = kernel_offer(&conditions, trial->format,
                                                   chosen.steps > 0 ? chosen : trial_total(trial));
}

/* Some formats are always on it, for the leaves that no window fell in. */
rsbg_status study_draw_up_menu(struct study *study, rsbg_error *error)
{
    struct variants all = device_variants(study->conditions.device, 0);
    const struct trial *trial;
    study->mixture = (struct mixture){0};
    TRY(study_trial(&trial, study, FORMAT_COO, error));
    for (int region = 0; region < REGIONS; region++)
        if (trial->regions[region].steps > 0)
            TRY(choose_for_region(study, region, error));
    for (struct format format; next_for_leaves(&format, &all, ALWAYS_OFFERED);) {
        TRY(study_trial(&trial, study, format, error));
        add_offer(study, trial);
    }
    for (int region = 0; region < REGIONS; region++)
        if (study->mixture.choices[region])
            add_offer(study, study->mixture.choices[region]);
    return RSBG_OK;
}

struct conditions study_conditions_for(const struct study *study, double bytes)
{
    struct conditions conditions = study->conditions;
    const double elements = study->view->pattern.rows + columns_read(study->view);
    conditions_settle(&conditions,
                      bytes + elements * (double)type_size(conditions.type) * conditions.vectors);
    return conditions;
}

rsbg_status study_open(struct study *study, const struct problem *problem, const struct view *view,
                       rsbg_error *error)
{
    *study = (struct study){view, conditions_of(problem, view),
                            .trials = allocate(MOST_TRIALS, sizeof *study->trials)};
    struct conditions *conditions = &study->conditions;
    const struct pattern *pattern = &view->pattern;
    const struct device *device = conditions->device;
    if (!study->trials)
        return OUT_OF_MEMORY(error, "a survey");
    const struct subject subject = {
        pattern,
        view->pending,
        view->triangle,
        limits_for(&device->machine, conditions->type, conditions->vectors),
        conditions->threads,
        view->sample};
    TRY(survey_take(&study->survey, &subject, error));
    *conditions = study_conditions_for(study, study->survey.entries *
                                                  (double)(type_size(conditions->type) + 2));
    return RSBG_OK;
}

void study_close(struct study *study)
{
    free(study->trials);
    survey_destroy(&study->survey);
}

/* A single format is priced as a typical strip. */
rsbg_status menu_for(struct menu *menu, const struct problem *problem, const struct view *view,
                     struct variant variant, rsbg_error *error)
{
    const struct format format = format_of(variant);
    if (!is_mixed(format)) {
        struct conditions conditions = conditions_of(problem, view);
        conditions_settle(&conditions, (double)matrix_csr_bytes(problem->matrix));
        *menu = (struct menu){1, {kernel_offer(&conditions, format, tally_of_row(8))}};
        return RSBG_OK;
    }
    struct study study;
    rsbg_status status = study_open(&study, problem, view, error);
    study.conditions.codec = variant.codec;
    if (status == RSBG_OK)
        status = study_draw_up_menu(&study, error);
    *menu = study.mixture.menu;
    study_close(&study);
    return status;
}
