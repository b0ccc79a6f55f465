/* The parts of the CPU's planner. */
#ifndef RSBG_PLAN_CPU_H
#define RSBG_PLAN_CPU_H

#include "model/cpu_forecast.h"
#include "plan/trainer.h"

struct forecasts {
    struct forecast *items;
    int64_t count, capacity;
};

/* Appends those of the variants that the matrix has. */
rsbg_status cpu_forecast(const struct problem *problem, struct forecasts *forecasts,
                         rsbg_error *error);

rsbg_status cpu_train(struct trainer *trainer, rsbg_error *error);

/* The last stage of training: fits the weights of the model's terms to irregular matrices. */
rsbg_status cpu_calibrate(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error);

/* The size of a sample that no cache holds: by the machine's word, and by its bandwidth curve. */
int64_t memory_sample_bytes(const struct machine *machine);
int64_t probed_sample_bytes(const struct trainer *trainer);

#endif
