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
    return trainer_report(trainer, "measuring the machine", error);
}

static struct protocol usual_protocol(const struct trainer *trainer)
{
    return (struct protocol){trainer->options->quick ? 5 : 9, 0.3e-3};
}

/* A last-level cache takes some dozens of passes to give itself over to a new working set. */
static struct protocol protocol_for(const struct trainer *trainer, int64_t bytes)
{
    const struct protocol usual = usual_protocol(trainer);
    return (struct protocol){bytes > 64 << 20  ? 2
                             : bytes > 1 << 20 ? 4 * usual.trials
                                               : usual.trials,
                             usual.batch_seconds};
}

static rsbg_status time_work(const struct prober *prober, timed_work *work, void *context,
                             double *seconds, rsbg_error *error)
{
    struct trainer *trainer = ((const struct machine_prober *)prober)->trainer;
    struct timing timing;
    TRY(get_ready(trainer, error));
    TRY(measure_work(&timing, work, context, usual_protocol(trainer), error));
    *seconds = timing.fastest;
    return RSBG_OK;
}

/* A smaller working set cannot be read much more slowly than a larger one. */
static bool is_possible(const struct bandwidth *point, const struct bandwidth *larger)
{
    const double least = 0.7;
    return point->one_thread >= least * larger->one_thread &&
           point->all_threads >= least * larger->all_threads;
}

/* From the largest working set down. A curve that lacks an end is worse than none. A GPU reads
 * small sets slowly, since it must be launched. */
static rsbg_status train_bandwidths(struct trainer *trainer, double deadline, rsbg_error *error)
{
    const struct sizes sizes = trainer_sizes(trainer);
    struct bandwidth points[64] = {0};
    int count = 0;
    for (int64_t bytes = sizes.most_read; bytes > sizes.least_read; bytes = bytes * 10 / 17) {
        bool possible = false;
        for (int attempt = 0; attempt < 2 && !possible; attempt++) {
            if (clock_seconds() > deadline)
                return RSBG_OK;
            TRY(get_ready(trainer, error));
            TRY(measure_bandwidth(&points[count], trainer->device, bytes,
                                  protocol_for(trainer, bytes), error));
            possible =
                !count || trainer->device->gpu || is_possible(&points[count], &points[count - 1]);
        }
        count += possible;
    }
    while (count > 0)
        TRY(calibration_add_bandwidth(
            trainer->calibration, bandwidth_to_rely_on(points[--count], trainer->device), error));
    return RSBG_OK;
}

rsbg_status train_machine(struct trainer *trainer, double deadline, rsbg_error *error)
{
    const struct machine_prober prober = {{trainer->device, trainer->calibration, time_work},
                                          trainer};
    TRY(train_bandwidths(trainer, deadline, error));
    return trainer->syllabus->probe(&prober.prober, error);
}
