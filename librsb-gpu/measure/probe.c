#include "measure/probe.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "kernels/leaf.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    const struct kernels *kernels;
    char *array;
    int64_t share; /* bytes for each thread */
    int threads;
};

/* One parallel region for all the calls, so that small working sets do not measure the fork. */
static rsbg_status time_reading(void *context, int64_t calls, double *seconds,
                                __attribute__((unused)) rsbg_error *error)
{
    const struct reading *reading = context;
    double start = clock_seconds();
#pragma omp parallel for num_threads(reading->threads) if (reading->threads > 1)
    for (int t = 0; t < reading->threads; t++)
        for (int64_t call = 0; call < calls; call++)
            reading->kernels->read(reading->array + t * reading->share, reading->share);
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

static rsbg_status rate_of(double *rate, struct reading reading, struct protocol protocol,
                           rsbg_error *error)
{
    struct timing timing;
    TRY(measure_work(&timing, time_reading, &reading, protocol, error));
    *rate = (double)(reading.share * reading.threads) / timing.seconds;
    return RSBG_OK;
}

rsbg_status probe_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                            struct protocol protocol, rsbg_error *error)
{
    enum { GRAIN = 512 };
    const int threads = device->threads;
    int64_t share = (bytes / threads / GRAIN + 1) * GRAIN;
    struct reading all = {kernels_for(device->isa, RSBG_DOUBLE), allocate(share, (size_t)threads),
                          share, threads};
    if (!all.array)
        return OUT_OF_MEMORY(error, "the bandwidth probe");
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++)
        memset(all.array + t * share, 0x3f, (size_t)share);
    struct reading one = {all.kernels, all.array, share * threads, 1};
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
