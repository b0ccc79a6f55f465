/* The weights of a GPU's terms. Variants with the same kind of kernel share them. */
#ifndef RSBG_GPU_MODEL_WEIGHTS_H
#define RSBG_GPU_MODEL_WEIGHTS_H

#include "gpu/model/terms.h"

/* Makes `weights` those of the variant's kind, unless they are already. They start as zeros. */
void gpu_recall_weights(struct weights *weights, const struct calibration *calibration,
                        struct gpu_variant variant, rsbg_type type, bool many);

#endif
