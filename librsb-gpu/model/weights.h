/* A product's time, on any device, is a part that is known and a weighted sum of terms. */
#ifndef RSBG_MODEL_WEIGHTS_H
#define RSBG_MODEL_WEIGHTS_H

#include "model/calibration.h"

enum { MOST_TERMS = 28 };

/* Either side of the middle, for nine times in ten. */
#define SPREADS_IN_INTERVAL 1.645

/* A device's terms. In a profile, the names follow that of a kind of kernel. */
struct formula {
    int count;
    struct term {
        const char *name;    /* what precedes a dot in it is a regime or a group */
        const char *meaning; /* of what it counts, for people */
        /* To move its weight by the built-in size costs a fit as much as this error in the
         * logarithm of one time. */
        double pull;
    } terms[MOST_TERMS];
    double least_weight; /* a smaller built-in weight is moved as easily as this one */
    const char *spread_names[REGIME_COUNT];
    double untrained_spread;
    double unseen_spread; /* by which users' matrices stray further than generated ones */
};

/* Those of one kind of kernel. A spread is the standard deviation of the time's logarithm. */
struct weights {
    const struct formula *formula;
    char kind[NAME_SIZE]; /* such as "double.blocks" */
    double of[MOST_TERMS];
    double spreads[REGIME_COUNT];
};

/* Given the formula, the kind and the built-in weights, takes what the calibration knows better. */
void weights_recall(struct weights *weights, const struct calibration *calibration);
rsbg_status weights_note(const struct weights *weights, struct calibration *calibration,
                         rsbg_error *error);

struct estimate {
    struct weights weights;
    double known; /* seconds: a fork, a launch */
    double terms[MOST_TERMS];
    double memory_share; /* 0: all in cache; 1: all from memory */
    bool incomplete;     /* the product takes more than this sum */
};

/* With these weights in place of its own. */
double estimate_seconds(const struct estimate *estimate, const double *weights);
double estimate_spread(const struct estimate *estimate);

static inline double regime_share(double memory_share, enum regime regime)
{
    return regime == REGIME_MEMORY ? memory_share : 1 - memory_share;
}

/* Nine measurements in ten should fall between them. */
struct interval {
    double low, high;
};

/* The model errs both ways by `spread`; other work on the machine, which the calibration has seen,
 * only ever slows a product. */
struct interval interval_around(double seconds, double spread,
                                const struct calibration *calibration);

/* How many times longer builds take than the device's count says. */
double build_factor(const struct calibration *calibration, rsbg_type type);
rsbg_status build_factor_note(double factor, struct calibration *calibration, rsbg_type type,
                              rsbg_error *error);

#endif
