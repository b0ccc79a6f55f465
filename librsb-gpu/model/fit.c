/* Fitting a curve to its samples, by least squares of the relative errors. For a given gamma the
 * curve is linear in alpha and beta, so only gamma has to be searched for.
 *
 * GSL aborts on any error, a failed allocation included. It is therefore given all its memory,
 * only finite numbers, and only brackets that have been checked. */
#include "model/curve.h"

#include "base/error.h"
#include "base/memory.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_min.h>
#include <math.h>
#include <stdlib.h>

enum {
    REACH = 3,           /* alpha lies within this factor of the measured rates */
    FULL_FIT_WIDTHS = 4, /* fewer would leave nothing to check three parameters against */
    GAMMA_RANGE = 64,    /* gamma lies within this factor of the measured widths */
    BRENT_STEPS = 60
};

/* What repeated runs differ by, even when the trials within each agree. */
static const double least_noise = 0.05;

/* One observation of a straight line. */
struct point {
    double x, y, weight;
};

enum { STRIDE = sizeof(struct point) / sizeof(double) };

struct fitter {
    const struct sample *samples;
    size_t count;
    int widths; /* distinct ones, counted up to FULL_FIT_WIDTHS */
    double narrowest, widest, slowest, fastest;
    struct point *points;
    void *minimizer_state;
};

struct estimate {
    double alpha, beta, gamma;
    enum fit fit;
};

static double trust(const struct sample *sample)
{
    return 1 / (least_noise * least_noise + sample->spread * sample->spread);
}

static double relative_error(struct estimate estimate, const struct sample *sample)
{
    return (estimate.alpha + estimate.beta / (sample->width + estimate.gamma)) / sample->mflops - 1;
}

static double chi_squared(const struct fitter *fitter, struct estimate estimate)
{
    double sum = 0;
    for (size_t i = 0; i < fitter->count; i++) {
        double error = relative_error(estimate, &fitter->samples[i]);
        sum += trust(&fitter->samples[i]) * error * error;
    }
    return isfinite(sum) ? sum : 1e300;
}

static void survey_samples(struct fitter *fitter)
{
    double seen[FULL_FIT_WIDTHS];
    fitter->narrowest = fitter->slowest = INFINITY;
    for (size_t i = 0; i < fitter->count; i++) {
        const struct sample *sample = &fitter->samples[i];
        fitter->narrowest = fmin(fitter->narrowest, sample->width);
        fitter->widest = fmax(fitter->widest, sample->width);
        fitter->slowest = fmin(fitter->slowest, sample->mflops);
        fitter->fastest = fmax(fitter->fastest, sample->mflops);
        bool distinct = fitter->widths < FULL_FIT_WIDTHS;
        for (int j = 0; j < fitter->widths; j++)
            distinct = distinct && fabs(sample->width / seen[j] - 1) > 0.1;
        if (distinct)
            seen[fitter->widths++] = sample->width;
    }
}

static void fit_line(const struct fitter *fitter, double *intercept, double *slope)
{
    const struct point *points = fitter->points;
    double unused[4];
    gsl_fit_wlinear(&points->x, STRIDE, &points->weight, STRIDE, &points->y, STRIDE, fitter->count,
                    intercept, slope, &unused[0], &unused[1], &unused[2], &unused[3]);
}

static double slope_from(const struct fitter *fitter, double intercept)
{
    struct point *points = fitter->points;
    for (size_t i = 0; i < fitter->count; i++)
        points[i].y -= intercept;
    double slope, unused[2];
    gsl_fit_wmul(&points->x, STRIDE, &points->weight, STRIDE, &points->y, STRIDE, fitter->count,
                 &slope, &unused[0], &unused[1]);
    return slope;
}

/* The geometric mean, which errs by the same factor on both sides. */
static struct estimate fit_constant(const struct fitter *fitter)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < fitter->count; i++) {
        sum += trust(&fitter->samples[i]) * log(fitter->samples[i].mflops);
        total += trust(&fitter->samples[i]);
    }
    return (struct estimate){.alpha = exp(sum / total), .fit = FIT_CONSTANT};
}

/* 1 / MFLOPS = per_entry + per_row / x, which is the curve with beta = -alpha gamma. */
static struct estimate fit_linear(const struct fitter *fitter)
{
    for (size_t i = 0; i < fitter->count; i++) {
        const struct sample *sample = &fitter->samples[i];
        fitter->points[i] = (struct point){1 / sample->width, 1 / sample->mflops,
                                           trust(sample) * sample->mflops * sample->mflops};
    }
    double per_entry, per_row;
    fit_line(fitter, &per_entry, &per_row);
    if (per_entry < 1 / (REACH * fitter->fastest)) {
        per_entry = 1 / (REACH * fitter->fastest);
        per_row = slope_from(fitter, per_entry);
    }
    double alpha = 1 / per_entry, gamma = per_row / per_entry;
    return (struct estimate){alpha, -alpha * gamma, gamma, FIT_LINEAR};
}

