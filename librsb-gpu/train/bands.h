/* The samples of each kernel's curves in one regime, on bands of several widths. */
#ifndef RSBG_TRAIN_BANDS_H
#define RSBG_TRAIN_BANDS_H

#include "train/exercise.h"

/* Set the first three. */
struct bands {
    struct trainer *trainer;
    rsbg_type type;
    enum regime regime;
    int64_t bytes; /* of a band */
    struct chiller chiller;
    int widths[MAX_WIDTHS], width_count;
    struct exercise *exercises;
    int64_t count, capacity;
};

/* One pass, through those that have had fewer than `visits` calm ones; while many have had none,
 * through those alone. */
rsbg_status bands_train(struct bands *bands, int visits, double deadline, rsbg_error *error);
void bands_destroy(struct bands *bands);

#endif
