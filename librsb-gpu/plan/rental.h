/* calls=auto, as the ski-rental problem. Products with CSR are the rent, and a conversion is bought
 * once they have cost as much as it would. Both are counted by the model and not by a clock, so a
 * program converts at the same product on every run. */
#ifndef RSBG_PLAN_RENTAL_H
#define RSBG_PLAN_RENTAL_H

#include "plan/ranking.h"

struct rental {
    struct calibration calibration; /* a copy; the profile need not last */
    bool from_profile;
    double vector_seconds; /* of a product, for each of its vectors */
    double rent, price;    /* seconds so far; at which to look again */
    double products, updates;
};

rsbg_status rental_create(struct rental **out, const struct ranking *ranking, rsbg_error *error);
/* Accepts NULL. */
void rental_destroy(struct rental *rental);

/* Returns whether it is time to look again. */
static inline bool rental_note_product(struct rental *rental, int64_t vectors)
{
    rental->products++;
    rental->rent += (double)vectors * rental->vector_seconds;
    return rental->rent > rental->price;
}

/* Completes a ranking that has its matrix, options and site; true if its first is to be built. */
bool rental_reconsider(struct rental *rental, struct ranking *ranking);

#endif
