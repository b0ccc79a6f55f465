#include "measure/probe.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "kernels/leaf.h"
#include "machine/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void touch_share(const void *context, int share, __attribute__((unused)) int shares)
{
    const struct ballast *ballast = context;
    memset(ballast->array + share * ballast->share, 0x3f, (size_t)ballast->share);
}

rsbg_status ballast_create(struct ballast *ballast, const struct device *device, int64_t bytes,
                           rsbg_error *error)
{
    enum { GRAIN = 512 };
    const int threads = device->threads;
    int64_t share = (bytes / threads / GRAIN + 1) * GRAIN;
    char *array = allocate(share, (size_t)threads);
    if (!array)
        return OUT_OF_MEMORY(error, "measuring the memory");
    *ballast = (struct ballast){kernels_for(device->isa, RSBG_DOUBLE), array, share, threads};
    team_share(threads, touch_share, ballast);
    return RSBG_OK;
}

struct reading {
    const struct ballast *ballast;
    int64_t passes;
};

static void read_share(const void *context, int share, __attribute__((unused)) int shares)
{
    const struct reading *reading = context;
    const struct ballast *ballast = reading->ballast;
    for (int64_t pass = 0; pass < reading->passes; pass++)
        ballast->kernels->read(ballast->array + share * ballast->share, ballast->share);
}

/* One job for all the passes, so that small working sets do not measure the fork. */
static void read_ballast(const struct ballast *ballast, int64_t passes)
{
    team_share(ballast->threads, read_share, &(struct reading){ballast, passes});
}

rsbg_status measure_cold_work(struct timing *timing, timed_work *work, void *context,
                              const struct ballast *ballast, int trials, rsbg_error *error)
{
    struct stopwatch stopwatch = {work, context, .calls = 1};
    for (int trial = 0; trial < trials; trial++) {
        read_ballast(ballast, 1);
        TRY(stopwatch_trial(&stopwatch, error));
    }
    *timing = stopwatch_read(&stopwatch);
    return RSBG_OK;
}

static rsbg_status time_reading(void *ballast, int64_t calls, double *seconds,
                                __attribute__((unused)) rsbg_error *error)
{
    double start = clock_seconds();
    read_ballast(ballast, calls);
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

static rsbg_status rate_of(double *rate, struct ballast ballast, struct protocol protocol,
                           rsbg_error *error)
{
    struct timing timing;
    TRY(measure_work(&timing, time_reading, &ballast, protocol, error));
    *rate = (double)(ballast.share * ballast.threads) / timing.seconds;
    return RSBG_OK;
}

rsbg_status probe_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                            struct protocol protocol, rsbg_error *error)
{
    struct ballast all;
    TRY(ballast_create(&all, device, bytes, error));
    struct ballast one = {all.kernels, all.array, all.share * all.threads, 1};
    point->bytes = (double)one.share;
    rsbg_status status = rate_of(&point->all_threads, all, protocol, error);
    if (status == RSBG_OK)
        status = rate_of(&point->one_thread, one, protocol, error);
    free(all.array);
    return status;
}

/* Empty shares would all be done by the caller. These outlast the time that it waits for others. */
static void linger(__attribute__((unused)) const void *context, __attribute__((unused)) int step,
                   __attribute__((unused)) int share)
{
    for (int lap = 0; lap < 4096; lap++)
        __asm__ volatile("");
}

static rsbg_status time_job(void *job, int64_t calls, double *seconds,
                            __attribute__((unused)) rsbg_error *error)
{
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        team_run(job);
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

rsbg_status probe_team(double *seconds, int threads, int barriers, struct protocol protocol,
                       rsbg_error *error)
{
    struct job alone = {linger, .steps = 1 + barriers, .shares = 1}, together = alone;
    struct timing work, all;
    together.shares = threads;
    TRY(measure_work(&work, time_job, &alone, protocol, error));
    TRY(measure_work(&all, time_job, &together, protocol, error));
    *seconds = fmax(0, all.seconds - work.seconds);
    return RSBG_OK;
}
