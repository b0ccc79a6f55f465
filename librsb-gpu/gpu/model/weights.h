/* The costs of a GPU's work, and the weights of its terms. Like kernels share them. */
#ifndef RSBG_GPU_MODEL_WEIGHTS_H
#define RSBG_GPU_MODEL_WEIGHTS_H

#include "gpu/model/terms.h"

/* These two are as on an H100. */
double gpu_cost_of(enum gpu_work work, enum regime regime, struct gpu_variant variant, bool many);
double gpu_builtin_weight(enum gpu_term term, struct gpu_variant variant, bool many);

/* Makes `weights` those of the variant's kind, unless they are already. They start as zeros. */
void gpu_recall_weights(struct weights *weights, const struct calibration *calibration,
                        struct gpu_variant variant, rsbg_type type, bool many);

#endif
