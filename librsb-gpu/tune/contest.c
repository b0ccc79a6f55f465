#include "tune/contest.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SCREENING_TRIALS = 5, FEWEST_TRIALS = 3, ROUND_TRIALS = 5, FEWEST_ROUNDS = 3 };

static const double batch_seconds = 2e-3, unsteady_race_seconds = 1.5;
static const double patience_seconds = 0.15; /* past this, the fewest trials do for screening */
static const double screening_share = 0.8;   /* of a time limit; the rest is the race's */

/* ---- Standings ---- */

static double measured_cost(const struct contest *contest, const struct contender *contender)
{
    return cost_per_call(&contest->ranking->options, contender->measurement.seconds,
                         contender->measurement.build_seconds, contender->candidate.update_seconds);
}

static void place_all(struct contest *contest)
{
    contest->placed = 0;
    for (struct contender *next = contest->contenders; next < contest->contenders + contest->count;
         next++) {
        if (next->standing != STANDING_TIMED || !next->allowed)
            continue;
        int64_t place = contest->placed++;
        double cost = measured_cost(contest, next);
        for (; place > 0 && measured_cost(contest, contest->order[place - 1]) > cost; place--)
            contest->order[place] = contest->order[place - 1];
        contest->order[place] = next;
    }
}

static void release(struct contender *contender)
{
    engine_destroy(contender->rig.engine);
    contender->rig.engine = NULL;
}

static void drop(struct contender *contender, enum standing standing, const char *reason)
{
    release(contender);
    contender->standing = standing;
    snprintf(contender->reason, sizeof contender->reason, "%.250s", reason);
}

static void drop_with_notice(const struct contest *contest, struct contender *contender,
                             enum standing standing, const char *reason)
{
    drop(contender, standing, reason);
    progress_warn(&contest->ranking->options, "dropped %s: %s", contender->candidate.name, reason);
}

/* ---- The cache ---- */

static struct cache_key key_of(const struct contest *contest, const struct contender *contender)
{
    const struct candidate *candidate = &contender->candidate;
    const struct ranking *ranking = contest->ranking;
    return (struct cache_key){.identity = &ranking->site.device.identity,
                              .pattern = matrix_hash(ranking->matrix),
                              .type = ranking->matrix->type,
                              .operation = contender->operation,
                              .variant = candidate->name,
                              .threads = candidate->variant.threads};
}

static void remember(struct contest *contest, const struct contender *contender)
{
    const struct cache_key key = key_of(contest, contender);
    if (contest->worst_contention > 0 && !contender->measurement.wrong)
        cache_forget(&contest->cache, &key);
    else
        cache_store(&contest->cache, &key, &contender->measurement);
}

/* Nobody knows since when the other work has run, so all that this run has timed is forgotten. */
static void heed_contention(struct contest *contest)
{
    if (!contention_is_high(&contest->contention) ||
        contest->contention.latest <= contest->worst_contention)
        return;
    contest->worst_contention = contest->contention.latest;
    for (int64_t i = 0; i < contest->count; i++)
        if (contest->contenders[i].stopwatch.trials)
            remember(contest, &contest->contenders[i]);
}

static void await_calm(struct contest *contest, const struct contender *contender)
{
    const struct ranking *ranking = contest->ranking;
    contention_watch(&contest->contention, &ranking->site.device, &ranking->options);
    heed_contention(contest);
    gauge_await(&contest->gauge, contender->candidate.variant.threads);
}

void contest_review(struct contest *contest)
{
    const struct ranking *ranking = contest->ranking;
    if (contest->screened && clock_seconds() < contest->deadline)
        contention_probe(&contest->contention, &ranking->site.device, &ranking->options);
    heed_contention(contest);
    if (contest->worst_contention > 0)
        progress_warn(
            &ranking->options,
            "the machine was busy: a thread waited %.0f%% of the time for a core, so these "
            "times are unreliable, and are not cached; measure again when it is idle",
            100 * contest->worst_contention);
    else if (contest->gauge.unsettled > contest->gauge.visits / 4)
        progress_warn(&ranking->options, "other work slowed the cores in %.0f%% of the trials",
                      100 * contest->gauge.unsettled / contest->gauge.visits);
}

