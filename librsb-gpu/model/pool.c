/* A sample's *surplus* is the logarithm of its rate over the counted one. It is taken to be
 *
 *     that of like kernels at like widths + the kernel's level + a bend at this width + noise,
 *
 * and each curve is fitted to its samples with the likely noise taken out. */
#include "model/pool.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 32, ROUNDS = 4 }; /* a curve with more samples needs no help */

/* In the logarithm. Out of cache the count goes by the curves in it, and so leaves less to a
 * kernel's own samples. */
static const struct leeway {
    double level; /* its mean size */
    double bend;  /* a standard deviation */
} leeways[REGIME_COUNT] = {[REGIME_CACHE] = {0.15, 0.12}, [REGIME_MEMORY] = {0.02, 0.05}};
/* Where the samples cannot show their own. */
static const double usual_noise = 0.05;
/* Noise only ever slows, so a sample that lies this far below the others counts a quarter. */
static const double suspect_lag = 0.3;
/* Trials differ by this much with no other work. */
static const double jitter = 0.02;

struct member {
    const struct curve *curve;
    const struct sample *sample;
    double log_width, surplus;
};

/* The samples of one type, operation and regime, by falling surplus. */
struct pool {
    const struct calibration *calibration;
    counted_rate *count;
    struct member *members;
    double *weights;
    int size;
    double noise;
};

static double square(double x)
{
    return x * x;
}

static double surplus_of(const struct pool *pool, const struct curve *curve,
                         const struct sample *sample)
{
    return log(sample->mflops / pool->count(pool->calibration, &curve->key, sample->width));
}

static bool joins(const struct pool *pool, const struct curve *curve, const struct sample *sample)
{
    return pool->count && curve->sample_count <= MOST_SAMPLES &&
           isfinite(surplus_of(pool, curve, sample));
}

/* The curve with only those samples that join the pool, which are copied to `room`. */
static struct curve part_in_pool(const struct pool *pool, const struct curve *curve,
                                 struct sample room[MOST_SAMPLES])
{
    struct curve part = *curve;
    part.samples = room;
    part.sample_count = 0;
    for (int64_t n = 0; n < curve->sample_count; n++)
        if (joins(pool, curve, &curve->samples[n]))
            room[part.sample_count++] = curve->samples[n];
    return part;
}

static rsbg_status fit_to_part(struct curve *curve, struct curve part, rsbg_error *error)
{
    TRY(curve_fit(&part, error));
    part.samples = curve->samples;
    part.sample_count = curve->sample_count;
    part.residual = curve_residual(&part);
    *curve = part;
    return RSBG_OK;
}

static double trust_in(const struct sample *sample)
{
    return 1 / (square(usual_noise) + square(sample->spread));
}

static double likeness(const struct curve_key *a, const struct curve_key *b)
{
    if (strcmp(a->kernel, b->kernel) != 0)
        return 1e-4;
    return 1 / square(1 + square(a->r - b->r) + square(a->c - b->c));
}

/* The weighted median, or rather a little faster than that. */
static double middle_surplus(const struct pool *pool)
{
    double total = 0;
    for (int n = 0; n < pool->size; n++)
        total += pool->weights[n];
    int n = 0;
    for (double faster = pool->weights[0]; faster < 0.45 * total;)
        faster += pool->weights[++n];
    return pool->members[n].surplus;
}

/* A kernel has a slight say of its own, which decides where it has no company. */
static double expected_surplus(const struct pool *pool, const struct curve *curve, double width)
{
    const double log_width = log(width);
    for (int n = 0; n < pool->size; n++) {
        const struct member *other = &pool->members[n];
        pool->weights[n] =
            (other->curve == curve ? 0.1 : likeness(&curve->key, &other->curve->key)) /
            square(square(1 + 2 * square(other->log_width - log_width))) * trust_in(other->sample);
    }
    return middle_surplus(pool);
}

/* Of the noise in a sample that lies `lag` below what is expected of it. Other work cannot be why
 * one lies above. */
