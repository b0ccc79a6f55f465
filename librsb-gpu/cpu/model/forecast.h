/* The predicted times of the CPU's variants. */
#ifndef RSBG_CPU_MODEL_FORECAST_H
#define RSBG_CPU_MODEL_FORECAST_H

#include "cpu/model/study.h"

/* The method `forecast`. */
rsbg_status cpu_forecast(struct candidates *candidates, const struct problem *problem,
                         const struct view *view, struct variants variants,
                         const struct variant *pin, rsbg_error *error);

struct appraisal cpu_appraise(const struct problem *problem);

#endif
