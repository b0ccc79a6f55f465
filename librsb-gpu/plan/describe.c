#include "plan/describe.h"

#include "base/arithmetic.h"
#include "base/record.h"
#include "base/scalar.h"
#include "plan/advice.h"
#include "plan/explain.h"
#include "transform/chain.h"

#include <math.h>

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
        if (ranking->site.device.ranks > 1)
            record_add_integer(map, "ranks", ranking->site.device.ranks);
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
    const double share = bandwidth / peak_bandwidth(calibration, traffic->least);
    /* A product that outruns the read has itself set the peak. */
    record_add_real(map, "bandwidth_share", share > 1 ? 1 : share);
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
    if (ranking->options.explain)
        describe_calculation(record_add_map(map, "calculation"), candidate);
}

void describe_prediction(rsbg_record *map, const struct ranking *ranking,
                         const struct ranking *rival)
{
    const struct candidate *csr = ranking_baseline(ranking);
    double csr_seconds = csr ? csr->seconds : NAN;
    describe_problem(map, ranking);
    describe_advice(record_add_map(map, "advice"), ranking, rival);
    if (csr)
        describe_candidate(record_add_map(map, "baseline"), ranking, csr, csr_seconds);
    rsbg_record *list = record_add_list(map, "candidates");
    for (int64_t i = 0; i < ranking->allowed; i++)
        describe_candidate(record_add_map(list, NULL), ranking, &ranking->candidates.items[i],
                           csr_seconds);
}
