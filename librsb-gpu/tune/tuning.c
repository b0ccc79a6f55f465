#include "tune/contest.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "machine/quota.h"
#include "matrix/remote.h"
#include "measure/bandwidth.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_KEEP = 6, MOST_RACES = 3, MOST_THREAD_COUNTS = 12 };

/* A search leaves out neighbours that are predicted this many times slower than the best. */
static const double search_cutoff = 3;

/* ---- The field ---- */

/* All that changes a variant's time, besides what the cache's key has of its own. A codec's
 * depends on how well it suits the values, which its expected size stands for. */
static void name_operation(char name[DESCRIPTION_SIZE], const struct ranking *ranking,
                           const struct candidate *candidate)
{
    const rsbg_options *options = &ranking->options;
    bool gpu = site_is_gpu(&ranking->site);
    char vectors[NAME_SIZE / 2] = "", coded[NAME_SIZE / 2] = "";
    if (codec_is_choosy(candidate->variant.codec))
        snprintf(coded, sizeof coded, ", %.2g bytes", candidate->bytes);
    if (options->vectors > 1)
        snprintf(vectors, sizeof vectors, ", %d vectors", options->vectors);
    snprintf(name, DESCRIPTION_SIZE, "%s%s%s%s%s%s%s", transpose_names[options->op], vectors,
             gpu && (options->host_vectors || options->time_upload) ? ", upload" : "",
             gpu && (options->host_vectors || options->time_download) ? ", download" : "",
             ranking->matrix->symmetry != SYMMETRY_GENERAL ? ", mirrored" : "",
             options->no_padding ? ", no padding" : "", coded);
}

/* Half of the memory; a GPU's is not the container's. */
static double room_on(const struct device *device)
{
    const int64_t quota =
        device->gpu ? INT64_MAX : quota_bytes("/proc/self/cgroup", "/sys/fs/cgroup");
    return (double)min64(device->memory, quota) / 2;
}

/* Each allowed variant again on all threads, half of them, a quarter, and so on. */
static void add_thread_counts(struct contest *contest)
{
    const struct ranking *ranking = contest->ranking;
    for (int64_t rank = 0; rank < ranking->allowed; rank++)
        for (int threads = ranking->site.device.threads; threads >= 1; threads /= 2) {
            const struct contender *original = &contest->contenders[rank];
            if (threads == original->candidate.variant.threads ||
                original->standing != STANDING_UNTRIED)
                continue;
            struct contender *copy = &contest->contenders[contest->count++];
            *copy = *original;
            copy->candidate.variant.threads = threads;
            copy->rethreaded = true;
        }
}

static rsbg_status enlist(struct contest *contest, rsbg_error *error)
{
    const struct ranking *ranking = contest->ranking;
    const rsbg_options *options = &ranking->options;
    bool rethread =
        options->effort == EFFORT_SEARCH && !options->threads && !site_is_gpu(&ranking->site);
    int64_t capacity = ranking->candidates.count * (rethread ? MOST_THREAD_COUNTS : 1);
    contest->contenders = allocate_zeroed(capacity, sizeof *contest->contenders);
    contest->order = allocate(capacity, sizeof(struct contender *));
    if (!contest->contenders || !contest->order)
        return OUT_OF_MEMORY(error, "the variants to be timed");
    for (; contest->count < ranking->candidates.count; contest->count++) {
        struct contender *contender = &contest->contenders[contest->count];
        contender->candidate = ranking->candidates.items[contest->count];
        contender->rank = contest->count;
        name_operation(contender->operation, ranking, &contender->candidate);
        contender->allowed = contest->count < ranking->allowed;
    }
    if (rethread)
        add_thread_counts(contest);
    return RSBG_OK;
}

static void mark_reference(struct contest *contest, const struct candidate *candidate)
{
    if (candidate)
        contest->contenders[candidate - contest->ranking->candidates.items].reference = true;
}

static bool is_hopeless(const struct contest *contest, const struct contender *contender,
                        double cutoff)
{
    return cutoff > 0 && !contender->reference &&
           contender->candidate.seconds > cutoff * contest->contenders->candidate.seconds;
}

/* How many of the ranking's best an effort starts from. */
static int64_t first_field(const struct contest *contest)
{
    return contest->ranking->options.effort == EFFORT_EXHAUSTIVE ? contest->ranking->allowed
                                                                 : contest->keep;
}

