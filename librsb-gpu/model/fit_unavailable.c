/* Takes the place of fit.c and nonnegative.c in a build without GSL. */
#include "model/curve.h"

#include "base/error.h"

rsbg_status fit_check_available(rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_UNAVAILABLE,
                "this library was configured --without-gsl: it can use profiles, but not train or "
                "refit them");
}

rsbg_status curve_fit(struct curve *curve, rsbg_error *error)
{
    (void)curve;
    return fit_check_available(error);
}

rsbg_status fit_nonnegative(double *weights, const double *matrix, const double *target,
                            int observations, int terms, rsbg_error *error)
{
    (void)weights, (void)matrix, (void)target, (void)observations, (void)terms;
    return fit_check_available(error);
}
