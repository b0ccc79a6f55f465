/* Variants built, checked and timed against each other. Each is first screened on its own; the
 * fastest then race in turns, so that the machine's moods treat them alike. */
#ifndef RSBG_TUNE_CONTEST_H
#define RSBG_TUNE_CONTEST_H

#include "measure/contention.h"
#include "measure/gauge.h"
#include "measure/timing.h"
#include "plan/ranking.h"
#include "store/cache.h"

enum standing {
    STANDING_UNTRIED,
    STANDING_TIMED,
    STANDING_WRONG,
    STANDING_CRASHED,
    STANDING_TOO_LARGE,
    STANDING_UNSUPPORTED,
    STANDING_HOPELESS, /* past the option `cutoff` */
    STANDING_LATE,     /* past the time limit */
    STANDING_COUNT
};

struct contender {
    struct candidate candidate;
    int64_t rank;    /* in the ranking, from 0 */
    bool allowed;    /* by the pins: it may win */
    bool rethreaded; /* a ranked variant on another number of threads, which has no prediction */
    bool reference;  /* others are compared with it, so it runs in every round */

    char operation[DESCRIPTION_SIZE]; /* in the cache's key */
    enum standing standing;
    char reason[2 * DESCRIPTION_SIZE]; /* why it is neither untried nor timed */
    bool asked;                        /* the cache has been */
    bool cached;                       /* and knew the answer */
    bool finalist;                     /* of the last race */
    struct measurement measurement;

    struct rig rig; /* has an engine only while a race may need it */
    struct stopwatch stopwatch;
};

struct contest {
    const struct ranking *ranking;
    struct contender *contenders; /* as ranked, then the rethreaded */
    int64_t count;
    struct contender **order; /* those that are timed and allowed, best first */
    int64_t placed;
    int64_t screened; /* timed in this run */
    int keep;
    double room; /* bytes, for all engines together */

    struct cache cache;

    struct workload *workload;
    struct gauge gauge;
    struct contention contention;
    double worst_contention;   /* if it has been high: then no time of this run is kept */
    struct calibration probed; /* bandwidths, for a benchmark that has none from a profile */
    double start, deadline;
    double work_done, work_planned; /* in predicted seconds, for progress */
    double fraction;
};

/* ---- tuning.c: which variants each effort tries ---- */

/* Afterwards order[0] is the winner. With `compare`, CSR is timed beside the others, and in an
 * exhaustive run so are the choices of the model and of the classic rule. Destroy the contest
 * after a failure too. */
rsbg_status contest_run(struct contest *contest, const struct ranking *ranking, bool compare,
                        rsbg_error *error);
void contest_destroy(struct contest *contest);

/* ---- contest.c: trying them ---- */

/* Takes what the cache knows of an untried contender. */
void contest_recall(struct contest *contest, struct contender *contender);

/* Settles the standing of an untried contender. */
rsbg_status contest_screen(struct contest *contest, struct contender *contender, rsbg_error *error);

/* Times the `keep` best and the references again. With `eliminate`, a round halves the former. */
rsbg_status contest_race(struct contest *contest, bool eliminate, rsbg_error *error);

/* After the last timing: warns if other work has spoilt the times. */
void contest_review(struct contest *contest);

/* The predicted time of screening. */
double contender_work(const struct contender *contender);

/* Hands over the winner's engine. */
rsbg_status contest_take_winner(struct contest *contest, struct engine **out, rsbg_error *error);

/* ---- describe.c ---- */

void describe_contest(rsbg_record *map, const struct contest *contest);

#endif