/* Whatever the cache knows takes part, so that a winner is remembered however it was found. */
static void take_stock(struct contest *contest)
{
    const rsbg_options *options = &contest->ranking->options;
    for (int64_t i = 0; i < contest->count; i++) {
        struct contender *contender = &contest->contenders[i];
        bool wanted = contender->reference || (contender->allowed && i < first_field(contest));
        if (wanted || (contender->allowed && options->effort != EFFORT_PREDICT))
            contest_recall(contest, contender);
        if (!wanted || contender->standing != STANDING_UNTRIED)
            continue;
        if (is_hopeless(contest, contender, options->cutoff)) {
            contender->standing = STANDING_HOPELESS;
            strcpy(contender->reason, "it is predicted to be slower than the cutoff");
        } else {
            contest->work_planned += contender_work(contender) * (i < contest->keep ? 3 : 1);
        }
    }
}

/* The model's choice first, then the references, then down the ranking. A variant that is dropped
 * gives its place to the next. */
static rsbg_status screen_the_best(struct contest *contest, rsbg_error *error)
{
    TRY(contest_screen(contest, contest->contenders, error));
    for (int64_t i = 0; i < contest->count; i++)
        if (contest->contenders[i].reference)
            TRY(contest_screen(contest, &contest->contenders[i], error));
    int64_t places = first_field(contest);
    for (int64_t i = 0; i < contest->ranking->allowed && places > 0; i++) {
        struct contender *contender = &contest->contenders[i];
        TRY(contest_screen(contest, contender, error));
        places -= contender->standing == STANDING_TIMED || contender->standing >= STANDING_HOPELESS;
    }
    return RSBG_OK;
}

/* ---- Coordinate search ---- */

typedef bool neighbourhood(const struct contest *contest, const struct contender *centre,
                           const struct contender *other);

static bool same_family(const struct candidate *a, const struct candidate *b)
{
    return a->variant.encoding == b->variant.encoding;
}

/* The centre's row and column in the 8 x 8 table. */
static bool differs_in_shape(const struct contest *contest, const struct contender *centre,
                             const struct contender *other)
{
    (void)contest;
    const struct candidate *a = &centre->candidate, *b = &other->candidate;
    bool like_threads =
        centre->rethreaded ? a->variant.threads == b->variant.threads : !other->rethreaded;
    return same_family(a, b) && stores_triangle(a) == stores_triangle(b) && like_threads &&
           (a->r == b->r) != (a->c == b->c);
}

static bool leads_its_family(const struct contest *contest, const struct contender *contender)
{
    for (const struct contender *better = contest->contenders; better < contender; better++)
        if (same_family(&better->candidate, &contender->candidate))
            return false;
    return true;
}

/* Another thread count; the same shape in another form; or the best of another family. */
static bool differs_otherwise(const struct contest *contest, const struct contender *centre,
                              const struct contender *other)
{
    const struct candidate *a = &centre->candidate, *b = &other->candidate;
    if (centre->rank == other->rank || other->rethreaded)
        return centre->rank == other->rank;
    return (a->r == b->r && a->c == b->c) || leads_its_family(contest, other);
}

static rsbg_status explore(struct contest *contest, neighbourhood *is_neighbour, rsbg_error *error)
{
    const struct contender *centre = contest->order[0];
    double cutoff = contest->ranking->options.cutoff;
    for (int64_t i = 0; i < contest->count; i++) {
        struct contender *other = &contest->contenders[i];
        if (!other->allowed || other->standing != STANDING_UNTRIED ||
            is_hopeless(contest, other, cutoff > 0 ? cutoff : search_cutoff) ||
            !is_neighbour(contest, centre, other))
            continue;
        contest->work_planned += contender_work(other);
        TRY(contest_screen(contest, other, error));
    }
    return RSBG_OK;
}

/* Until the leader has no untried neighbour of either kind. */
static rsbg_status search(struct contest *contest, rsbg_error *error)
{
    for (int64_t before = -1; contest->placed && before != contest->screened;) {
        before = contest->screened;
        TRY(explore(contest, differs_in_shape, error));
        TRY(explore(contest, differs_otherwise, error));
    }
    return RSBG_OK;
}

/* ---- The whole ---- */

/* A race can put another in the lead: one with untried neighbours, or one that was screened at a
 * lucky moment and has not raced. */
