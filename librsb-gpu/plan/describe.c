#include "plan/describe.h"

#include "base/arithmetic.h"
#include "base/record.h"
#include "base/scalar.h"
#include "transform/chain.h"

#include <math.h>
#include <string.h>

static const char *const limit_names[LIMIT_COUNT] = {
    [LIMIT_BANDWIDTH] = "bandwidth", [LIMIT_ARITHMETIC] = "arithmetic",
    [LIMIT_GATHERS] = "gathers",     [LIMIT_SHORT_ROWS] = "short rows",
    [LIMIT_IMBALANCE] = "imbalance", [LIMIT_LAUNCH] = "launch",
    [LIMIT_TRANSFERS] = "transfers"};

/* A gain smaller than this is no reason to convert. */
static const double least_speedup = 1.02;

void describe_problem(rsbg_record *map, const struct ranking *ranking)
{
    const rsbg_options *options = &ranking->options;
    const struct pattern *pattern = &ranking->matrix->pattern;
    record_add_integer(map, "rows", pattern->rows);
    record_add_integer(map, "cols", pattern->cols);
    record_add_integer(map, "entries", pattern_entries(pattern));
    record_add_text(map, "type", type_names[ranking->matrix->type]);
    record_add_text(map, "op", transpose_names[options->op]);
    record_add_integer(map, "vectors", max64(1, options->vectors));
    if (options->calls > 0)
        record_add_real(map, "calls", options->calls);
    if (options->reuse > 0)
        record_add_real(map, "reuse", options->reuse);
    site_describe(&ranking->site, ranking->matrix->type, map);
    if (site_is_gpu(&ranking->site)) {
        record_add_boolean(map, "upload", options->host_vectors || options->time_upload);
        record_add_boolean(map, "download", options->host_vectors || options->time_download);
    } else {
        record_add_integer(map, "threads", ranking->site.device.threads);
    }
    if (ranking->passed_over[0])
        record_add_text(map, "gpu_passed_over", ranking->passed_over);
}

void describe_variant(rsbg_record *map, const struct candidate *candidate)
{
    record_add_text(map, "name", candidate->name);
    record_add_text(map, "family", candidate_family(candidate));
    record_add_integer(map, "r", candidate->r);
    record_add_integer(map, "c", candidate->c);
    record_add_integer(map, "threads", candidate->variant.threads);
    record_add_boolean(map, "triangle", stores_triangle(candidate));
    transforms_describe(map, candidate->variant.transforms);
    record_add_text(map, "codec", codec_names[candidate->variant.codec]);
    record_add_boolean(map, "padded", candidate->padded);
    record_add_boolean(map, "repeatable", candidate->repeatable);
    record_add_text(map, "limit", limit_names[candidate->limit]);
}

/* What reading alone reaches over a working set of this size; NaN if it was never measured. */
static double peak_bandwidth(const struct calibration *calibration, double bytes)
{
    if (!calibration || !calibration->bandwidth_count)
        return NAN;
    return calibration_bandwidth(calibration, fmax(1, bytes)).all_threads;
}

void describe_speed(rsbg_record *map, const struct ranking *ranking, const struct traffic *traffic,
                    const struct measurement *figures, double csr_seconds)
{
    double mflops = 1e-6 * ranking_flops(ranking) / figures->seconds;
    record_add_real(map, "seconds", figures->seconds);
    record_add_real(map, "speedup", csr_seconds / figures->seconds);
    record_add_real(map, "fill", figures->fill);
    record_add_real(map, "mflops", mflops);
    record_add_real(map, "raw_mflops", mflops * figures->fill);
    record_add_real(map, "build_seconds", figures->build_seconds);
    record_add_real(map, "bytes", round(figures->bytes));
    record_add_real(map, "least_bytes", round(traffic->least));
    record_add_real(map, "expected_bytes", round(traffic->expected));
    record_add_real(map, "most_bytes", round(traffic->most));
    record_add_real(map, "write_ratio", traffic->written / (traffic->expected - traffic->written));
}

