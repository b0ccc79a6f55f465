/* Grading the finished model by products that it was not fitted to. */
#ifndef RSBG_TRAIN_EXAMINATION_H
#define RSBG_TRAIN_EXAMINATION_H

#include "model/grade.h"
#include "model/learn.h"

/* The observations of a matrix must lie together. They get the calibration's weights, and are
 * reordered. */
struct grade examine(const struct calibration *calibration, struct observation *observations,
                     int64_t count);

#endif
