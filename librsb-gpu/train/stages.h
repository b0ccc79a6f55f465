/* The stages of a training. Each adds to the trainer's calibration until its deadline. */
#ifndef RSBG_TRAIN_STAGES_H
#define RSBG_TRAIN_STAGES_H

#include "train/trainer.h"

/* All of them, for a bit in `types` for each rsbg_type. */
rsbg_status train_course(struct trainer *trainer, unsigned types, rsbg_error *error);

/* The bandwidths, and the device's own probes. */
rsbg_status train_machine(struct trainer *trainer, double deadline, rsbg_error *error);

rsbg_status train_solves(struct trainer *trainer, rsbg_type type, double deadline,
                         rsbg_error *error);

/* The weights of the model's terms, on irregular matrices, and then its grade. The curves must have
 * been fitted. */
rsbg_status train_weights(struct trainer *trainer, rsbg_type type, double deadline,
                          rsbg_error *error);

#endif