void describe_bandwidth(rsbg_record *map, const struct traffic *traffic, double seconds,
                        const struct calibration *calibration)
{
    double bandwidth = traffic->expected / seconds;
    record_add_real(map, "bandwidth", bandwidth);
    record_add_real(map, "bandwidth_share",
                    bandwidth / peak_bandwidth(calibration, traffic->least));
}

/* ---- Predictions ---- */

static void describe_candidate(rsbg_record *map, const struct ranking *ranking,
                               const struct candidate *candidate, double csr_seconds)
{
    const struct measurement expected = {.seconds = candidate->seconds,
                                         .fill = candidate->fill,
                                         .bytes = candidate->bytes,
                                         .build_seconds = candidate->build_seconds};
    describe_variant(map, candidate);
    describe_speed(map, ranking, &candidate->traffic, &expected, csr_seconds);
    record_add_real(map, "update_seconds", candidate->update_seconds);
    describe_bandwidth(map, &candidate->traffic, candidate->seconds, ranking->site.calibration);
    record_add_real(map, "seconds_low", candidate->interval.low);
    record_add_real(map, "seconds_high", candidate->interval.high);
    record_add_real(map, "dense_mflops", candidate->dense_mflops);
}

/* Of each product, against a CSR matrix that the user already has, and so neither builds nor
 * updates. */
static double saving(const struct candidate *candidate, const struct candidate *baseline,
                     double reuse)
{
    if (!(baseline->seconds > least_speedup * candidate->seconds))
        return 0;
    return baseline->seconds - candidate->seconds -
           (reuse > 0 ? candidate->update_seconds / reuse : 0);
}

/* The products that save so many seconds. */
static double break_even(double seconds, double each)
{
    return each > 0 ? fmax(1, ceil(seconds / each)) : INFINITY;
}

static double calls_to_pay(const struct ranking *ranking, const struct candidate *candidate,
                           const struct candidate *baseline)
{
    return break_even(candidate->build_seconds,
                      saving(candidate, baseline, ranking->options.reuse));
}

/* Whoever should keep CSR is told of the variant that would pay soonest. */
static void advise_conversion(rsbg_record *advice, const struct ranking *ranking,
                              const struct candidate *baseline)
{
    const struct candidate *first = ranking->candidates.items, *target = first;
    double calls = ranking->options.calls, needed = calls_to_pay(ranking, first, baseline);
    bool keep = isinf(needed) || (calls > 0 && calls < needed);
    for (int64_t i = 0; keep && i < ranking->allowed; i++)
        if (calls_to_pay(ranking, &first[i], baseline) < calls_to_pay(ranking, target, baseline))
            target = &first[i];
    double soonest = calls_to_pay(ranking, target, baseline);
    record_add_real(advice, "speedup", baseline->seconds / first->seconds);
    record_add_boolean(advice, "keep_csr", keep);
    if (isinf(soonest))
        return;
    record_add_text(advice, "convert_to", target->name);
    record_add_real(advice, "break_even_calls", soonest);
    record_add_real(advice, "break_even_reuse",
                    break_even(target->update_seconds, saving(target, baseline, 0)));
}

static void advise_block_size(rsbg_record *advice, const char *key, const struct ranking *ranking,
                              bool square)
{
    const struct candidate *best = NULL;
    const bool has_gebsr = strcmp(ranking->site.device.identity.kind, "hip") == 0;
    for (int64_t i = 0; i < ranking->candidates.count; i++) {
        const struct candidate *next = &ranking->candidates.items[i];
        if ((has_gebsr ? strcmp(candidate_family(next), "rocsparse-gebsr") == 0 &&
                             !(next->variant.transforms & TRANSFORM_REORDER)
                       : is_plain_blocks(next)) &&
            (!square || next->r == next->c) && (!best || next->seconds < best->seconds))
            best = next;
    }
    if (!best)
        return;
    rsbg_record *map = record_add_map(advice, key);
    record_add_integer(map, "r", best->r);
    record_add_integer(map, "c", best->c);
    record_add_real(map, "fill", best->fill);
}

