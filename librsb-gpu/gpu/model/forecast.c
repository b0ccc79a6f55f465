#include "gpu/model/forecast.h"

#include "base/error.h"
#include "gpu/engine.h"
#include "gpu/gpu.h"
#include "gpu/model/rates.h"
#include "gpu/model/weights.h"
#include "gpu/remote.h"

#include <math.h>
#include <string.h>

struct forecaster {
    const struct problem *problem;
    const struct view *view;
    struct gpu_study study;
    struct weights weights; /* kept, as most variants share those of the last */
};

static double vector_bytes(const struct problem *problem)
{
    return (double)type_size(problem->matrix->type) * (double)max64(1, problem->options->vectors);
}

static double transfer_seconds(const struct problem *problem)
{
    const struct calibration *calibration = problem->calibration;
    const struct pattern *pattern = &problem->matrix->pattern;
    const rsbg_options *options = problem->options;
    const bool backward = problem_view(problem).backward;
    const double inputs = backward ? pattern->rows : pattern->cols,
                 outputs = backward ? pattern->cols : pattern->rows;
    double seconds = 0;
    if (options->host_vectors || options->time_upload)
        seconds +=
            gpu_known_near(calibration, "upload_seconds", 10e-6) +
            inputs * vector_bytes(problem) / gpu_known_near(calibration, "upload_bandwidth", 12e9);
    if (options->host_vectors || options->time_download)
        seconds += gpu_known_near(calibration, "download_seconds", 10e-6) +
                   outputs * vector_bytes(problem) /
                       gpu_known_near(calibration, "download_bandwidth", 12e9);
    return seconds;
}

/* A launch for each vector, and a sector read and an element written for each that is moved. */
static double moving_seconds(const struct forecaster *f, int64_t elements, int launches,
                             double bandwidth)
{
    const double bytes = (double)elements * (SECTOR_BYTES + vector_bytes(f->problem));
    return bytes > 0 ? launches * gpu_known_near(f->problem->calibration, "launch_seconds", 2e-6) +
                           bytes / bandwidth
                     : 0;
}

/* The weights know only whole values. A code takes a turn more to be looked up, and a kernel that
 * has fewer bytes under way waits longer for each. */
static double decoding_seconds(const struct gpu_subject *s)
{
    return s->variant.codec ? 0.15 * s->layout.saved / s->bandwidth + 0.05e-6 : 0;
}

/* The terms give the median of a log-normal time. Its mean is what many calls cost, and keeps an
 * erratic kernel from coming first by chance. */
static void add_up(struct candidate *candidate, const struct forecaster *f,
                   const struct gpu_subject *s, const enum limit *limits, double passes,
                   bool has_gaps)
{
    const double bandwidth = s->bandwidth;
    const struct estimate *estimate = &candidate->estimate;
    candidate->moving_seconds = moving_seconds(f, f->view->permuted, 2, bandwidth);
    double parts[LIMIT_COUNT] = {[LIMIT_LAUNCH] = passes * estimate->known,
                                 [LIMIT_ARITHMETIC] = passes * decoding_seconds(s),
                                 [LIMIT_GATHERS] = candidate->moving_seconds +
                                                   moving_seconds(f, f->view->moved, 1, bandwidth),
                                 [LIMIT_TRANSFERS] = transfer_seconds(f->problem)};
    for (enum gpu_term term = 0; term < GPU_TERM_COUNT; term++)
        parts[limits[term]] += passes * estimate->weights.of[term] * estimate->terms[term];
    candidate->order_seconds =
        parts[LIMIT_GATHERS] - moving_seconds(f, 2 * (int64_t)f->view->pattern.rows, 2, bandwidth);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        candidate->seconds += parts[limit];
        candidate->limit = parts[limit] > parts[candidate->limit] ? limit : candidate->limit;
    }
    /* Of a matrix that nearly fits, the cache keeps what other work has left room for. */
    const double chance = 0.4 * estimate->memory_share * (1 - estimate->memory_share);
    const double spread = fmin(1, hypot(estimate_spread(estimate), chance));
    const double others = has_gaps * 0.4 + 0.25 * parts[LIMIT_TRANSFERS] / candidate->seconds;
    candidate->interval =
        interval_around(candidate->seconds, spread + others, f->problem->calibration);
    candidate->seconds *= exp(spread * spread / 2);
}

