#include "cpu/model/bandwidth.h"

#include "cpu/model/builtin.h"

#include <math.h>

/* Between one thread and all, which were measured, bandwidth grows as a power of their number. Each
 * has a second-level cache of its own, but they share the last. */
static double bandwidth_of(const struct calibration *calibration, const struct machine *machine,
                           double bytes, int threads)
{
    if (!calibration || !calibration->bandwidth_count)
        return builtin_bandwidth(machine, bytes, threads);
    double trained = fmax(1, calibration->identity.threads);
    bool private = bytes <= (double)machine->l2 * threads;
    double alone = calibration_bandwidth(calibration, private ? bytes / threads : bytes).one_thread;
    double all =
        calibration_bandwidth(calibration, private ? bytes / threads * trained : bytes).all_threads;
    if (threads > trained)
        return all * pow(threads / trained, private ? 1 : 0.5);
    return threads == 1 ? alone : alone * pow(all / alone, log(threads) / log(trained));
}

/* Where the time for a byte lies between that of the last cache and that of memory. */
static double memory_share(const struct calibration *calibration, const struct machine *machine,
                           double bytes, int threads)
{
    const double llc = (double)machine->llc,
                 cached = fmin(2.0 * threads * (double)machine->l2, llc / 2);
    if (bytes < cached || bytes > 2 * llc)
        return bytes > 2 * llc;
    const double fast = 1 / bandwidth_of(calibration, machine, cached, threads),
                 slow = 1 / bandwidth_of(calibration, machine, 4 * llc, threads),
                 own = 1 / bandwidth_of(calibration, machine, bytes, threads);
    return fmin(1, fmax(0, (own - fast) / fmax(slow - fast, fast / 4)));
}

/* Ranks share the caches and the memory as the threads of one process would. */
struct bandwidths bandwidths_for(const struct calibration *calibration, const struct device *device,
                                 double working_set, int threads)
{
    const struct machine *machine = &device->machine;
    const int ranks = (int)max64(1, device->ranks);
    const double bytes = fmax(working_set, 1) * ranks;
    return (struct bandwidths){bandwidth_of(calibration, machine, bytes, threads * ranks) / ranks,
                               threads *
                                   bandwidth_of(calibration, machine, (double)machine->l2 / 3, 1),
                               memory_share(calibration, machine, bytes, device->threads * ranks)};
}
