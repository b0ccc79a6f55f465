#include "model/gpu_learn.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TERMS = GPU_TERM_COUNT, ROUNDS = 5, FOLDS = 4, NO_FOLD = -1 };

/* An error of this size counts half, so that a timing that was disturbed cannot bend the fit. */
static const double outlying = 0.15;
/* Moving a weight by its built-in size costs as much as this error in one observation. */
static const double pull = 0.25, least_weight = 0.2;
/* Generated matrices are alike throughout, and those of users stray further by so much. */
static const double unseen_spread = 0.045;

struct miss {
    double size;  /* of the logarithm of predicted over measured time */
    double share; /* of the observation in one regime */
};

/* The observations of one kind of kernel, and room to fit them. */
struct lesson {
    const struct gpu_observation *observations;
    int count;
    struct gpu_weights builtin;
    double (*matrix)[TERMS], *target, *errors;
    struct miss *misses;
};

static double predicted(const struct gpu_observation *observation, const double *weights)
{
    double seconds = observation->forecast.launch_seconds;
    for (int term = 0; term < TERMS; term++)
        seconds += weights[term] * observation->forecast.terms.seconds[term];
    return seconds;
}

/* A step of Gauss and Newton on the logarithms of the times, from `weights`. The first has no
 * weights to go by, and takes plain relative errors. */
static void write_observation(struct lesson *lesson, int row, const double *weights, int left_out)
{
    const struct gpu_observation *observation = &lesson->observations[row];
    const double expected = weights ? predicted(observation, weights) : observation->seconds;
    const double error = log(observation->seconds / expected);
    const double trust =
        observation->matrix % FOLDS == left_out ? 0 : 1 / hypot(1, error / outlying);
    for (int term = 0; term < TERMS; term++)
        lesson->matrix[row][term] = trust * observation->forecast.terms.seconds[term] / expected;
    lesson->target[row] = trust * (1 + error - observation->forecast.launch_seconds / expected);
}

/* A last row for each weight pulls it towards the built-in one, and settles those that no
 * observation speaks of. */
static rsbg_status fit(double *weights, struct lesson *lesson, int left_out, rsbg_error *error)
{
    memset(lesson->matrix + lesson->count, 0, TERMS * sizeof *lesson->matrix);
    for (int term = 0; term < TERMS; term++) {
        const double usual = lesson->builtin.terms[term],
                     stiffness = pull / fmax(usual, least_weight);
        lesson->matrix[lesson->count + term][term] = stiffness;
        lesson->target[lesson->count + term] = stiffness * usual;
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int row = 0; row < lesson->count; row++)
            write_observation(lesson, row, round ? weights : NULL, left_out);
        TRY(fit_nonnegative(weights, lesson->matrix[0], lesson->target, lesson->count + TERMS,
                            TERMS, error));
    }
    return RSBG_OK;
}

/* An interval is for matrices that the fit has not seen. So each observation is judged by a fit
 * that left out its kind of matrix. */
static rsbg_status cross_validate(struct lesson *lesson, rsbg_error *error)
{
    for (int fold = 0; fold < FOLDS; fold++) {
        double weights[TERMS];
        TRY(fit(weights, lesson, fold, error));
        for (int n = 0; n < lesson->count; n++) {
            const struct gpu_observation *observation = &lesson->observations[n];
            if (observation->matrix % FOLDS == fold)
                lesson->errors[n] = log(predicted(observation, weights) / observation->seconds);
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
        const double in_memory = lesson->observations[n].forecast.terms.memory_share;
        lesson->misses[n] = (struct miss){fabs(lesson->errors[n]),
                                          regime == REGIME_MEMORY ? in_memory : 1 - in_memory};
        count += lesson->misses[n].share;
    }
    qsort(lesson->misses, (size_t)lesson->count, sizeof *lesson->misses, compare_misses);
    for (int n = 0; n < lesson->count && below < 0.9 * (count + 1); n++) {
        below += lesson->misses[n].share;
        decile = lesson->misses[n].share > 0 ? lesson->misses[n].size : decile;
    }
    const double seen = hypot(decile / SPREADS_IN_INTERVAL, unseen_spread);
    return (count * seen + lesson->builtin.spreads[regime]) / (count + 1);
}

static rsbg_status learn_kernel(struct calibration *calibration, rsbg_type type,
                                struct lesson *lesson, rsbg_error *error)
{
    const struct gpu_forecast *forecast = &lesson->observations->forecast;
    lesson->builtin = gpu_recall_weights(NULL, forecast->variant, type, forecast->many);
    struct gpu_weights weights = lesson->builtin;
    TRY(fit(weights.terms, lesson, NO_FOLD, error));
    TRY(cross_validate(lesson, error));
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        weights.spreads[regime] = spread_in(lesson, regime);
    return gpu_note_weights(calibration, &weights, error);
}

static int compare_kernels(const void *left, const void *right)
{
    const struct gpu_observation *a = left, *b = right;
    char kinds[2][NAME_SIZE];
    gpu_kernel_kind(kinds[0], a->forecast.variant, RSBG_DOUBLE, a->forecast.many);
    gpu_kernel_kind(kinds[1], b->forecast.variant, RSBG_DOUBLE, b->forecast.many);
    return strcmp(kinds[0], kinds[1]);
}

/* The forecasts included the factor that was known before. */
static rsbg_status learn_build(struct calibration *calibration,
                               const struct gpu_observation *observations, int64_t count,
                               rsbg_error *error)
{
    double built = 0, expected = 0;
    for (int64_t n = 0; n < count; n++) {
        built += observations[n].build_seconds;
        expected += observations[n].forecast.candidate.build_seconds;
    }
    return calibration_set_constant(
        calibration, "build", calibration_constant(calibration, "build", 1) * built / expected,
        error);
}

rsbg_status gpu_learn_weights(struct calibration *calibration, rsbg_type type,
                              struct gpu_observation *observations, int64_t count,
                              rsbg_error *error)
{
    struct lesson lesson = {.matrix = allocate(count + TERMS, sizeof *lesson.matrix),
                            .target = allocate(count + TERMS, sizeof *lesson.target),
                            .errors = allocate(count, sizeof *lesson.errors),
                            .misses = allocate(count, sizeof *lesson.misses)};
    rsbg_status status = lesson.matrix && lesson.target && lesson.errors && lesson.misses
                             ? learn_build(calibration, observations, count, error)
                             : OUT_OF_MEMORY(error, "a fit");
    qsort(observations, (size_t)count, sizeof *observations, compare_kernels);
    for (int64_t first = 0, end = 0; first < count && status == RSBG_OK; first = end) {
        while (end < count && compare_kernels(&observations[first], &observations[end]) == 0)
            end++;
        lesson.observations = observations + first;
        lesson.count = (int)(end - first);
        status = learn_kernel(calibration, type, &lesson, error);
    }
    free(lesson.matrix);
    free(lesson.target);
    free(lesson.errors);
    free(lesson.misses);
    return status;
}