/* Of bringing so many bytes for each entry from the host, unless the matrix is there already. */
static double delivery_seconds(const struct problem *problem, double entry_bytes)
{
    const struct gpu *gpu = problem->device->gpu;
    if (gpu && gpu_remote_on(problem->matrix, gpu))
        return 0;
    return (double)pattern_entries(&problem->matrix->pattern) * entry_bytes /
           gpu_known_near(problem->calibration, "upload_bandwidth", 12e9);
}

/* The row starts come back to the host, where one thread walks them twice. Counted, not measured.
 */
static double analysis_seconds(const struct forecaster *f, struct gpu_variant v)
{
    return v.family->analyses_on_host ? 5e-9 * f->view->pattern.rows : 0;
}

/* On an H100, encoding takes as long as a dozen passes over its result, and allocations and waits
 * take a millisecond. The host rewrites patterns. */
static double build_seconds(const struct forecaster *f, const struct gpu_subject *s, int copies)
{
    const struct problem *problem = f->problem;
    const double rewriting = 1e-9 * (f->view->nanoseconds + 8 * (copies - 1)) *
                             (double)pattern_entries(&f->view->pattern) / problem->device->threads;
    const double one =
        1e-3 * (1 + (is_vendors(s->variant) || s->variant.codec)) +
        (12 * s->layout.bytes + 16 * s->layout.saved) / s->bandwidth +
        analysis_seconds(f, s->variant) +
        delivery_seconds(problem, (double)(type_size(f->study.type) + sizeof(int32_t)));
    return build_factor(problem->calibration, f->study.type) * (rewriting + copies * one);
}

