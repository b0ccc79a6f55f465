/* Learning the weights of a device's terms from products that were timed. */
#ifndef RSBG_MODEL_LEARN_H
#define RSBG_MODEL_LEARN_H

#include "model/weights.h"

struct observation {
    struct estimate estimate; /* with the built-in weights */
    double seconds;
    double trust;       /* 1 for a steady timing on calm cores */
    int group;          /* the same for all observations on one kind of matrix */
    int matrix;         /* and on one matrix, which were made together */
    double disturbance; /* the share by which other work may have slowed it */
};

/* Sets the weights and the spreads of every kind of kernel that was observed. Reorders the
 * observations. */
rsbg_status learn_weights(struct calibration *calibration, struct observation *observations,
                          int64_t count, rsbg_error *error);

#endif
