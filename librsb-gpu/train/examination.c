#include "train/examination.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_PRODUCTS = 10 }; /* that say anything */

static double predicted(const struct observation *observation)
{
    return estimate_seconds(&observation->estimate, observation->estimate.weights.of);
}

static double error_of(const struct observation *observation)
{
    return fabs(predicted(observation) / observation->seconds - 1);
}

/* The geometric mean over the matrices. */
static double first_choices_share(const struct observation *all, int64_t count)
{
    double logarithms = 0, matrices = 0;
    for (const struct observation *first = all, *at = all; first < all + count; first = at) {
        const struct observation *chosen = first, *best = first;
        for (; at < all + count && at->matrix == first->matrix; at++) {
            chosen = predicted(at) < predicted(chosen) ? at : chosen;
            best = at->seconds < best->seconds ? at : best;
        }
        logarithms += log(best->seconds / chosen->seconds);
        matrices += at - first > 1;
    }
    return exp(logarithms / fmax(1, matrices));
}

static int compare_errors(const void *left, const void *right)
{
    return (error_of(left) > error_of(right)) - (error_of(left) < error_of(right));
}

static int compare_disturbances(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return (a->disturbance > b->disturbance) - (a->disturbance < b->disturbance);
}

/* Predictions are for calm cores, and are judged on those if there were enough. */
struct grade examine(const struct calibration *calibration, struct observation *observations,
                     int64_t count)
{
    if (count < FEWEST_PRODUCTS)
        return (struct grade){0};
    int64_t calm = 0;
    for (int64_t n = 0; n < count; n++) {
        weights_recall(&observations[n].estimate.weights, calibration);
        calm += observations[n].disturbance == 0;
    }
    const double share = first_choices_share(observations, count);
    qsort(observations, (size_t)count, sizeof *observations, compare_disturbances);
    count = calm >= FEWEST_PRODUCTS ? calm : count;
    qsort(observations, (size_t)count, sizeof *observations, compare_errors);
    return (struct grade){(double)count, error_of(&observations[count / 2]), .share = share};
}
