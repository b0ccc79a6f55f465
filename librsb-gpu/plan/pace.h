/* The built-in model is of a typical core. A probe of a few milliseconds, once in a process, tells
 * how much slower this one is. It scales all times alike, so it changes no choice: a plan is the
 * same, and gives the same bits, in every run, and never waits for it. */
#ifndef RSBG_PLAN_PACE_H
#define RSBG_PLAN_PACE_H

#include "plan/ranking.h"

/* For a device that the built-in model serves; 1 unless the options name the CPU. */
rsbg_status pace_of(double *pace, const struct device *device, rsbg_type type,
                    const rsbg_options *options, rsbg_error *error);

/* Scales the times of a ranking that has no calibration. */
rsbg_status ranking_take_pace(struct ranking *ranking, rsbg_error *error);

#endif