void contest_recall(struct contest *contest, struct contender *contender)
{
    if (contender->asked || contender->standing != STANDING_UNTRIED)
        return;
    const struct cache_key key = key_of(contest, contender);
    enum cache_answer answer = cache_look_up(&contest->cache, &key, &contender->measurement);
    contender->asked = true;
    /* What a time limit cut short is too chancy for a run that has none. */
    contender->cached = answer == CACHE_HIT && (contender->measurement.wrong ||
                                                contender->measurement.trials >= FEWEST_TRIALS ||
                                                isfinite(contest->deadline));
    if (answer == CACHE_CRASHED) {
        drop(contender, STANDING_CRASHED, "an earlier run died while measuring it");
    } else if (contender->cached && contender->measurement.wrong) {
        drop_with_notice(contest, contender, STANDING_WRONG,
                         "its result was wrong in an earlier run");
    } else if (contender->cached) {
        contender->standing = STANDING_TIMED;
        place_all(contest);
    }
}

/* ---- One contender ---- */

double contender_work(const struct contender *contender)
{
    const struct candidate *candidate = &contender->candidate;
    return candidate->build_seconds + (SCREENING_TRIALS + 2) * (candidate->seconds + batch_seconds);
}

static rsbg_status report(struct contest *contest, const struct contender *contender,
                          rsbg_error *error)
{
    char stage[2 * NAME_SIZE];
    snprintf(stage, sizeof stage, "timing %s", contender->candidate.name);
    double by_clock = (clock_seconds() - contest->start) / (contest->deadline - contest->start);
    double fraction = fmax(by_clock, contest->work_done / contest->work_planned);
    contest->fraction = fmin(0.99, fmax(contest->fraction, fraction));
    return progress_report(&contest->ranking->options, stage, contest->fraction, contest->start,
                           error);
}

static bool fits_beside_the_others(const struct contest *contest, const struct contender *contender)
{
    double bytes = contender->candidate.bytes;
    for (int64_t i = 0; i < contest->count; i++)
        if (contest->contenders[i].rig.engine)
            bytes += (double)engine_bytes(contest->contenders[i].rig.engine);
    return bytes <= contest->room;
}

/* Builds and checks. */
static rsbg_status prepare(struct contest *contest, struct contender *contender, rsbg_error *error)
{
    const struct ranking *ranking = contest->ranking;
    const struct cache_key key = key_of(contest, contender);
    cache_begin(&contest->cache, &key);
    double start = clock_seconds();
    TRY(ranking_build(ranking, &contender->candidate, &contender->rig.engine, error));
    contender->measurement.build_seconds = clock_seconds() - start;
    contender->rig.workload = contest->workload;
    TRY(report(contest, contender, error));
    return rig_check(&contender->rig, error);
}

/* What is the variant's own fault puts it out of the contest, which goes on. */
static rsbg_status enter(struct contest *contest, struct contender *contender, rsbg_error *error)
{
    const struct ranking *ranking = contest->ranking;
    if (!contest->workload)
        TRY(workload_create(&contest->workload, ranking->matrix, &ranking->options, error));
    contender->stopwatch =
        (struct stopwatch){time_products, &contender->rig, .batch_seconds = batch_seconds};
    rsbg_error cause;
    rsbg_status status = contender->rig.engine ? RSBG_OK : prepare(contest, contender, &cause);
    if (status == RSBG_ERROR_NUMERIC) {
        drop_with_notice(contest, contender, STANDING_WRONG, cause.message);
        contender->measurement.wrong = true;
        remember(contest, contender);
    } else if (status == RSBG_ERROR_MEMORY) {
        drop_with_notice(contest, contender, STANDING_TOO_LARGE, cause.message);
    } else if (status == RSBG_ERROR_UNAVAILABLE || status == RSBG_ERROR_LIMIT) {
        drop(contender, STANDING_UNSUPPORTED, cause.message);
    } else if (status != RSBG_OK) {
        return FAIL(error, status, "%s", cause.message);
    }
    return RSBG_OK;
}

