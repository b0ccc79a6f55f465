#include "gpu/model/rates.h"

#include "gpu/model/weights.h"

#include <math.h>
#include <string.h>

/* ---- A band, by the count ---- */

/* Seconds, after the launch. */
struct band_time {
    double body, tail;
    double flops;
};

/* Of the kernel that a curve was measured with; its family is NULL if that is none of ours. */
static struct gpu_variant variant_of_curve(const struct curve_key *key)
{
    const struct encoding *const *next = gpu_encodings;
    while (*next && strcmp((*next)->family, key->kernel) != 0)
        next++;
    return (struct gpu_variant){(const struct gpu_family *)*next, key->r, key->c, CODEC_NONE};
}

static struct band_time count_band(const struct calibration *calibration,
                                   const struct gpu_properties *gpu, const struct curve_key *key,
                                   struct gpu_variant v, double width)
{
    const bool many = key->operation == OPERATION_MANY;
    const struct gpu_study study =
        gpu_study_of_band(v, key->type, width, gpu_band_bytes(gpu->cache, key->regime), gpu);
    const struct gpu_subject band = {calibration,
                                     &study,
                                     v,
                                     gpu_layout_of(&study, v, &(struct variety){0}, many),
                                     many ? MANY_VECTORS : 1,
                                     gpu_memory_bandwidth(calibration, gpu)};
    const struct gpu_terms terms = gpu_count_terms(&band);
    struct band_time time = {.flops = (1 + is_triangle(v)) * study.rows * width * band.vectors *
                                      type_flops(key->type)};
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        *(term < GPU_TAIL ? &time.body : &time.tail) +=
            gpu_builtin_weight(term, v, many) * terms.seconds[term];
    return time;
}

double gpu_counted_mflops(const struct calibration *calibration, const struct curve_key *key,
                          double width)
{
    const struct gpu_variant v = variant_of_curve(key);
    if (!v.family || key->operation > OPERATION_MANY || min64(v.r, v.c) < 1 ||
        max64(v.r, v.c) > MAX_BLOCK || width > gpu_widest_band(v))
        return 0;
    struct gpu_properties gpu = gpu_recall_properties(calibration);
    gpu.cache = gpu_last_cache(calibration, gpu.cache);
    const struct band_time time = count_band(calibration, &gpu, key, v, width);
    return 1e-6 * time.flops / (time.body + time.tail);
}

/* ---- A band, by its curve ---- */

/* The kernels for many vectors serve all widths of block, and a type that was not trained goes by
 * the most like one that was. */
static struct curve_key key_for(const struct gpu_subject *s, enum regime regime)
{
    struct curve_key key =
        gpu_curve_key(s->variant, calibration_nearest_type(s->calibration, s->study->type), regime);
    if (s->vectors > 1) {
        key.operation = OPERATION_MANY;
        key.c = key.c == key.r ? key.r : 1;
    }
    return key;
}

/* How many times longer than counted the body of a band takes. The tail is left as counted, but for
 * a GPU so quick that it would be most of the band. */
static double loss_by_curve(struct reading *reading, const struct gpu_subject *s,
                            const struct curve_key *key)
{
    const struct curve *curve = calibration_curve(s->calibration, key);
    const struct gpu_variant v = variant_of_curve(key);
    if (!curve || !v.family || curve_span(curve).narrowest > gpu_widest_band(v))
        return calibration_pace(s->calibration, key->type, key->regime);
    const double width = s->layout.width,
                 at = fmin(fmax(curve_nearest_sampled(curve, width), 1), gpu_widest_band(v));
    const struct band_time counted = count_band(s->calibration, s->study->gpu, key, v, at);
    *reading = (struct reading){curve, width, at, curve_mflops(curve, at)};
    const double seconds = 1e-6 * counted.flops / reading->mflops;
    return fmax(seconds - counted.tail, seconds / 3) / counted.body;
}

/* Slices that lie on no diagonals are multiplied as blocks of one. */
static double loss_in(struct reading *reading, const struct gpu_subject *s, enum regime regime)
{
    struct curve_key key = key_for(s, regime);
    const double own = s->variant.family->diagonals ? s->study->diagonal : 1;
    struct reading lesser;
    const double loss = own * loss_by_curve(own >= 0.5 ? reading : &lesser, s, &key);
    if (own >= 1)
        return loss;
    strcpy(key.kernel, "blocks");
    return loss + (1 - own) * loss_by_curve(own < 0.5 ? reading : &lesser, s, &key);
}

void gpu_follow_curves(struct gpu_terms *terms, const struct gpu_subject *subject)
{
    double losses[REGIME_COUNT] = {0}, mean = 0;
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++) {
        const double share = regime_share(terms->memory_share, regime);
        if (share > 0)
            losses[regime] = loss_in(&terms->readings[regime], subject, regime);
        mean += share * losses[regime];
    }
    terms->seconds[GPU_TERM_CACHED_KERNEL] *= losses[REGIME_CACHE];
    terms->seconds[GPU_TERM_MEMORY_KERNEL] *= losses[REGIME_MEMORY];
    for (enum gpu_term term = GPU_TERM_CACHED_LINES; term < GPU_TAIL; term++)
        terms->seconds[term] *= mean;
}
