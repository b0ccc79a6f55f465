/* The predicted time of one of the CPU's variants. */
#ifndef RSBG_CPU_MODEL_FORECAST_H
#define RSBG_CPU_MODEL_FORECAST_H

#include "cpu/model/study.h"

rsbg_status forecast_tally(struct tally *tally, struct study *study, struct format format,
                           rsbg_error *error);
/* On `threads` threads; for 0, on the best number. */
rsbg_status forecast_variant(struct candidate *candidate, struct study *study, int threads,
                             rsbg_error *error);

struct appraisal cpu_appraise(const struct problem *problem);

#endif
