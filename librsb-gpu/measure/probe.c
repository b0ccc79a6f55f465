#include "measure/probe.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "kernels/leaf.h"

#include <stdlib.h>
#include <string.h>

rsbg_status ballast_create(struct ballast *ballast, const struct device *device, int64_t bytes,
                           rsbg_error *error)
{
    enum { GRAIN = 512 };
    const int threads = device->threads;
    int64_t share = (bytes / threads / GRAIN + 1) * GRAIN;
    char *array = allocate(share, (size_t)threads);
    if (!array)
        return OUT_OF_MEMORY(error, "measuring the memory");
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++)
        memset(array + t * share, 0x3f, (size_t)share);
    *ballast = (struct ballast){kernels_for(device->isa, RSBG_DOUBLE), array, share, threads};
    return RSBG_OK;
}

/* One parallel region for all the passes, so that small working sets do not measure the fork. */
static void read_ballast(const struct ballast *ballast, int64_t passes)
{
#pragma omp parallel for num_threads(ballast->threads) if (ballast->threads > 1)
    for (int t = 0; t < ballast->threads; t++)
        for (int64_t pass = 0; pass < passes; pass++)
            ballast->kernels->read(ballast->array + t * ballast->share, ballast->share);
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

struct meeting {
    int threads, barriers;
};

static rsbg_status time_meeting(void *context, int64_t calls, double *seconds,
                                __attribute__((unused)) rsbg_error *error)
{
    const struct meeting *meeting = context;
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++) {
#pragma omp parallel num_threads(meeting->threads)
        for (int barrier = 0; barrier < meeting->barriers; barrier++) {
#pragma omp barrier
        }
    }
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

rsbg_status probe_team(double *seconds, int threads, int barriers, struct protocol protocol,
                       rsbg_error *error)
{
    struct meeting meeting = {threads, barriers};
    struct timing timing;
    TRY(measure_work(&timing, time_meeting, &meeting, protocol, error));
    *seconds = timing.seconds;
    return RSBG_OK;
}