/* A value is read, with its origin, and written. */
static double update_seconds(const struct forecaster *f, const struct gpu_subject *s, int copies)
{
    const double size = (double)type_size(f->study.type);
    return copies *
           (gpu_launch_seconds(s->calibration, s->variant) + delivery_seconds(f->problem, size) +
            s->layout.stored * (2 * size + sizeof(uint32_t)) / s->bandwidth);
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

static void forecast(struct candidate *candidate, struct forecaster *f)
{
    const struct calibration *calibration = f->problem->calibration;
    const struct gpu_variant v = gpu_variant_of(candidate->variant);
    const double vectors = (double)max64(1, f->problem->options->vectors);
    const bool many = vectors > 1 && gpu_multiplies_many(v) && f->study.gpu->own_kernels;
    const double passes = !many ? vectors : is_vendors(v) ? 1 : ceil(vectors / VECTOR_GROUP);
    const struct gpu_subject subject = {calibration,
                                        &f->study,
                                        v,
                                        gpu_layout_of(&f->study, v, &f->view->variety, vectors > 1),
                                        vectors / passes,
                                        gpu_memory_bandwidth(calibration, f->study.gpu)};
    struct gpu_terms terms = gpu_count_terms(&subject);
    gpu_follow_curves(&terms, &subject);
    const int copies = 1 + gpu_keeps_both(f->problem, v);
    candidate->padded = gpu_variant_padded(v);
    candidate->repeatable = !v.family->varies;
    candidate->baseline = is_vendors(v) && v.family->format == VENDOR_CSR && !v.family->algorithm &&
                          !candidate->variant.transforms;
    candidate->fill = subject.layout.fill;
    candidate->bytes = copies * subject.layout.bytes;
    candidate->traffic =
        (struct traffic){passes * terms.traffic.least, passes * terms.traffic.expected,
                         passes * terms.traffic.most, passes * terms.traffic.written};
    candidate->build_seconds = build_seconds(f, &subject, copies);
    candidate->update_seconds =
        v.codec ? candidate->build_seconds : update_seconds(f, &subject, copies);
    candidate->dense_mflops = dense_mflops(&subject, terms.memory_share);
    gpu_recall_weights(&f->weights, calibration, v, f->study.type, many);
    candidate->estimate = (struct estimate){f->weights, gpu_launch_seconds(calibration, v),
                                            .memory_share = terms.memory_share};
    memcpy(candidate->estimate.terms, terms.seconds, sizeof terms.seconds);
    memcpy(candidate->readings, terms.readings, sizeof terms.readings);
    /* One vector of many at a time is read and written with gaps. */
    const bool has_gaps = vectors > 1 && !many;
    add_up(candidate, f, &subject, terms.limits, passes * (1 + has_gaps), has_gaps);
    candidate->estimate.incomplete = passes > 1 || v.codec;
    if (is_vendors(v) && (v.family->format == VENDOR_BLOCKS || candidate->baseline) &&
        !(candidate->variant.transforms & TRANSFORM_REORDER))
        candidate->bsr_seconds = candidate->seconds;
}

/* Without our kernels, nothing can pad the vectors to whole blocks, or move their rows. rocSPARSE
 * refuses sliced ELL with less than a slice of rows, and the transpose is stored too. */
static bool is_possible(struct gpu_variant v, const struct forecaster *f)
{
    const struct pattern *pattern = &f->view->pattern;
    if (v.family->extra == EXTRA_SELL &&
        (pattern->rows < SLICE_LANES || pattern->cols < SLICE_LANES))
        return false;
    return is_present(v, f->study.gpu) &&
           (f->study.gpu->own_kernels || (!f->view->scattered && !f->view->permuted &&
                                          pattern->rows % v.r == 0 && pattern->cols % v.c == 0));
}

/* ELL pads every row to the longest, which on most matrices is past all reason, and past 32 bits.
 */
static bool is_absurd(const struct candidate *candidate, const struct view *view)
{
    const double stored = candidate->fill * (double)pattern_entries(&view->pattern);
    return candidate->variant.encoding->vendor &&
           (stored > INT32_MAX || (candidate->fill > MAX_BLOCK * MAX_BLOCK && stored > 1 << 20));
}

/* A shape that is mostly padding does not, unless the pins leave no other. */
static bool may_win(struct variant variant, const struct variant *pin, const struct forecaster *f)
{
    const rsbg_options *pins = f->problem->options;
    if (pin)
        return variant.encoding == pin->encoding && variant.r == pin->r && variant.c == pin->c;
    return pins->r || pins->c || gpu_variant_of(variant).family->off_grid ||
           f->study.fill.ratio[variant.r - 1][variant.c - 1] < 2.5;
}

/* The variant as it is, and with each codec that it has kernels for. */
static rsbg_status add_candidates(struct candidates *candidates, struct forecaster *f,
                                  struct variant variant, const struct variant *pin,
                                  rsbg_error *error)
{
    const bool takes_codecs = !variant.encoding->vendor && TAKES_CODECS(variant.r, variant.c);
    const unsigned codecs = 1 | (takes_codecs ? f->view->codecs | pinned_codec(pin, variant) : 0);
    for (enum codec codec = 0; codec < CODEC_COUNT; codec++) {
        if (!(codecs >> codec & 1))
            continue;
        struct candidate *candidate = candidates_add(candidates, variant_with(variant, codec));
        if (!candidate)
            return OUT_OF_MEMORY(error, "a ranking");
        forecast(candidate, f);
        candidates->count -=
            is_absurd(candidate, f->view) && !(pin && pin->encoding == variant.encoding);
    }
    return RSBG_OK;
}

/* Nothing is offered that would do most of its products by atomic additions. */
rsbg_status gpu_forecast(struct candidates *candidates, const struct problem *problem,
                         const struct view *view, struct variants variants,
                         const struct variant *pin, rsbg_error *error)
{
    const struct gpu *present = problem->device->gpu;
    struct gpu_properties gpu =
        present ? present->properties : gpu_recall_properties(problem->calibration);
    gpu.cache = gpu_last_cache(problem->calibration, gpu.cache);
    struct forecaster forecaster = {.problem = problem, .view = view};
    TRY(gpu_check_size(problem->matrix, error));
    TRY(gpu_study_of(&forecaster.study, view, &gpu, error));
    for (struct variant variant; !view->backward && variants_next(&variant, &variants);) {
        if (!is_possible(gpu_variant_of(variant), &forecaster) ||
            (problem->frugal && !may_win(variant, pin, &forecaster)))
            continue;
        TRY(add_candidates(candidates, &forecaster, variant, pin, error));
    }
    return RSBG_OK;
}
