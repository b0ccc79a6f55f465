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

static void insert_trial(struct stopwatch *stopwatch, double seconds)
{
    int place = stopwatch->trials++;
    for (; place > 0 && stopwatch->seconds[place - 1] > seconds; place--)
        stopwatch->seconds[place] = stopwatch->seconds[place - 1];
    stopwatch->seconds[place] = seconds;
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
            insert_trial(stopwatch, seconds / (double)stopwatch->calls);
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
    if (!stopwatch->trials || stopwatch->seconds[0] > slowest)
        return RSBG_OK;
    return stopwatch->work(stopwatch->context, max64(stopwatch->calls / 2, PASSES), &seconds,
                           error);
}

static double quantile(const struct stopwatch *stopwatch, double share)
{
    double place = share * (stopwatch->trials - 1);
    double below = stopwatch->seconds[(int)floor(place)];
    return below + (place - floor(place)) * (stopwatch->seconds[(int)ceil(place)] - below);
}

struct timing stopwatch_read(const struct stopwatch *stopwatch)
{
    double median = quantile(stopwatch, 0.5);
    double range = quantile(stopwatch, 0.75) - quantile(stopwatch, 0.25);
    return (struct timing){median, range / median, stopwatch->trials};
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

/* Steady competition slows all trials alike, so their spread does not show it. Each thread spins
 * for some of the scheduler's time slices, and compares the time that it got with the clock. */
double measure_contention(int threads)
{
    const double duration = 0.02;
    double got = 0, wanted = 0;
#pragma omp parallel num_threads(threads) reduction(+ : got, wanted)
    {
        double start = clock_seconds(), own_start = thread_seconds();
        while (wanted < duration)
            wanted = clock_seconds() - start;
        got = thread_seconds() - own_start;
    }
    return fmax(0, 1 - got / wanted);
}
