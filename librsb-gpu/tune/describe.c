/* Contests as records. */
#include "tune/contest.h"

#include "base/clock.h"
#include "base/record.h"
#include "plan/describe.h"

#include <math.h>

static const char *const standing_names[STANDING_COUNT] = {
    [STANDING_WRONG] = "wrong",         [STANDING_CRASHED] = "crashed",
    [STANDING_TOO_LARGE] = "too large", [STANDING_UNSUPPORTED] = "unsupported",
    [STANDING_HOPELESS] = "cutoff",     [STANDING_LATE] = "time limit"};

static void describe_contender(rsbg_record *map, const struct contest *contest,
                               const struct contender *contender, double csr_seconds)
{
    const struct candidate *candidate = &contender->candidate;
    describe_variant(map, candidate);
    describe_speed(map, contest->ranking, &candidate->traffic, &contender->measurement,
                   csr_seconds);
    const struct calibration *trained = contest->ranking->site.calibration;
    describe_bandwidth(map, &candidate->traffic, contender->measurement.seconds,
                       trained ? trained : &contest->probed);
    record_add_real(map, "spread", contender->measurement.spread);
    record_add_integer(map, "trials", contender->measurement.trials);
    record_add_boolean(map, "cached", contender->cached);
    record_add_boolean(map, "finalist", contender->finalist);
    record_add_real(map, "predicted_fill", candidate->fill);
    if (contender->rethreaded)
        return;
    record_add_integer(map, "predicted_rank", contender->rank + 1);
    record_add_real(map, "predicted_seconds", candidate->seconds);
    record_add_real(map, "predicted_low", candidate->interval.low);
    record_add_real(map, "predicted_high", candidate->interval.high);
}

/* NULL unless it is a reference, and timed. */
static const struct contender *timed_reference(const struct contest *contest,
                                               const struct candidate *candidate)
{
    if (!candidate)
        return NULL;
    const struct contender *found =
        &contest->contenders[candidate - contest->ranking->candidates.items];
    return found->reference && found->standing == STANDING_TIMED ? found : NULL;
}

/* A name stands once, with its best number of threads. */
static bool is_outdone(const struct contest *contest, int64_t place)
{
    for (int64_t better = 0; better < place; better++)
        if (contest->order[better]->rank == contest->order[place]->rank)
            return true;
    return false;
}

static void describe_skipped(rsbg_record *list, const struct contest *contest)
{
    for (int64_t i = 0; i < contest->count; i++) {
        const struct contender *contender = &contest->contenders[i];
        if (!standing_names[contender->standing] || contender->rethreaded)
            continue;
        rsbg_record *map = record_add_map(list, NULL);
        record_add_text(map, "name", contender->candidate.name);
        record_add_text(map, "cause", standing_names[contender->standing]);
        record_add_text(map, "reason", contender->reason);
    }
}

void describe_contest(rsbg_record *map, const struct contest *contest)
{
    const struct ranking *ranking = contest->ranking;
    const struct contender *csr = timed_reference(contest, ranking_baseline(ranking));
    const struct contender *classic = timed_reference(contest, ranking_classic(ranking));
    double csr_seconds = csr ? csr->measurement.seconds : NAN;
    describe_problem(map, ranking);
    record_add_text(map, "winner", contest->order[0]->candidate.name);
    record_add_text(map, "predicted", ranking->candidates.items->name);
    record_add_boolean(map, "cached", contest->screened == 0);
    record_add_integer(map, "timed", contest->screened);
    record_add_real(map, "elapsed_seconds", clock_seconds() - contest->start);
    if (csr)
        describe_contender(record_add_map(map, "baseline"), contest, csr, csr_seconds);
    if (classic)
        describe_contender(record_add_map(map, "classic"), contest, classic, csr_seconds);
    rsbg_record *list = record_add_list(map, "candidates");
    for (int64_t place = 0; place < contest->placed; place++)
        if (!is_outdone(contest, place))
            describe_contender(record_add_map(list, NULL), contest, contest->order[place],
                               csr_seconds);
    describe_skipped(record_add_list(map, "skipped"), contest);
}