static void record_timing(struct contest *contest, struct contender *contender,
                          struct timing timing)
{
    contender->measurement =
        (struct measurement){.seconds = timing.seconds,
                             .spread = timing.spread,
                             .trials = timing.trials,
                             .mflops = 1e-6 * ranking_flops(contest->ranking) / timing.seconds,
                             .bandwidth = contender->candidate.traffic.expected / timing.seconds,
                             .fill = engine_core(contender->rig.engine)->fill,
                             .bytes = (double)engine_bytes(contender->rig.engine),
                             .build_seconds = contender->measurement.build_seconds};
    contender->standing = STANDING_TIMED;
    remember(contest, contender);
}

/* ---- Screening ---- */

/* The first to be timed is never late, so that there is always a winner. */
static bool excuse(struct contest *contest, struct contender *contender)
{
    double end = contest->start + screening_share * (contest->deadline - contest->start);
    if (contender->candidate.bytes > contest->room) {
        char reason[DESCRIPTION_SIZE];
        snprintf(reason, sizeof reason, "it would take %.0f MB, and there is room for %.0f",
                 1e-6 * contender->candidate.bytes, 1e-6 * contest->room);
        drop(contender, STANDING_TOO_LARGE, reason);
    } else if (contest->placed && clock_seconds() + contender_work(contender) > end) {
        drop(contender, STANDING_LATE, "the time limit left no time for it");
    }
    return contender->standing != STANDING_UNTRIED;
}

static rsbg_status time_alone(struct contest *contest, struct contender *contender,
                              rsbg_error *error)
{
    struct stopwatch *stopwatch = &contender->stopwatch;
    double impatient = clock_seconds() + patience_seconds;
    do {
        TRY(report(contest, contender, error));
        await_calm(contest, contender);
        TRY(stopwatch_trial(stopwatch, error));
    } while (stopwatch->trials < (clock_seconds() < impatient ? SCREENING_TRIALS : FEWEST_TRIALS) &&
             clock_seconds() < contest->deadline);
    record_timing(contest, contender, stopwatch_read(stopwatch));
    return RSBG_OK;
}

static void release_stragglers(struct contest *contest)
{
    for (int64_t place = contest->keep; place < contest->placed; place++)
        if (!contest->order[place]->reference)
            release(contest->order[place]);
}

rsbg_status contest_screen(struct contest *contest, struct contender *contender, rsbg_error *error)
{
    contest_recall(contest, contender);
    if (contender->standing != STANDING_UNTRIED || excuse(contest, contender))
        return RSBG_OK;
    TRY(report(contest, contender, error));
    if (!fits_beside_the_others(contest, contender))
        for (int64_t i = 0; i < contest->count; i++)
            release(&contest->contenders[i]);
    TRY(enter(contest, contender, error));
    if (contender->rig.engine) {
        TRY(time_alone(contest, contender, error));
        contest->screened++;
    }
    contest->work_done += contender_work(contender);
    place_all(contest);
    release_stragglers(contest);
    return RSBG_OK;
}

/* ---- The race ---- */

static rsbg_status admit(struct contest *contest, struct contender *contender, rsbg_error *error)
{
    double ready = clock_seconds() + contender->measurement.build_seconds;
    if (contender->finalist || contender->standing != STANDING_TIMED ||
        (!contender->rig.engine &&
         (ready > contest->deadline || !fits_beside_the_others(contest, contender))))
        return RSBG_OK;
    TRY(enter(contest, contender, error));
    contender->finalist = contender->rig.engine != NULL;
    return RSBG_OK;
}

