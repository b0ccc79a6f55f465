#include "train/trainer.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>

/* A machine is busy past this share of noisy samples. */
static const double busy_samples = 0.25;

rsbg_status trainer_report(struct trainer *trainer, const char *stage, double reached,
                           rsbg_error *error)
{
    double budget = trainer->deadline - trainer->start;
    double fraction = (fmax(reached, clock_seconds()) - trainer->start) / budget;
    trainer->fraction = fmin(1, fmax(trainer->fraction, fraction));
    return progress_report(trainer->options, stage, trainer->fraction, trainer->start, error);
}

rsbg_status trainer_note_noise(const struct trainer *trainer, rsbg_error *error)
{
    const struct noise *noise = &trainer->noise;
    if (!noise->samples)
        return RSBG_OK;
    double samples = (double)noise->samples, noisy = (double)noise->noisy / samples;
    double contention = noise->contention.sum / (double)noise->contention.probes;
    bool busy = contention > BUSY_SHARE || noisy > busy_samples;
    if (busy)
        progress_warn(trainer->options,
                      "the machine was busy: threads waited %.0f%% of the time for a core, and "
                      "%.0f%% of the samples stayed noisy; train again when it is idle",
                      100 * contention, 100 * noisy);
    struct calibration *calibration = trainer->calibration;
    TRY(calibration_set_constant(calibration, "noise_spread", noise->spreads / samples, error));
    TRY(calibration_set_constant(calibration, "noise_share", noisy, error));
    TRY(calibration_set_constant(calibration, "noise_repeats", (double)noise->repeated, error));
    TRY(calibration_set_constant(calibration, "noise_contention", contention, error));
    return calibration_set_constant(calibration, "machine_busy", busy, error);
}
