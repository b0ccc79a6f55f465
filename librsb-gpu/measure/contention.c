#include "measure/contention.h"

#include "base/clock.h"

#include <math.h>

/* Of the scheduler's time slices, a probe spans several. */
static const double probe_seconds = 0.02, seconds_between_probes = 1;

/* Other work must last through all of them to count. */
enum { ATTEMPTS = 3 };

void contention_probe(struct contention *contention, const struct device *device,
                      const rsbg_options *options)
{
    double least = options->ignore_contention ? 0 : 1;
    for (int attempt = 0; attempt < ATTEMPTS && least > BUSY_SHARE; attempt++)
        least = fmin(least, machine_waiting(device->gpu ? 1 : device->threads, probe_seconds));
    *contention = (struct contention){least, contention->sum + least, contention->probes + 1,
                                      clock_seconds() + seconds_between_probes};
}

void contention_watch(struct contention *contention, const struct device *device,
                      const rsbg_options *options)
{
    if (clock_seconds() >= contention->next)
        contention_probe(contention, device, options);
}