static double suspected_variance(const struct pool *pool, const struct sample *sample, double lag)
{
    const double usual = square(pool->noise) + 1e-12, others = fmax(0, sample->spread - jitter);
    return lag > 0 ? (usual + square(others)) * square(1 + square(lag / suspect_lag)) : usual;
}

/* `gains` are the samples' surpluses beyond those expected. Most kernels have next to no level, and
 * a few a large one (Laplace's law), so their mean is drawn towards 0 by a fixed amount. */
static double level_of(const struct pool *pool, const struct curve *curve, const double *gains)
{
    const struct leeway leeway = leeways[curve->key.regime];
    double level = -INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double sum = 0, total = 0;
        for (int64_t n = 0; n < curve->sample_count; n++) {
            const double weight =
                1 / (suspected_variance(pool, &curve->samples[n], level - gains[n]) +
                     square(leeway.bend));
            sum += weight * gains[n];
            total += weight;
        }
        level = copysign(fmax(0, fabs(sum) - 1 / leeway.level), sum) / total;
    }
    return level;
}

static rsbg_status fit_alone(struct curve *curve, const struct pool *pool, rsbg_error *error)
{
    struct sample samples[MOST_SAMPLES];
    const struct curve part = part_in_pool(pool, curve, samples);
    return fit_to_part(curve, part.sample_count ? part : *curve, error);
}

static rsbg_status fit_in_company(struct curve *curve, const struct pool *pool, rsbg_error *error)
{
    struct sample samples[MOST_SAMPLES];
    const struct curve part = part_in_pool(pool, curve, samples);
    double gains[MOST_SAMPLES] = {0};
    if (!part.sample_count)
        return RSBG_OK;
    for (int64_t n = 0; n < part.sample_count; n++)
        gains[n] =
            surplus_of(pool, curve, &samples[n]) - expected_surplus(pool, curve, samples[n].width);
    const double level = level_of(pool, &part, gains), bend = leeways[curve->key.regime].bend;
    for (int64_t n = 0; n < part.sample_count; n++) {
        const double lag = level - gains[n], variance = suspected_variance(pool, &samples[n], lag);
        const double noisy = variance / (variance + square(bend));
        const struct sample cleaned = {samples[n].width, samples[n].mflops * exp(noisy * lag),
                                       .spread = sqrt(noisy) * bend};
        samples[n] = sample_is_sound(cleaned) ? cleaned : samples[n];
    }
    return fit_to_part(curve, part, error);
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return (a->surplus < b->surplus) - (a->surplus > b->surplus);
}

static void fill_pool(struct pool *pool, const struct curve *curves, int64_t count)
{
    pool->size = 0;
    for (const struct curve *curve = curves; curve < curves + count; curve++)
        for (int64_t n = curve->sample_count; n-- > 0;)
            if (joins(pool, curve, &curve->samples[n]))
                pool->members[pool->size++] =
                    (struct member){curve, &curve->samples[n], log(curve->samples[n].width),
                                    surplus_of(pool, curve, &curve->samples[n])};
    qsort(pool->members, (size_t)pool->size, sizeof *pool->members, compare_members);
}

/* What the curves, each fitted alone, leave of the samples that they trust. */
static double noise_in(const struct pool *pool)
{
    static const int parameters[FIT_COUNT] = {[FIT_FULL] = 3, [FIT_LINEAR] = 2, [FIT_CONSTANT] = 1};
    double errors = 0, witnesses = 0;
    for (const struct member *at = pool->members; at < pool->members + pool->size; at++) {
        const double spare = 1 - parameters[at->curve->fit] / (double)at->curve->sample_count;
        const double weight = square(trust_in(at->sample));
        errors +=
            weight * fabs(log(curve_mflops(at->curve, at->sample->width) / at->sample->mflops));
        witnesses += weight * sqrt(fmax(0, spare));
    }
    return witnesses > 0 ? errors / witnesses : usual_noise;
}

