/* From a study to the predicted time of one variant. */
#ifndef RSBG_MODEL_CPU_FORECAST_H
#define RSBG_MODEL_CPU_FORECAST_H

#include "model/cpu_study.h"

/* seconds = team_seconds + the sum of weight · term */
struct forecast {
    struct candidate candidate;
    double team_seconds;
    double terms[TERM_COUNT];
    double memory_share;
};

/* Adds the locality and the fill to an open study. A triangle must be given the whole matrix's
 * locality. */
rsbg_status forecast_prepare(struct study *study, rsbg_error *error);

/* On `threads` threads; for 0, on the best number. */
rsbg_status forecast_variant(struct forecast *forecast, struct study *study, struct variant variant,
                             int threads, rsbg_error *error);

#endif