static rsbg_status decide(struct contest *contest, rsbg_error *error)
{
    enum effort effort = contest->ranking->options.effort;
    int64_t raced = 0;
    for (int races = 0;; races++) {
        if (effort == EFFORT_SEARCH)
            TRY(search(contest, error));
        if (!contest->screened || !contest->placed || races == MOST_RACES ||
            clock_seconds() > contest->deadline ||
            (raced == contest->screened && contest->order[0]->finalist))
            return RSBG_OK;
        raced = contest->screened;
        TRY(contest_race(contest, effort != EFFORT_EXHAUSTIVE, error));
    }
}

/* Over the sizes of the variants, from the smallest up to well past the caches. */
static rsbg_status probe_bandwidths(struct contest *contest, rsbg_error *error)
{
    const struct device *device = &contest->ranking->site.device;
    double smallest = INFINITY, largest = 0;
    for (int64_t place = 0; place < contest->placed; place++) {
        smallest = fmin(smallest, contest->order[place]->candidate.traffic.least);
        largest = fmax(largest, contest->order[place]->candidate.traffic.least);
    }
    largest = fmin(largest, fmax(smallest, 4 * (double)device->machine.llc));
    for (int64_t bytes = max64((int64_t)smallest, device->machine.l1 / 2);
         (double)bytes <= 2 * largest && clock_seconds() < contest->deadline; bytes *= 2) {
        struct bandwidth point;
        TRY(progress_report(&contest->ranking->options, "measuring bandwidth", contest->fraction,
                            contest->start, error));
        TRY(measure_bandwidth(&point, device, bytes, (struct protocol){5, 1e-3}, error));
        TRY(calibration_add_bandwidth(&contest->probed, point, error));
    }
    return RSBG_OK;
}

static rsbg_status explain_no_winner(const struct contest *contest, rsbg_error *error)
{
    const struct contender *first = contest->contenders;
    rsbg_status status = first->standing == STANDING_WRONG       ? RSBG_ERROR_NUMERIC
                         : first->standing == STANDING_TOO_LARGE ? RSBG_ERROR_MEMORY
                                                                 : RSBG_ERROR_UNAVAILABLE;
    return FAIL(error, status, "no variant could be timed; %s was dropped: %s",
                first->candidate.name, first->reason);
}

/* A benchmark's times are read one by one, and so wait for calm; tuning only compares, in turns. */
static struct gauge gauge_for(const struct ranking *ranking, bool compare)
{
    const struct site *site = &ranking->site;
    bool patient = compare && ranking->options.effort == EFFORT_EXHAUSTIVE && !site_is_gpu(site) &&
                   !ranking->options.ignore_contention;
    return gauge_create(site->mismatch[0] ? NULL : site->calibration, patient ? 0.6 : 0);
}

rsbg_status contest_run(struct contest *contest, const struct ranking *ranking, bool compare,
                        rsbg_error *error)
{
    const rsbg_options *options = &ranking->options;
    int keep = options->keep ? options->keep : DEFAULT_KEEP;
    *contest = (struct contest){.ranking = ranking,
                                .keep = options->effort == EFFORT_PREDICT ? 1 : keep,
                                .room = room_on(&ranking->site.device),
                                .start = clock_seconds()};
    contest->deadline = options->time_limit > 0 ? contest->start + options->time_limit : INFINITY;
    contest->gauge = gauge_for(ranking, compare);

    TRY(matrix_fetch(ranking->matrix, error));
    TRY(enlist(contest, error));
    if (compare)
        mark_reference(contest, ranking_baseline(ranking));
    if (compare && options->effort == EFFORT_EXHAUSTIVE) {
        mark_reference(contest, ranking->candidates.items);
        mark_reference(contest, ranking_classic(ranking));
    }
    cache_open(&contest->cache, options);
    take_stock(contest);
    TRY(screen_the_best(contest, error));
    TRY(decide(contest, error));
    contest_review(contest);
    cache_finish(&contest->cache);
    if (!contest->placed)
        return explain_no_winner(contest, error);
    bool benchmark = compare && options->fresh && !site_is_gpu(&ranking->site);
    return benchmark && !ranking->site.calibration ? probe_bandwidths(contest, error) : RSBG_OK;
}

void contest_destroy(struct contest *contest)
{
    for (int64_t i = 0; i < contest->count; i++)
        engine_destroy(contest->contenders[i].rig.engine);
    cache_close(&contest->cache);
    calibration_destroy(&contest->probed);
    workload_destroy(contest->workload);
    free(contest->contenders);
    free(contest->order);
    *contest = (struct contest){0};
}
