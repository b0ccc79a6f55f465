#include "model/learn.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 10, FOLDS = 4, NO_FOLD = -1 };

/* An error of this size counts half, so that a timing that was disturbed cannot bend the fit. */
static const double outlying = 0.15;

struct miss {
    double size;  /* of the logarithm of predicted over measured time */
    double share; /* of a trusted observation in one regime */
};

/* The observations of one kind of kernel, and room to fit them. */
struct lesson {
    const struct observation *observations;
    int count;
    struct weights builtin;
    double *matrix, *target, *errors;
    double *seconds; /* that the observations would have taken on calm cores */
    struct miss *misses;
};

static double lag_of(const struct observation *observation, const double *weights)
{
    return log(observation->seconds / estimate_seconds(&observation->estimate, weights));
}

/* Other work slows the variants of a matrix much alike, so their ratios still tell. As much of
 * their common lag as it can account for is put down to it. */
static void discount_disturbances(struct lesson *lesson, const double *weights)
{
    const struct observation *all = lesson->observations;
    for (int first = 0, end = 0; first < lesson->count; first = end) {
        double lags = 0, disturbed = 0;
        for (; end < lesson->count && all[end].matrix == all[first].matrix; end++) {
            const double most = log1p(all[end].disturbance) + outlying;
            lags += all[end].disturbance > 0 ? fmin(lag_of(&all[end], weights), most) : 0;
            disturbed += all[end].disturbance > 0;
        }
        const double common = lags > 0 ? exp(lags / disturbed) : 1;
        for (int n = first; n < end; n++)
            lesson->seconds[n] = all[n].seconds / fmin(common, 1 + all[n].disturbance);
    }
}

/* A step of Gauss and Newton on the logarithms of the times, from `weights`. The first has no
 * weights to go by, and takes plain relative errors. */
static void write_observation(struct lesson *lesson, int row, const double *weights, int left_out)
{
    const struct observation *observation = &lesson->observations[row];
    const struct estimate *estimate = &observation->estimate;
    const int terms = lesson->builtin.formula->count;
    const double expected = weights ? estimate_seconds(estimate, weights) : lesson->seconds[row];
    const double error = log(lesson->seconds[row] / expected);
    const double trust = observation->group % FOLDS == left_out
                             ? 0
                             : observation->trust / hypot(1, error / outlying);
    for (int term = 0; term < terms; term++)
        lesson->matrix[row * terms + term] = trust * estimate->terms[term] / expected;
    lesson->target[row] = trust * (1 + error - estimate->known / expected);
}

/* A last row for each weight pulls it towards the built-in one, and settles those that no
 * observation speaks of. Machines differ by factors, so above that the pull is on its logarithm. */
static void write_pull(struct lesson *lesson, int term, const double *weights)
{
    const struct formula *formula = lesson->builtin.formula;
    const double usual = lesson->builtin.of[term], unit = fmax(usual, formula->least_weight);
    const double at = weights ? fmax(weights[term], usual) : usual, size = unit + at - usual;
    const double pull = formula->terms[term].pull;
    double *row = lesson->matrix + (ptrdiff_t)(lesson->count + term) * formula->count;
    memset(row, 0, (size_t)formula->count * sizeof *row);
    row[term] = pull / size;
    lesson->target[lesson->count + term] = pull * (at / size - log(size / unit));
}

static rsbg_status fit(double *weights, struct lesson *lesson, int left_out, rsbg_error *error)
{
    const int terms = lesson->builtin.formula->count;
    for (int round = 0; round < ROUNDS; round++) {
        discount_disturbances(lesson, round ? weights : lesson->builtin.of);
        for (int row = 0; row < lesson->count; row++)
            write_observation(lesson, row, round ? weights : NULL, left_out);
        for (int term = 0; term < terms; term++)
            write_pull(lesson, term, round ? weights : NULL);
        TRY(fit_nonnegative(weights, lesson->matrix, lesson->target, lesson->count + terms, terms,
                            error));
    }
    return RSBG_OK;
}

