#include "train/trainer.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>

/* A machine is busy past this share of noisy samples. */
static const double busy_samples = 0.25;

rsbg_status trainer_report(struct trainer *trainer, const char *stage, rsbg_error *error)
{
    const double left = fmax(0, trainer->deadline - clock_seconds());
    contention_watch(&trainer->noise.contention, trainer->device, trainer->options);
    return progress_count_down(trainer->options, stage,
                               left > 0 ? 1 - left / (trainer->deadline - trainer->start) : 1, left,
                               error);
}

double trainer_waiting(const struct trainer *trainer)
{
    const struct contention *contention = &trainer->noise.contention;
    return contention->probes ? contention->sum / (double)contention->probes : 0;
}

rsbg_status trainer_note_noise(const struct trainer *trainer, rsbg_error *error)
{
    const struct noise *noise = &trainer->noise;
    struct calibration *calibration = trainer->calibration;
    double samples = 0, noisy = 0, spreads = 0;
    for (int64_t i = 0; i < calibration->curve_count; i++)
        for (int64_t k = 0; k < calibration->curves[i].sample_count; k++) {
            const double spread = calibration->curves[i].samples[k].spread;
            samples++;
            noisy += spread > NOISY_SPREAD;
            spreads += fmin(spread, 1);
        }
    if (samples == 0)
        return RSBG_OK;
    noisy /= samples;
    double contention = trainer_waiting(trainer);
    bool busy = contention > BUSY_SHARE || noisy > busy_samples;
    if (busy)
        progress_warn(trainer->options,
                      "the machine was busy: threads waited %.0f%% of the time for a core, and "
                      "%.0f%% of the samples stayed noisy; train again when it is idle",
                      100 * contention, 100 * noisy);
    TRY(calibration_set_constant(calibration, "noise_spread", spreads / samples, error));
    TRY(calibration_set_constant(calibration, "noise_share", noisy, error));
    TRY(calibration_set_constant(calibration, "noise_repeats", (double)noise->repeated, error));
    TRY(calibration_set_constant(calibration, "noise_contention", contention, error));
    return calibration_set_constant(calibration, "machine_busy", busy, error);
}
