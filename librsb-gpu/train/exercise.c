#include "train/exercise.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "train/bench.h"

#include <math.h>

enum { MOST_STATIONS = 16 };

/* An exercise that is built, and waits to be timed. */
struct station {
    struct exercise *exercise;
    struct bench *bench;
    struct engine *engine;
    char name[NAME_SIZE];
    unsigned due; /* a bit for each operation that the journal does not know */
    double doubt; /* the greatest spread of its samples */
    struct rig rig;
    struct stopwatch stopwatch;
};

/* Exercises that are timed together. A small matrix that has been pushed out of the caches runs as
 * a large one does; that takes far longer than its product, but once serves a whole circuit. */
struct circuit {
    struct trainer *trainer;
    const struct round *round;
    struct bench benches[MOST_STATIONS];
    struct station stations[MOST_STATIONS];
    int count, last_bench;
    double bytes;     /* of the engines */
    double bandwidth; /* the yardstick's highest, in the trials of the operation in hand */
};

static struct cache_key journal_key(const struct trainer *trainer, const struct station *station,
                                    enum operation operation)
{
    return (struct cache_key){.identity = &trainer->device->identity,
                              .training = true,
                              .pattern = station->bench->recipe + (uint64_t)trainer->pass,
                              .type = station->exercise->recipe.type,
                              .operation = operation_names[operation],
                              .variant = station->name,
                              .threads = station->exercise->variant.threads};
}

static rsbg_status add_sample(struct trainer *trainer, struct station *station,
                              enum operation operation, const struct measurement *result,
                              rsbg_error *error)
{
    struct curve_key key = station->exercise->lesson.key;
    key.operation = operation;
    station->doubt = fmax(station->doubt, result->mflops > 0 ? result->spread : INFINITY);
    const struct sample sample = {result->width, result->mflops, result->spread, result->bandwidth};
    return calibration_add_sample(trainer->calibration, &key, sample, error);
}

static void count_visit(const struct station *station)
{
    station->exercise->calm_visits += station->doubt <= NOISY_SPREAD / 2;
}

/* ---- Building ---- */

static rsbg_status consult_journal(struct trainer *trainer, struct station *station,
                                   rsbg_error *error)
{
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++) {
        if (!includes(station->exercise->lesson.operations, operation))
            continue;
        const struct cache_key entry = journal_key(trainer, station, operation);
        struct measurement result;
        const enum cache_answer answer = cache_look_up(&trainer->journal, &entry, &result);
        if (answer == CACHE_CRASHED) {
            station->due = 0;
            return RSBG_OK;
        }
        if (answer == CACHE_HIT)
            TRY(add_sample(trainer, station, operation, &result, error));
        else
            station->due |= 1U << operation;
    }
    return RSBG_OK;
}

/* An empty circuit has only its first bench, which it keeps for the next exercise. */
static struct bench *bench_for(struct circuit *circuit, const struct recipe *recipe)
{
    const uint64_t hash = recipe_hash(recipe);
    struct bench *bench = &circuit->benches[circuit->last_bench];
    if (bench->recipe == hash)
        return bench;
    if (circuit->count && circuit->stations[circuit->count - 1].bench == bench)
        bench = &circuit->benches[++circuit->last_bench];
    bench_clear(bench);
    bench->recipe = hash;
    return bench;
}

static rsbg_status add_station(struct circuit *circuit, struct exercise *exercise,
                               rsbg_error *error)
{
    struct trainer *trainer = circuit->trainer;
    struct station station = {exercise, .bench = bench_for(circuit, &exercise->recipe)};
    variant_name(station.name, exercise->variant);
    TRY(consult_journal(trainer, &station, error));
    if (!station.due) {
        count_visit(&station);
        return RSBG_OK;
    }
    const struct cache_key entry =
        journal_key(trainer, &station, (enum operation)__builtin_ctz(station.due));
    cache_begin(&trainer->journal, &entry);
    rsbg_error cause;
    const rsbg_status status =
        bench_build(&station.engine, station.bench, exercise, station.due, trainer, &cause);
    if (status == RSBG_OK) {
        circuit->stations[circuit->count++] = station;
        circuit->bytes += (double)engine_bytes(station.engine);
        return RSBG_OK;
    }
    engine_destroy(station.engine);
    if (status != RSBG_ERROR_NUMERIC && status != RSBG_ERROR_UNAVAILABLE &&
        status != RSBG_ERROR_LIMIT)
        return FAIL(error, status, "training %s: %s", station.name, cause.message);
    exercise->calm_visits = INT_MAX;
    progress_warn(trainer->options, "left out a sample of %s: %s", station.name, cause.message);
    return RSBG_OK;
}

static bool is_full(const struct circuit *circuit)
{
    const struct chiller *chiller = circuit->round->chiller;
    return !chiller || circuit->count == MOST_STATIONS ||
           circuit->bytes > 2 * (double)chiller->evictor.bytes;
}

static void empty(struct circuit *circuit)
{
    while (circuit->count)
        engine_destroy(circuit->stations[--circuit->count].engine);
    const struct bench last = circuit->benches[circuit->last_bench];
    circuit->benches[circuit->last_bench] = (struct bench){0};
    while (circuit->last_bench)
        bench_clear(&circuit->benches[--circuit->last_bench]);
    circuit->benches[0] = last;
    circuit->bytes = 0;
}

