#include "model/cpu_study.h"

#include "base/error.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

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

static double seconds_in(const struct study *study, const struct trial *trial, int region)
{
    const struct conditions *conditions = &study->conditions;
    struct tally tally = trial->regions[region];
    return conditions->weights[TERM_KERNELS] *
               kernel_time(conditions, trial->format, tally).seconds +
           conditions->weights[TERM_UNEVEN] * tally.uneven / conditions->threads;
}

struct leader {
    const struct trial *trial;
    double seconds;
};

static rsbg_status challenge(struct leader *leader, const struct trial **tried, struct study *study,
                             struct format format, int region, rsbg_error *error)
{
    TRY(study_trial(tried, study, format, error));
    double seconds = seconds_in(study, *tried, region);
    if (!leader->trial || seconds < leader->seconds)
        *leader = (struct leader){*tried, seconds};
    return RSBG_OK;
}

/* Whether the region has blocks with this many entries to spare it a good part of its steps. */
static bool saves_steps(const struct trial *larger, const struct trial *smaller, int region)
{
    return larger->regions[region].steps < 0.8 * smaller->regions[region].steps;
}

/* First the height, then the width; each only if a size of two already shows a gain. */
static rsbg_status find_groups(struct leader *best, struct study *study, int region,
                               rsbg_error *error)
{
    const struct trial *single, *tried;
    TRY(challenge(best, &single, study, FORMAT_GROUPS(1, 1), region, error));
    for (int r = 2; r <= MAX_BLOCK; r++) {
        TRY(challenge(best, &tried, study, FORMAT_GROUPS(r, 1), region, error));
        if (r == 2 && !saves_steps(tried, single, region))
            break;
    }
    single = best->trial;
    for (int c = 2; c <= MAX_BLOCK; c++) {
        TRY(challenge(best, &tried, study, FORMAT_GROUPS(single->format.r, c), region, error));
        if (c == 2 && !saves_steps(tried, single, region))
            break;
    }
    return RSBG_OK;
}

static rsbg_status choose_for_region(struct study *study, int region, rsbg_error *error)
{
    const struct format others[] = {FORMAT_SLICES, FORMAT_ELL, FORMAT_DIAGONALS, FORMAT_COO};
    struct leader best = {0};
    const struct trial *tried;
    TRY(find_groups(&best, study, region, error));
    for (int k = 0; k < COUNT_OF(others); k++)
        TRY(challenge(&best, &tried, study, others[k], region, error));
    study->choices[region] = best.trial;
    return RSBG_OK;
}

/* Priced where it was chosen, if anywhere. */
static void add_offer(struct study *study, const struct trial *trial)
{
    struct menu *menu = &study->menu;
    for (int k = 0; k < menu->count; k++)
        if (format_equals(menu->offers[k].format, trial->format))
            return;
    struct tally chosen = {0};
    for (int region = 0; region < REGIONS; region++)
        tally_add(&chosen, trial->regions[region], study->choices[region] == trial);
    if (menu->count < MENU_SIZE)
        menu->offers[menu->count++] = kernel_offer(&study->conditions, trial->format,
                                                   chosen.steps > 0 ? chosen : trial_total(trial));
}

/* Slices and coordinates are always on it, for the leaves that no window fell in. */
static rsbg_status draw_up_menu(struct study *study, rsbg_error *error)
{
    const struct trial *slices, *coo;
    TRY(study_trial(&slices, study, FORMAT_SLICES, error));
    TRY(study_trial(&coo, study, FORMAT_COO, error));
    for (int region = 0; region < REGIONS; region++)
        if (coo->regions[region].steps > 0)
            TRY(choose_for_region(study, region, error));
    add_offer(study, slices);
    add_offer(study, coo);
    for (int region = 0; region < REGIONS; region++)
        if (study->choices[region])
            add_offer(study, study->choices[region]);
    return RSBG_OK;
}

rsbg_status study_open(struct study *study, rsbg_error *error)
{
    struct conditions *conditions = &study->conditions;
    const struct pattern *pattern = study->pattern;
    const struct device *device = conditions->device;
    study->trials = allocate(MOST_TRIALS, sizeof *study->trials);
    if (!study->trials)
        return OUT_OF_MEMORY(error, "a survey");
    if (study->storage.packed)
        TRY(packing_create(&study->packing, pattern, device->threads, error));
    const struct subject subject = {
        pattern, study->storage.packed ? &study->packing : NULL, study->storage.triangle,
        limits_for(&device->machine, conditions->type, conditions->vectors), conditions->threads};
    TRY(survey_take(&study->survey, &subject, error));
    double size = (double)type_size(conditions->type);
    conditions_settle(conditions,
                      study->survey.entries * (size + 2) +
                          ((double)pattern->rows + pattern->cols) * size * conditions->vectors);
    return draw_up_menu(study, error);
}

void study_close(struct study *study)
{
    free(study->trials);
    packing_destroy(&study->packing);
    survey_destroy(&study->survey);
}
