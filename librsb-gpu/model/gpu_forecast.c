#include "model/gpu_forecast.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double transfer_seconds(const struct gpu_forecaster *forecaster)
{
    const struct calibration *calibration = forecaster->calibration;
    const struct pattern *pattern = forecaster->study->pattern;
    const rsbg_options *options = forecaster->options;
    const double bytes =
        (double)type_size(forecaster->study->type) * (double)max64(1, options->vectors);
    double seconds = 0;
    if (options->host_vectors || options->time_upload)
        seconds += gpu_known_near(calibration, "upload_seconds", 10e-6) +
                   pattern->cols * bytes / gpu_known_near(calibration, "upload_bandwidth", 12e9);
    if (options->host_vectors || options->time_download)
        seconds += gpu_known_near(calibration, "download_seconds", 10e-6) +
                   pattern->rows * bytes / gpu_known_near(calibration, "download_bandwidth", 12e9);
    return seconds;
}

static void recall_weights(struct gpu_forecaster *forecaster, const struct gpu_forecast *forecast)
{
    const rsbg_type type = forecaster->study->type;
    char kind[NAME_SIZE];
    gpu_kernel_kind(kind, forecast->variant, type, forecast->many);
    if (strcmp(kind, forecaster->weights.kind) != 0)
        forecaster->weights =
            gpu_recall_weights(forecaster->calibration, forecast->variant, type, forecast->many);
}

/* The terms give the median of a log-normal time. Its mean is what many calls cost, and keeps an
 * erratic kernel from coming first by chance. */
static void set_interval(struct candidate *candidate, double kernel_spread, double other_spread)
{
    const double reach = exp(SPREADS_IN_INTERVAL * (kernel_spread + other_spread));
    candidate->low = candidate->seconds / reach;
    candidate->high = candidate->seconds * reach;
    candidate->seconds *= exp(kernel_spread * kernel_spread / 2);
}

static void add_up(struct gpu_forecast *forecast, const struct gpu_forecaster *forecaster)
{
    const struct gpu_weights *weights = &forecaster->weights;
    const double share = forecast->terms.memory_share;
    /* One vector of many at a time is read and written with gaps. */
    const bool has_gaps = forecaster->options->vectors > 1 && !forecast->many;
    const double passes = forecast->passes * (has_gaps ? 2 : 1);
    struct candidate *candidate = &forecast->candidate;
    double parts[LIMIT_COUNT] = {[LIMIT_LAUNCH] = passes * forecast->launch_seconds,
                                 [LIMIT_TRANSFERS] = transfer_seconds(forecaster)};
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        parts[gpu_term_labels[term].limit] +=
            passes * weights->terms[term] * forecast->terms.seconds[term];
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        candidate->seconds += parts[limit];
        candidate->limit = parts[limit] > parts[candidate->limit] ? limit : candidate->limit;
    }
    /* Of a matrix that nearly fits, the cache keeps what other work has left room for. */
    const double chance = 0.4 * share * (1 - share);
    const double spread =
        (1 - share) * weights->spreads[REGIME_CACHE] + share * weights->spreads[REGIME_MEMORY];
    set_interval(candidate, fmin(1, hypot(spread, chance)),
                 has_gaps * 0.4 + 0.25 * parts[LIMIT_TRANSFERS] / candidate->seconds);
}

static double build_seconds(const struct gpu_forecaster *forecaster,
                            const struct gpu_layout *layout, int copies)
{
    const double work = 20e-9 * layout->stored + 30e-9 * layout->blocks;
    return 2e-3 + copies * gpu_known_near(forecaster->calibration, "build", 1) *
                      (work / forecaster->device->threads + layout->bytes / 12e9);
}

/* The rate of the kernel on rows so long that their ends cost nothing. */
static double dense_mflops(const struct gpu_subject *s, double memory_share)
{
    const rsbg_type type = s->study->type;
    const struct curve_key key =
        gpu_curve_key(s->variant, type, memory_share > 0.5 ? REGIME_MEMORY : REGIME_CACHE);
    const struct curve *curve = calibration_curve(s->calibration, &key);
    const double value_bytes = (double)type_size(type) + 2.0 / (s->variant.r * s->variant.c);
    return curve ? curve_mflops(curve, 1000) : 1e-6 * type_flops(type) * s->bandwidth / value_bytes;
}

static struct candidate candidate_for(struct gpu_variant variant, const struct device *device)
{
    const struct gpu_family *family = variant.family;
    struct candidate candidate = {.r = variant.r,
                                  .c = variant.c,
                                  .triangle = family->triangle,
                                  .padded = gpu_variant_padded(variant),
                                  .repeatable = !family->varies,
                                  .baseline = family->vendor && family->format == VENDOR_CSR &&
                                              !family->algorithm};
    gpu_variant_name(candidate.name, variant);
    snprintf(candidate.family, NAME_SIZE, "%s", family->name);
    memcpy(candidate.device, device->name, NAME_SIZE);
    return candidate;
}

struct gpu_forecast gpu_forecast(struct gpu_forecaster *forecaster, struct gpu_variant variant,
                                 int copies)
{
    const struct calibration *calibration = forecaster->calibration;
    const struct gpu_study *study = forecaster->study;
    const double vectors = (double)max64(1, forecaster->options->vectors);
    const bool many = vectors > 1 && gpu_multiplies_many(variant) && study->gpu->own_kernels;
    const double passes = !many                    ? vectors
                          : variant.family->vendor ? 1
                                                   : ceil(vectors / VECTOR_GROUP);
    const struct gpu_subject subject = {
        calibration,      study,
        variant,          gpu_layout_of(study, variant, vectors > 1),
        vectors / passes, gpu_memory_bandwidth(calibration, study->gpu)};
    struct gpu_forecast forecast = {candidate_for(variant, forecaster->device),
                                    variant,
                                    many,
                                    passes,
                                    gpu_launch_seconds(calibration, variant),
                                    gpu_count_terms(&subject)};
    struct candidate *candidate = &forecast.candidate;
    candidate->fill = subject.layout.fill;
    candidate->bytes = copies * subject.layout.bytes;
    const struct traffic pass = forecast.terms.traffic;
    candidate->traffic = (struct traffic){passes * pass.least, passes * pass.expected,
                                          passes * pass.most, passes * pass.written};
    candidate->build_seconds = build_seconds(forecaster, &subject.layout, copies);
    candidate->dense_mflops = dense_mflops(&subject, forecast.terms.memory_share);
    recall_weights(forecaster, &forecast);
    add_up(&forecast, forecaster);
    return forecast;
}