static struct estimate fit_at_gamma(const struct fitter *fitter, double gamma)
{
    for (size_t i = 0; i < fitter->count; i++) {
        const struct sample *sample = &fitter->samples[i];
        fitter->points[i] = (struct point){1 / (sample->width + gamma), sample->mflops,
                                           trust(sample) / (sample->mflops * sample->mflops)};
    }
    struct estimate estimate = {.gamma = gamma, .fit = FIT_FULL};
    fit_line(fitter, &estimate.alpha, &estimate.beta);
    return estimate;
}

static double misfit(double log_gamma, void *fitter)
{
    return chi_squared(fitter, fit_at_gamma(fitter, exp(log_gamma)));
}

/* The minimum within 1 of `middle`, or `middle` itself unless both ends lie higher. */
static double refine(struct fitter *fitter, double middle)
{
    gsl_function function = {misfit, fitter};
    gsl_min_fminimizer brent = {.type = gsl_min_fminimizer_brent, .state = fitter->minimizer_state};
    double least = misfit(middle, fitter);
    double below = misfit(middle - 1, fitter), above = misfit(middle + 1, fitter);
    if (least >= below || least >= above)
        return middle;
    gsl_min_fminimizer_set_with_values(&brent, &function, middle, least, middle - 1, below,
                                       middle + 1, above);
    for (int step = 0; step < BRENT_STEPS && brent.x_upper - brent.x_lower > 1e-6; step++)
        gsl_min_fminimizer_iterate(&brent);
    return brent.x_minimum;
}

/* Walks downhill in log gamma from `start`, and then closes in. */
static struct estimate fit_full(struct fitter *fitter, double start)
{
    double lowest = log(fitter->narrowest / GAMMA_RANGE),
           highest = log(fitter->widest * GAMMA_RANGE);
    double at = start > 0 ? fmin(fmax(log(start), lowest), highest) : log(fitter->narrowest);
    double step = misfit(at + 1, fitter) < misfit(at - 1, fitter) ? 1 : -1;
    while (at >= lowest && at <= highest && misfit(at + step, fitter) < misfit(at, fitter))
        at += step;
    return fit_at_gamma(fitter, exp(refine(fitter, at)));
}

static bool is_plausible(const struct fitter *fitter, struct estimate estimate)
{
    double first = estimate.alpha + estimate.beta / (fitter->narrowest + estimate.gamma);
    return estimate.gamma > 0 && fmin(first, estimate.alpha) >= fitter->slowest / REACH &&
           fmax(first, estimate.alpha) <= fitter->fastest * REACH * (1 + 1e-9);
}

/* The third parameter stays only if it lowers the error per degree of freedom. */
static struct estimate best_estimate(struct fitter *fitter)
{
    struct estimate simple = fit_constant(fitter);
    if (fitter->widths < 2)
        return simple;
    struct estimate linear = fit_linear(fitter);
    if (is_plausible(fitter, linear))
        simple = linear;
    if (fitter->widths < FULL_FIT_WIDTHS)
        return simple;
    struct estimate full = fit_full(fitter, simple.gamma);
    double count = (double)fitter->count;
    bool better =
        chi_squared(fitter, full) / (count - 3) < chi_squared(fitter, simple) / (count - 2);
    return better && is_plausible(fitter, full) ? full : simple;
}

static void adopt(struct curve *curve, struct estimate estimate)
{
    curve->alpha = estimate.alpha;
    curve->beta = estimate.beta;
    curve->gamma = estimate.gamma;
    curve->fit = estimate.fit;
    curve->residual = curve_residual(curve);
}

rsbg_status fit_check_available(rsbg_error *error)
{
    (void)error;
    return RSBG_OK;
}

rsbg_status curve_fit(struct curve *curve, rsbg_error *error)
{
    bool sound = curve->sample_count > 0;
    for (int64_t i = 0; i < curve->sample_count; i++)
        sound = sound && sample_is_sound(curve->samples[i]);
    if (!sound)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a fit needs samples, all positive and finite");

    struct fitter fitter = {.samples = curve->samples, .count = (size_t)curve->sample_count};
    fitter.points =
        allocate(1, fitter.count * sizeof(struct point) + gsl_min_fminimizer_brent->size);
    if (!fitter.points)
        return OUT_OF_MEMORY(error, "a fit");
    fitter.minimizer_state = fitter.points + fitter.count;
    survey_samples(&fitter);
    adopt(curve, best_estimate(&fitter));
    if (!curve_is_sound(curve))
        adopt(curve, fit_constant(&fitter));
    free(fitter.points);
    return RSBG_OK;
}