/* What the user could change, the variant that would then be best, and its gain over the first. */
static rsbg_record *suggest(rsbg_record *advice, const char *key, const struct ranking *ranking,
                            struct variant variant, double seconds)
{
    const double speedup = ranking->candidates.items->seconds / seconds;
    char name[NAME_SIZE];
    if (speedup < least_speedup)
        return NULL;
    variant_name(name, variant);
    rsbg_record *map = record_add_map(advice, key);
    record_add_text(map, "variant", name);
    record_add_real(map, "speedup", speedup);
    return map;
}

static void advise_declaring(rsbg_record *advice, const struct ranking *ranking)
{
    const struct candidate *best = &ranking->if_declared;
    if (!ranking->declarable || !candidate_is_allowed(best, &ranking->options))
        return;
    rsbg_record *map = suggest(advice, "declare", ranking, best->variant, best->seconds);
    if (map)
        record_add_text(map, "symmetry", symmetry_names[ranking->declarable]);
}

static void advise_renumbering(rsbg_record *advice, const struct ranking *ranking)
{
    struct variant variant = {0};
    double least = INFINITY;
    for (int64_t i = 0; i < ranking->allowed; i++) {
        const struct candidate *next = &ranking->candidates.items[i];
        if (next->variant.transforms & TRANSFORM_REORDER &&
            next->seconds - next->moving_seconds < least) {
            least = next->seconds - next->moving_seconds;
            variant = next->variant;
        }
    }
    variant.transforms &= ~(unsigned)TRANSFORM_REORDER;
    suggest(advice, "renumber", ranking, variant, least);
}

static void advise_device(rsbg_record *devices, const struct ranking *ranking)
{
    if (!ranking->allowed)
        return;
    const struct candidate *first = ranking->candidates.items;
    rsbg_record *map = record_add_map(devices, NULL);
    record_add_text(map, "device", ranking->site.device.name);
    record_add_text(map, "source", ranking->site.calibration ? "profile" : "built-in");
    record_add_text(map, "variant", first->name);
    record_add_real(map, "seconds", first->seconds);
    record_add_real(map, "build_seconds", first->build_seconds);
    if (site_is_gpu(&ranking->site))
        record_add_boolean(map, "host_vectors", ranking->options.host_vectors);
}

static void advise(rsbg_record *advice, const struct ranking *ranking, const struct ranking *rival)
{
    const struct candidate *first = ranking->candidates.items, *csr = ranking_baseline(ranking);
    bool outdone = ranking_beats(rival, ranking);
    record_add_text(advice, "variant", first->name);
    record_add_text(advice, "limit", limit_names[first->limit]);
    record_add_integer(advice, "threads", first->variant.threads);
    record_add_text(advice, "device", (outdone ? rival : ranking)->site.device.name);
    if (csr)
        advise_conversion(advice, ranking, csr);
    advise_declaring(advice, ranking);
    advise_renumbering(advice, ranking);
    advise_block_size(advice, "bsr", ranking, true);
    advise_block_size(advice, "gebsr", ranking, false);
    rsbg_record *devices = record_add_list(advice, "devices");
    advise_device(devices, outdone ? rival : ranking);
    advise_device(devices, outdone ? ranking : rival);
}

void describe_prediction(rsbg_record *map, const struct ranking *ranking,
                         const struct ranking *rival)
{
    const struct candidate *csr = ranking_baseline(ranking);
    double csr_seconds = csr ? csr->seconds : NAN;
    describe_problem(map, ranking);
    advise(record_add_map(map, "advice"), ranking, rival);
    if (csr)
        describe_candidate(record_add_map(map, "baseline"), ranking, csr, csr_seconds);
    rsbg_record *list = record_add_list(map, "candidates");
    for (int64_t i = 0; i < ranking->allowed; i++)
        describe_candidate(record_add_map(list, NULL), ranking, &ranking->candidates.items[i],
                           csr_seconds);
}