/* An interval is for matrices that the fit has not seen. So each observation is judged by a fit
 * that left out its kind of matrix. */
static rsbg_status cross_validate(struct lesson *lesson, rsbg_error *error)
{
    for (int fold = 0; fold < FOLDS; fold++) {
        double weights[MOST_TERMS];
        TRY(fit(weights, lesson, fold, error));
        for (int n = 0; n < lesson->count; n++) {
            const struct observation *observation = &lesson->observations[n];
            if (observation->group % FOLDS == fold)
                lesson->errors[n] =
                    log(estimate_seconds(&observation->estimate, weights) / lesson->seconds[n]);
        }
    }
    return RSBG_OK;
}

static int compare_misses(const void *left, const void *right)
{
    const struct miss *a = left, *b = right;
    return (a->size > b->size) - (a->size < b->size);
}

/* The errors have long tails, so the spread is that of a normal law with their ninth decile. The
 * built-in spread counts as one more observation, and prevails where there are few. */
static double spread_in(const struct lesson *lesson, enum regime regime)
{
    double count = 0, below = 0, decile = 0;
    for (int n = 0; n < lesson->count; n++) {
        const struct observation *observation = &lesson->observations[n];
        lesson->misses[n] = (struct miss){
            fabs(lesson->errors[n]),
            pow(observation->trust, 2) * regime_share(observation->estimate.memory_share, regime)};
        count += lesson->misses[n].share;
    }
    qsort(lesson->misses, (size_t)lesson->count, sizeof *lesson->misses, compare_misses);
    for (int n = 0; n < lesson->count && below < 0.9 * (count + 1); n++) {
        below += lesson->misses[n].share;
        decile = lesson->misses[n].share > 0 ? lesson->misses[n].size : decile;
    }
    const double seen = hypot(decile / SPREADS_IN_INTERVAL, lesson->builtin.formula->unseen_spread);
    return (count * seen + lesson->builtin.spreads[regime]) / (count + 1);
}

static rsbg_status learn_kind(struct calibration *calibration, struct lesson *lesson,
                              rsbg_error *error)
{
    struct weights weights = lesson->builtin = lesson->observations->estimate.weights;
    TRY(fit(weights.of, lesson, NO_FOLD, error));
    TRY(cross_validate(lesson, error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        weights.spreads[regime] = spread_in(lesson, regime);
    return weights_note(&weights, calibration, error);
}

static int compare_kinds(const struct observation *a, const struct observation *b)
{
    return strcmp(a->estimate.weights.kind, b->estimate.weights.kind);
}

static int compare_observations(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    return compare_kinds(a, b) ? compare_kinds(a, b) : a->matrix - b->matrix;
}

rsbg_status learn_weights(struct calibration *calibration, struct observation *observations,
                          int64_t count, rsbg_error *error)
{
    struct lesson lesson = {.matrix = allocate(count + MOST_TERMS, sizeof(double[MOST_TERMS])),
                            .target = allocate(count + MOST_TERMS, sizeof *lesson.target),
                            .errors = allocate(count, sizeof *lesson.errors),
                            .seconds = allocate(count, sizeof *lesson.seconds),
                            .misses = allocate(count, sizeof *lesson.misses)};
    rsbg_status status =
        lesson.matrix && lesson.target && lesson.errors && lesson.seconds && lesson.misses
            ? RSBG_OK
            : OUT_OF_MEMORY(error, "a fit");
    qsort(observations, (size_t)count, sizeof *observations, compare_observations);
    for (int64_t first = 0, end = 0; first < count && status == RSBG_OK; first = end) {
        while (end < count && compare_kinds(&observations[first], &observations[end]) == 0)
            end++;
        lesson.observations = observations + first;
        lesson.count = (int)(end - first);
        status = learn_kind(calibration, &lesson, error);
    }
    free(lesson.matrix);
    free(lesson.target);
    free(lesson.errors);
    free(lesson.seconds);
    free(lesson.misses);
    return status;
}
