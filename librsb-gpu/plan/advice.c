#include "plan/advice.h"

#include "base/record.h"

#include <math.h>
#include <string.h>

/* A smaller gain is no reason to convert; in code that is not ours, the model is less sure. */
static const double least_speedup = 1.02, least_blocking_speedup = 1.15;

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

static bool is_offered_by_solvers(const struct candidate *candidate, bool square)
{
    return candidate->bsr_seconds > 0 && (!square || candidate->r == candidate->c);
}

static double unblocked_seconds(const struct ranking *ranking)
{
    double least = INFINITY;
    for (int64_t i = 0; i < ranking->candidates.count; i++) {
        const struct candidate *next = &ranking->candidates.items[i];
        if (next->bsr_seconds > 0 && next->r * next->c == 1)
            least = fmin(least, next->bsr_seconds);
    }
    return least;
}

/* Blocks of 1 x 1 mean: do not block. */
static void advise_block_size(rsbg_record *advice, const char *key, const struct ranking *ranking,
                              bool square)
{
    const double unblocked = unblocked_seconds(ranking);
    const struct candidate none = {.r = 1, .c = 1, .fill = 1, .bsr_seconds = unblocked},
                           *best = &none;
    if (isinf(unblocked))
        return;
    for (int64_t i = 0; i < ranking->candidates.count; i++) {
        const struct candidate *next = &ranking->candidates.items[i];
        if (is_offered_by_solvers(next, square) && next->bsr_seconds < best->bsr_seconds &&
            next->bsr_seconds * least_blocking_speedup < unblocked)
            best = next;
    }
    const struct pattern *pattern = &ranking->matrix->pattern;
    rsbg_record *map = record_add_map(advice, key);
    record_add_integer(map, "r", best->r);
    record_add_integer(map, "c", best->c);
    record_add_real(map, "fill", best->fill);
    record_add_boolean(map, "block", best != &none);
    record_add_real(map, "speedup", unblocked / best->bsr_seconds);
    record_add_boolean(map, "divides",
                       pattern->rows % best->r == 0 && pattern->cols % best->c == 0);
    record_add_text(map, "device", ranking->site.device.name);
    record_add_text(map, "source", ranking->site.calibration ? "profile" : "built-in");
}

static bool is_on_amd(const struct ranking *ranking)
{
    return ranking->allowed && strcmp(ranking->site.device.identity.kind, "hip") == 0;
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

void describe_advice(rsbg_record *advice, const struct ranking *ranking,
                     const struct ranking *rival)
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
    advise_block_size(advice, "gebsr", is_on_amd(rival) ? rival : ranking, false);
    rsbg_record *devices = record_add_list(advice, "devices");
    advise_device(devices, outdone ? rival : ranking);
    advise_device(devices, outdone ? ranking : rival);
}
