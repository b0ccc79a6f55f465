#include "plan/rental.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

rsbg_status rental_create(struct rental **out, const struct ranking *ranking, rsbg_error *error)
{
    const struct problem problem = ranking_problem(ranking);
    const struct appraisal appraisal = problem.device->methods->appraise(&problem);
    struct rental *rental = allocate(1, sizeof *rental);
    if (!rental)
        return OUT_OF_MEMORY(error, "a plan");
    *rental = (struct rental){.from_profile = problem.calibration != NULL,
                              .vector_seconds = appraisal.product_seconds /
                                                (double)max64(1, problem.options->vectors),
                              .price = appraisal.setup_seconds};
    rsbg_status status = RSBG_OK;
    if (problem.calibration)
        status = calibration_copy(&rental->calibration, problem.calibration, problem.matrix->type,
                                  error);
    if (status == RSBG_OK)
        *out = rental;
    else
        rental_destroy(rental);
    return status;
}

void rental_destroy(struct rental *rental)
{
    if (rental)
        calibration_destroy(&rental->calibration);
    free(rental);
}

/* New values are taken to come as often as they have. Looks that lead to nothing grow rarer, and so
 * cost a share of the rent that tends to zero. */
bool rental_reconsider(struct rental *rental, struct ranking *ranking)
{
    ranking->frugal = true;
    ranking->site.calibration = rental->from_profile ? &rental->calibration : NULL;
    ranking->options.calls = 0;
    if (rental->updates > 0 && ranking->options.reuse == 0)
        ranking->options.reuse = fmax(1, rental->products / rental->updates);
    rental->price = 4 * rental->rent;
    if (ranking_predict(ranking, NULL) != RSBG_OK || ranking->candidates.items->baseline)
        return false;
    const double build_seconds = ranking->candidates.items->build_seconds;
    if (build_seconds <= 2 * rental->rent)
        return true;
    rental->price = build_seconds;
    return false;
}
