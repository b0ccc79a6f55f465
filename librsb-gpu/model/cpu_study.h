/* All that is known of one way to store a matrix without building it, and the forecasts for its
 * formats. */
#ifndef RSBG_MODEL_CPU_STUDY_H
#define RSBG_MODEL_CPU_STUDY_H

#include "backend/variant.h"
#include "matrix/fill.h"
#include "matrix/locality.h"
#include "model/candidate.h"
#include "model/cpu_cost.h"
#include "rsb/survey.h"

/* A format's tally in each region of the matrix. */
struct trial {
    struct format format;
    struct tally regions[REGIONS];
};

enum { MOST_TRIALS = MAX_BLOCK * MAX_BLOCK + ENCODING_COUNT };

struct study {
    /* Set these, and then open it. */
    const struct pattern *pattern; /* already transposed if the storage is; never packed */
    struct storage storage;
    struct conditions conditions; /* with all of the device's threads */

    struct packing packing;
    struct survey survey;
    struct trial *trials;
    int trial_count;
    struct menu menu;
    const struct trial *choices[REGIONS];

    /* For forecasts only */
    struct locality locality;
    struct fill fill;
};

/* Surveys the pattern and draws up the menu. The study must be closed even if this fails. */
rsbg_status study_open(struct study *study, rsbg_error *error);
void study_close(struct study *study);

/* Made when it is first asked for. Not for blocks on the grid, which the fill serves. */
rsbg_status study_trial(const struct trial **out, struct study *study, struct format format,
                        rsbg_error *error);

struct tally trial_total(const struct trial *trial);

#endif
