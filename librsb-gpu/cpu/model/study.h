/* What a view would come to in each format, and which formats its leaves should choose from. */
#ifndef RSBG_CPU_MODEL_STUDY_H
#define RSBG_CPU_MODEL_STUDY_H

#include "cpu/model/cost.h"
#include "cpu/rsb/survey.h"

/* A format's tally in each region of the matrix. */
struct trial {
    struct format format;
    struct tally regions[REGIONS];
};

/* What `mixed` makes of the matrix, which depends on what a codec saves in each format. */
struct mixture {
    struct menu menu;
    const struct trial *choices[REGIONS];
};

struct study {
    const struct view *view;
    struct conditions conditions; /* with all of the device's threads */
    struct survey survey;
    struct trial *trials;
    int trial_count; /* of at most one for each variant */
    struct mixture mixture;
};

/* Surveys the view. The study must be closed even if this fails. */
rsbg_status study_open(struct study *study, const struct problem *problem, const struct view *view,
                       rsbg_error *error);
void study_close(struct study *study);

/* Sets the mixture, for the codec of the conditions. */
rsbg_status study_draw_up_menu(struct study *study, rsbg_error *error);

/* The most that a matrix's own blocks are padded. */
#define OWN_FILL 1.1

/* Blocks repeat only where they are the matrix's own. Those that cut across them come in so many
 * mixtures of values and padding that no table holds them. */
static inline bool table_is_doubtful(enum codec codec, struct format format, double fill)
{
    return codec_has_tables(codec) && !is_mixed(format) && form_of(format) & BLOCKED &&
           fill > OWN_FILL;
}

/* Made when it is first asked for. Not for blocks on the grid, which the fill serves. */
rsbg_status study_trial(const struct trial **out, struct study *study, struct format format,
                        rsbg_error *error);

/* The study's, for a plan that stores so many bytes. */
struct conditions study_conditions_for(const struct study *study, double bytes);

struct tally trial_total(const struct trial *trial);
/* How often the length of the blocks' rows changes, by the trials so far. */
double study_changes(const struct study *study);

/* With prices, which also balance the threads. Only `mixed` takes a study. */
rsbg_status menu_for(struct menu *menu, const struct problem *problem, const struct view *view,
                     struct variant variant, rsbg_error *error);

#endif
