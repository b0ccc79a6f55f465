/* Which of the CPU's variants and codecs get a forecast. */
#ifndef RSBG_CPU_MODEL_OFFERS_H
#define RSBG_CPU_MODEL_OFFERS_H

#include "cpu/model/study.h"

/* The method `forecast`. */
rsbg_status cpu_forecast(struct candidates *candidates, const struct problem *problem,
                         const struct view *view, struct variants variants,
                         const struct variant *pin, rsbg_error *error);

#endif