/* The best of an earlier race comes back, so that the last race holds the best of all. */
static rsbg_status line_up(struct contest *contest, rsbg_error *error)
{
    struct contender *champion = NULL;
    for (int64_t place = contest->placed - 1; place >= 0; place--)
        if (contest->order[place]->finalist)
            champion = contest->order[place];
    for (int64_t i = 0; i < contest->count; i++)
        contest->contenders[i].finalist = false;
    if (champion)
        TRY(admit(contest, champion, error));
    for (int64_t i = 0; i < contest->count; i++)
        if (contest->contenders[i].reference)
            TRY(admit(contest, &contest->contenders[i], error));
    for (int64_t place = 0; place < contest->keep && place < contest->placed; place++)
        TRY(admit(contest, contest->order[place], error));
    place_all(contest);
    return RSBG_OK;
}

/* The references, and the best `survivors` of the finalists; returns how many those are. */
static int choose_field(const struct contest *contest, int survivors, struct contender **field)
{
    int size = 0;
    for (int64_t place = 0; place < contest->placed && size < survivors; place++)
        if (contest->order[place]->finalist && !contest->order[place]->reference)
            field[size++] = contest->order[place];
    for (int64_t i = 0; i < contest->count; i++)
        if (contest->contenders[i].finalist && contest->contenders[i].reference)
            field[size++] = &contest->contenders[i];
    return size;
}

static rsbg_status run_round(struct contest *contest, struct contender **field, int size,
                             rsbg_error *error)
{
    int trial = 0;
    for (; trial < ROUND_TRIALS && clock_seconds() < contest->deadline; trial++)
        for (int i = 0; i < size; i++) {
            TRY(report(contest, field[i], error));
            await_calm(contest, field[i]);
            TRY(stopwatch_rewarm(&field[i]->stopwatch, error));
            TRY(stopwatch_trial(&field[i]->stopwatch, error));
        }
    struct turns turns = {0};
    for (int i = 0; i < size; i++)
        turns_add(&turns, &field[i]->stopwatch);
    for (int i = 0; i < size && trial >= FEWEST_TRIALS; i++)
        record_timing(contest, field[i], turns_read(&turns, &field[i]->stopwatch));
    place_all(contest);
    return RSBG_OK;
}

rsbg_status contest_race(struct contest *contest, bool eliminate, rsbg_error *error)
{
    TRY(line_up(contest, error));
    struct contender **field = allocate(contest->count, sizeof(struct contender *));
    if (!field)
        return OUT_OF_MEMORY(error, "a race");
    rsbg_status status = RSBG_OK;
    int survivors = contest->keep + 1;
    /* Where the cores' speed wanders, a median needs more trials to be fair. */
    double end = contest->gauge.waited > 0 ? clock_seconds() + unsteady_race_seconds : 0;
    for (int round = 0; !status && (round < FEWEST_ROUNDS || (eliminate && survivors > 2) ||
                                    (round < MAX_TRIALS / ROUND_TRIALS && clock_seconds() < end));
         round++) {
        if (eliminate && round > 0 && survivors > 2)
            survivors = (int)max64(2, survivors / 2);
        int size = choose_field(contest, survivors, field);
        if (size > 1)
            status = run_round(contest, field, size, error);
    }
    free(field);
    return status;
}

rsbg_status contest_take_winner(struct contest *contest, struct engine **out, rsbg_error *error)
{
    struct contender *winner = contest->order[0];
    *out = winner->rig.engine;
    winner->rig.engine = NULL;
    for (int64_t i = 0; i < contest->count; i++)
        release(&contest->contenders[i]);
    return *out ? RSBG_OK : ranking_build(contest->ranking, &winner->candidate, out, error);
}
