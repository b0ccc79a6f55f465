#include "train/stages.h"

#include "base/clock.h"
#include "base/error.h"
#include "measure/bandwidth.h"

struct machine_prober {
    struct prober prober;
    struct trainer *trainer;
};

static rsbg_status get_ready(struct trainer *trainer, rsbg_error *error)
{
    gauge_await(&trainer->gauge, trainer->device->threads);
    return trainer_report(trainer, "measuring the machine", 0, error);
}

static struct protocol protocol_for(const struct trainer *trainer, bool brief)
{
    return (struct protocol){trainer->options->quick ? 5 - 2 * brief : 11 - 6 * brief, 1e-3};
}

static rsbg_status time_work(const struct prober *prober, timed_work *work, void *context,
                             double *seconds, rsbg_error *error)
{
    struct trainer *trainer = ((const struct machine_prober *)prober)->trainer;
    struct timing timing;
    TRY(get_ready(trainer, error));
    TRY(measure_work(&timing, work, context, protocol_for(trainer, false), error));
    *seconds = timing.seconds;
    return RSBG_OK;
}

/* A curve that lacks an end is worse than none. */
static rsbg_status train_bandwidths(struct trainer *trainer, double deadline, rsbg_error *error)
{
    const struct sizes sizes = trainer_sizes(trainer);
    struct bandwidth points[64] = {0};
    int count = 0;
    for (int64_t bytes = sizes.most_read; bytes > sizes.least_read; bytes = bytes * 10 / 17) {
        if (clock_seconds() > deadline)
            return RSBG_OK;
        TRY(get_ready(trainer, error));
        TRY(measure_bandwidth(&points[count++], trainer->device, bytes,
                              protocol_for(trainer, bytes > 128 << 20), error));
    }
    while (count > 0)
        TRY(calibration_add_bandwidth(trainer->calibration, points[--count], error));
    return RSBG_OK;
}

rsbg_status train_machine(struct trainer *trainer, double deadline, rsbg_error *error)
{
    const struct machine_prober prober = {{trainer->device, trainer->calibration, time_work},
                                          trainer};
    TRY(train_bandwidths(trainer, deadline, error));
    return trainer->syllabus->probe(&prober.prober, error);
}
