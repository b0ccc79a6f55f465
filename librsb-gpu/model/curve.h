/* The speed of one kernel at x stored entries per row: MFLOPS(x) = alpha + beta / (x + gamma). */
#ifndef RSBG_MODEL_CURVE_H
#define RSBG_MODEL_CURVE_H

#include "base/options.h"

enum operation {
    OPERATION_PLAIN,
    OPERATION_TRANSPOSED,
    OPERATION_SYMMETRIC, /* one triangle, each stored value used twice and counted twice */
    OPERATION_MANY,      /* MANY_VECTORS row-major vectors at once, all their flops counted */
    OPERATION_UPDATE,    /* new values; a stored value counts as one multiply-add */
    OPERATION_SOLVE,
    OPERATION_COUNT
};

enum { MANY_VECTORS = 8 };

enum regime { REGIME_CACHE, REGIME_MEMORY, REGIME_COUNT };

enum fit {
    FIT_NONE,     /* samples only */
    FIT_FULL,     /* all three parameters */
    FIT_LINEAR,   /* time = a rows + b entries, if the samples bear out no full fit */
    FIT_CONSTANT, /* the mean rate, in place of both */
    FIT_COUNT
};

/* Their names in files and records. */
extern const char *const operation_names[OPERATION_COUNT];
extern const char *const regime_names[REGIME_COUNT];
extern const char *const fit_names[FIT_COUNT];

struct curve_key {
    char kernel[NAME_SIZE]; /* "blocks" for the unrollings, "slices", ... */
    int r, c;
    rsbg_type type;
    enum operation operation;
    enum regime regime;
};

struct sample {
    double width;  /* x */
    double mflops; /* raw: padding counts */
    double spread; /* the share by which other work may have slowed it */
    /* Of the memory at the time, until a fit restates the rate for the calibration's; else 0 */
    double bandwidth;
};

struct curve {
    struct curve_key key;
    double alpha, beta, gamma;
    double residual; /* root mean square of the samples' relative errors */
    enum fit fit;
    bool partial;        /* its training was cancelled, so samples may be missing */
    int64_t measured_at; /* Unix time */
    struct sample *samples;
    int64_t sample_count, sample_capacity;
};

/* The widths that the samples span; all, if there are none. */
struct span {
    double narrowest, widest;
};

struct span curve_span(const struct curve *curve);
double curve_nearest_sampled(const struct curve *curve, double width);

/* Positive and finite for every width > 0. Below the narrowest sample, time per row stays. */
double curve_mflops(const struct curve *curve, double width);

/* The root mean square of the samples' relative errors. */
double curve_residual(const struct curve *curve);

/* By type, operation, regime, kernel and shape, as strcmp does. */
int curve_key_compare(const struct curve_key *a, const struct curve_key *b);

/* Positive, and so far from the ends of the doubles that products and ratios stay finite. */
bool is_moderate(double value);

/* Whether its numbers could have been measured. */
bool sample_is_sound(struct sample sample);

/* Whether the parameters keep the promise of curve_mflops. */
bool curve_is_sound(const struct curve *curve);

/* Fails with RSBG_ERROR_UNAVAILABLE in a build without GSL, as the two below then do. */
rsbg_status fit_check_available(rsbg_error *error);

/* Sets parameters, residual and kind of fit from the samples, of which there must be one. */
rsbg_status curve_fit(struct curve *curve, rsbg_error *error);

/* The `terms` weights >= 0 that bring matrix · weights closest to `target`; row-major. */
rsbg_status fit_nonnegative(double *weights, const double *matrix, const double *target,
                            int observations, int terms, rsbg_error *error);

#endif
