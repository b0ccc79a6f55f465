#include "measure/timing.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"

#include <math.h>

/* Ends the search for a batch if the work's clock stands still. */
enum { MAX_CALLS = 1 << 20 };

/* Enough calls for a batch, if `calls` took `seconds`. */
static int64_t calls_for(double batch_seconds, int64_t calls, double seconds)
{
    double growth = seconds > 0 ? fmin(1.1 * batch_seconds / seconds, 100) : 100;
    return clamp64((int64_t)ceil((double)calls * growth), 1, MAX_CALLS);
}

/* A batch that turns out too short is discarded, and sizes the next. */
rsbg_status stopwatch_trial(struct stopwatch *stopwatch, rsbg_error *error)
{
    double seconds, least = stopwatch->batch_seconds;
    if (!stopwatch->calls) {
        TRY(stopwatch->work(stopwatch->context, 1, &seconds, error));
        stopwatch->calls = calls_for(least, 1, seconds);
    }
    while (stopwatch->trials < MAX_TRIALS) {
        TRY(stopwatch->work(stopwatch->context, stopwatch->calls, &seconds, error));
        if (seconds > 0 && (seconds >= least || stopwatch->calls == MAX_CALLS)) {
            stopwatch->seconds[stopwatch->trials++] = seconds / (double)stopwatch->calls;
            break;
        }
        if (stopwatch->calls == MAX_CALLS)
            return FAIL(error, RSBG_ERROR_DEVICE, "the device's clock stands still");
        stopwatch->calls = calls_for(least, stopwatch->calls, seconds);
    }
    return RSBG_OK;
}

/* A last-level cache takes several passes to give itself over to new work. Work that is slower than
 * this is too large to stay there. */
rsbg_status stopwatch_rewarm(struct stopwatch *stopwatch, rsbg_error *error)
{
    const double slowest = 2.5e-3;
    enum { PASSES = 8 };
    double seconds;
    if (!stopwatch->trials || stopwatch_read(stopwatch).seconds > slowest)
        return RSBG_OK;
    return stopwatch->work(stopwatch->context, max64(stopwatch->calls / 2, PASSES), &seconds,
                           error);
}

static struct timing summarise(const double *seconds, int trials)
{
    double sorted[MAX_TRIALS] = {0}, quartiles[3];
    for (int n = 0; n < trials; n++) {
        int place = n;
        for (; place > 0 && sorted[place - 1] > seconds[n]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = seconds[n];
    }
    for (int q = 0; q < 3; q++) {
        double place = (q + 1) * (trials - 1) / 4.0, below = sorted[(int)floor(place)];
        quartiles[q] = below + (place - floor(place)) * (sorted[(int)ceil(place)] - below);
    }
    return (struct timing){quartiles[1], (quartiles[2] - quartiles[0]) / quartiles[1], trials,
                           sorted[0], sorted[trials > 1] / sorted[0] - 1};
}

struct timing stopwatch_read(const struct stopwatch *stopwatch)
{
    return summarise(stopwatch->seconds, stopwatch->trials);
}

void turns_add(struct turns *turns, const struct stopwatch *stopwatch)
{
    for (int turn = 0; turn < stopwatch->trials; turn++)
        turns->log_seconds[turn] += log(stopwatch->seconds[turn]);
    turns->stopwatches++;
}

/* A turn's pace is the geometric mean of its trials. */
struct timing turns_read(const struct turns *turns, const struct stopwatch *stopwatch)
{
    double paces[MAX_TRIALS], shares[MAX_TRIALS];
    struct timing timing = stopwatch_read(stopwatch);
    for (int turn = 0; turn < timing.trials; turn++) {
        paces[turn] = exp(turns->log_seconds[turn] / turns->stopwatches);
        shares[turn] = stopwatch->seconds[turn] / paces[turn];
    }
    timing.seconds =
        summarise(shares, timing.trials).seconds * summarise(paces, timing.trials).seconds;
    return timing;
}

rsbg_status measure_work(struct timing *timing, timed_work *work, void *context,
                         struct protocol protocol, rsbg_error *error)
{
    struct stopwatch stopwatch = {work, context, .batch_seconds = protocol.batch_seconds};
    do
        TRY(stopwatch_trial(&stopwatch, error));
    while (stopwatch.trials < min64(protocol.trials, MAX_TRIALS));
    *timing = stopwatch_read(&stopwatch);
    return RSBG_OK;
}