static const char *pace_name(char name[NAME_SIZE], rsbg_type type, enum regime regime)
{
    snprintf(name, NAME_SIZE, "%s.%s.pace", type_names[type], regime_names[regime]);
    return name;
}

/* It is as old as the samples that it comes from. */
static rsbg_status note_pace(struct calibration *calibration, const struct pool *pool,
                             rsbg_error *error)
{
    const struct curve *curve = pool->members->curve;
    for (int n = 0; n < pool->size; n++)
        pool->weights[n] = trust_in(pool->members[n].sample);
    struct constant pace = {.value = exp(-middle_surplus(pool))};
    for (int n = 0; n < pool->size; n++)
        if (pool->members[n].curve->measured_at > pace.measured_at)
            pace.measured_at = pool->members[n].curve->measured_at;
    pace_name(pace.name, curve->key.type, curve->key.regime);
    return calibration_merge_constant(calibration, &pace, error);
}

/* A shared memory's speed wanders. The count says how much of that a kernel feels. */
static void restate(struct curve *curve, const struct pool *pool)
{
    struct calibration then = *pool->calibration;
    then.bandwidth_count = 1;
    for (struct sample *at = curve->samples; at < curve->samples + curve->sample_count; at++) {
        then.bandwidths = &(struct bandwidth){.all_threads = at->bandwidth};
        const double gain = pool->count && at->bandwidth > 0
                                ? pool->count(pool->calibration, &curve->key, at->width) /
                                      pool->count(&then, &curve->key, at->width)
                                : 1;
        at->mflops *= is_moderate(gain) ? gain : 1;
        at->bandwidth = 0;
    }
}

static rsbg_status fit_together(struct calibration *calibration, struct pool *pool,
                                struct curve *curves, int64_t count, rsbg_error *error)
{
    for (struct curve *curve = curves; curve < curves + count; curve++) {
        restate(curve, pool);
        TRY(fit_alone(curve, pool, error));
    }
    fill_pool(pool, curves, count);
    pool->noise = noise_in(pool);
    for (struct curve *curve = curves; curve < curves + count; curve++)
        TRY(fit_in_company(curve, pool, error));
    return pool->size && curves->key.operation == OPERATION_PLAIN
               ? note_pace(calibration, pool, error)
               : RSBG_OK;
}

static bool are_pooled(const struct curve_key *a, const struct curve_key *b)
{
    return a->type == b->type && a->operation == b->operation && a->regime == b->regime;
}

rsbg_status calibration_fit(struct calibration *calibration, counted_rate *count, rsbg_error *error)
{
    struct curve *curves = calibration->curves;
    int64_t samples = 0;
    for (int64_t n = 0; n < calibration->curve_count; n++)
        samples += curves[n].sample_count;
    struct pool pool = {calibration, count, allocate(samples, sizeof *pool.members),
                        .weights = allocate(samples, sizeof *pool.weights)};
    rsbg_status status = pool.members && pool.weights ? RSBG_OK : OUT_OF_MEMORY(error, "a fit");
    for (int64_t first = 0, end = 0; first < calibration->curve_count && !status; first = end) {
        while (end < calibration->curve_count && are_pooled(&curves[first].key, &curves[end].key))
            end++;
        status = fit_together(calibration, &pool, curves + first, end - first, error);
    }
    free(pool.members);
    free(pool.weights);
    return status;
}

bool calibration_is_pooled(const struct calibration *calibration)
{
    char name[NAME_SIZE];
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        if (calibration_has_type(calibration, type) &&
            !calibration_find_constant(calibration, pace_name(name, type, REGIME_CACHE)))
            return false;
    return true;
}

double calibration_pace(const struct calibration *calibration, rsbg_type type, enum regime regime)
{
    char name[NAME_SIZE];
    const double pace = calibration_constant(calibration, pace_name(name, type, regime), 1);
    return is_moderate(pace) ? pace : 1;
}
