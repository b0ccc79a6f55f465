/* How well a training predicted generated matrices that it had not fitted. */
#ifndef RSBG_MODEL_GRADE_H
#define RSBG_MODEL_GRADE_H

#include "model/calibration.h"

struct grade {
    double products; /* that were timed; with none, the next two are unknown */
    double error;    /* of the predicted times: the median, as a share */
    double share;    /* of the best measured speed, that the first choices reached */
    double waiting;  /* the share of the training for which threads waited for a core */
    double insists;  /* 1 if it is to replace earlier trainings, whatever their grades */
};

struct grade grade_recall(const struct calibration *calibration, rsbg_type type);
rsbg_status grade_note(struct grade grade, struct calibration *calibration, rsbg_type type,
                       rsbg_error *error);

/* The later training of each type stays, unless its grade is worse. */
struct precedence precedence_by_grades(const struct calibration *own,
                                       const struct calibration *other);

#endif