/* ---- Timing ---- */

static rsbg_status chill(struct circuit *circuit, rsbg_error *error)
{
    const struct reader *evictor = &circuit->round->chiller->evictor,
                        *yardstick = &circuit->round->chiller->yardstick;
    double seconds;
    TRY(evictor->by_all(evictor->context, 1, &seconds, error));
    TRY(yardstick->by_all(yardstick->context, 1, &seconds, error));
    circuit->bandwidth = fmax(circuit->bandwidth, (double)yardstick->bytes / seconds);
    return RSBG_OK;
}

/* Stations that share a bench share its vectors, which the first would bring back for the second.
 */
static rsbg_status run_lap(struct circuit *circuit, enum operation operation, rsbg_error *error)
{
    for (int turn = 0, left = circuit->count; left > 0; turn++) {
        bool ready = !circuit->round->chiller;
        for (int n = 0, place = 0; n < circuit->count; n++) {
            struct station *station = &circuit->stations[n];
            place = n > 0 && station[-1].bench == station->bench ? place + 1 : 0;
            left -= place == turn;
            if (place != turn || !includes(station->due, operation))
                continue;
            if (!ready)
                TRY(chill(circuit, error));
            ready = true;
            TRY(stopwatch_trial(&station->stopwatch, error));
        }
    }
    return RSBG_OK;
}

/* Cold trials are far apart, and are judged one by one. A trial is calm if the cores were, just
 * before and just after; `disturbance` is the least of any. While none was calm there are more,
 * since the building is done. */
static rsbg_status run_trials(struct circuit *circuit, enum operation operation,
                              double *disturbance, rsbg_error *error)
{
    const struct exercise *first = circuit->stations->exercise;
    struct trainer *trainer = circuit->trainer;
    const int trials = first->protocol.trials, together = circuit->round->chiller ? 1 : trials;
    *disturbance = INFINITY;
    circuit->bandwidth = 0;
    gauge_rest(&trainer->gauge);
    for (int done = 0; done < trials || (done<2 * trials && * disturbance> 0); done += together) {
        const double before = gauge_await(&trainer->gauge, first->variant.threads);
        if (done >= trials && before > 0)
            break;
        trainer->noise.repeated += done == trials;
        for (int trial = 0; trial < together; trial++)
            TRY(run_lap(circuit, operation, error));
        const double after = gauge_disturbance(&trainer->gauge, first->variant.threads);
        *disturbance = fmin(*disturbance, fmax(before, after));
    }
    return RSBG_OK;
}

static rsbg_status record(const struct circuit *circuit, struct station *station,
                          enum operation operation, double disturbance, rsbg_error *error)
{
    struct trainer *trainer = circuit->trainer;
    const struct cache_key entry = journal_key(trainer, station, operation);
    struct measurement result =
        bench_raw_rate(station->bench, station->engine, operation,
                       stopwatch_read(&station->stopwatch), station->exercise->lesson.overhead);
    result.spread = fmax(result.spread, disturbance);
    result.bandwidth = circuit->bandwidth;
    if (contention_is_high(&trainer->noise.contention))
        cache_forget(&trainer->journal, &entry);
    else
        cache_store(&trainer->journal, &entry, &result);
    return add_sample(trainer, station, operation, &result, error);
}

static rsbg_status time_operation(struct circuit *circuit, enum operation operation,
                                  rsbg_error *error)
{
    struct station *end = circuit->stations + circuit->count;
    for (struct station *at = circuit->stations; at < end; at++) {
        at->rig = bench_rig(at->bench, at->engine, operation);
        at->stopwatch = (struct stopwatch){
            operation == OPERATION_UPDATE ? time_updates : time_products, &at->rig,
            at->exercise->protocol.batch_seconds, .calls = circuit->round->chiller != NULL};
    }
    double disturbance;
    TRY(run_trials(circuit, operation, &disturbance, error));
    for (struct station *at = circuit->stations; at < end; at++)
        if (includes(at->due, operation))
            TRY(record(circuit, at, operation, disturbance, error));
    return RSBG_OK;
}

static rsbg_status time_circuit(struct circuit *circuit, rsbg_error *error)
{
    unsigned due = 0;
    for (int n = 0; n < circuit->count; n++)
        due |= circuit->stations[n].due;
    for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
        if (includes(due, operation))
            TRY(time_operation(circuit, operation, error));
    for (int n = 0; n < circuit->count; n++)
        count_visit(&circuit->stations[n]);
    empty(circuit);
    return RSBG_OK;
}

static rsbg_status run_all(struct circuit *circuit, const struct round *round, rsbg_error *error)
{
    struct exercise *end = round->exercises + round->count;
    for (struct exercise *at = round->exercises; at < end && clock_seconds() < round->deadline;
         at++) {
        if (at->calm_visits >= round->visits)
            continue;
        TRY(trainer_report(circuit->trainer, round->stage, error));
        TRY(add_station(circuit, at, error));
        if (circuit->count && is_full(circuit))
            TRY(time_circuit(circuit, error));
    }
    return time_circuit(circuit, error);
}

rsbg_status run_exercises(struct trainer *trainer, const struct round *round, rsbg_error *error)
{
    struct circuit circuit = {trainer, .round = round};
    const rsbg_status status = run_all(&circuit, round, error);
    empty(&circuit);
    bench_clear(circuit.benches);
    return status;
}
