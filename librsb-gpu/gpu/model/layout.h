/* What a pattern would become in one GPU variant, as far as its study tells. */
#ifndef RSBG_GPU_MODEL_LAYOUT_H
#define RSBG_GPU_MODEL_LAYOUT_H

#include "gpu/model/study.h"

struct gpu_layout {
    double stored, blocks; /* values, padding included */
    double block_rows;
    double longest; /* of those, in blocks */
    double fill;
    double width; /* stored values in a row */
    double bytes;
    double saved; /* by a codec */

    /* In our kernels */
    double slices;
    double steps;    /* of all slices */
    double batches;  /* of those steps */
    double depth;    /* the steps of the slice that ends last */
    double shuffles; /* levels of adding up the lanes of a row, in all slices */
    int batch;
    bool joins; /* a row is cut into pieces */
};

struct gpu_layout gpu_layout_of(const struct gpu_study *study, struct gpu_variant variant,
                                const struct variety *variety, bool many);

#endif
