/* Timing the likely variants of irregular matrices, beside what the model says of them. */
#ifndef RSBG_TRAIN_CAMPAIGN_H
#define RSBG_TRAIN_CAMPAIGN_H

#include "generate/generate.h"
#include "model/learn.h"
#include "train/trainer.h"

struct campaign {
    struct trainer *trainer;
    rsbg_type type;
    double deadline;
    const struct recipe *kinds; /* `rows` is left for the size to set; `cols` is a multiple of it */
    int kind_count;

    /* The results, which start as zero. The caller frees the observations. */
    struct observation *observations;
    int64_t count, capacity, calm;
    double build_logarithms, builds; /* of their times over those expected */

    int kind, matrix; /* these three of the matrix in hand */
    const struct scale *scale;
};

/* Until the deadline, or until each kind has been timed at each scale. */
rsbg_status campaign_run(struct campaign *campaign, rsbg_error *error);

#endif
