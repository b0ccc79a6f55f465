/* The weights of a GPU's terms. Variants with the same kind of kernel share them. */
#ifndef RSBG_MODEL_GPU_WEIGHTS_H
#define RSBG_MODEL_GPU_WEIGHTS_H

#include "model/gpu_terms.h"

/* Either side of the middle, for nine times in ten. */
#define SPREADS_IN_INTERVAL 1.645

struct gpu_weights {
    char kind[NAME_SIZE]; /* such as "double.blocks", which its constants' names begin with */
    double terms[GPU_TERM_COUNT];
    double spreads[REGIME_COUNT]; /* the standard deviation of the time's logarithm */
};

void gpu_kernel_kind(char kind[NAME_SIZE], struct gpu_variant variant, rsbg_type type, bool many);

/* The built-in ones where the calibration has none, or is NULL. */
struct gpu_weights gpu_recall_weights(const struct calibration *calibration,
                                      struct gpu_variant variant, rsbg_type type, bool many);
rsbg_status gpu_note_weights(struct calibration *calibration, const struct gpu_weights *weights,
                             rsbg_error *error);

#endif
