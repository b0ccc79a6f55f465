#include "cpu/model/rates.h"

#include "cpu/model/builtin.h"

#include <math.h>
#include <string.h>

static struct curve_key key_of(const struct task *task, enum regime regime)
{
    struct curve_key key = {"",         task->format.r,  task->format.c,
                            task->type, task->operation, regime};
    memcpy(key.kernel, task->format.encoding->curves, strlen(task->format.encoding->curves) + 1);
    return key;
}

static const struct curve *curve_of(const struct task *task, enum regime regime)
{
    const struct curve_key key = key_of(task, regime);
    return calibration_curve(task->calibration, &key);
}

/* MFLOPS from the seconds of a stored value, and the other way round. The symmetric curves count
 * both triangles and the diagonal. */
static double inverse(const struct task *task, double width, double figure)
{
    const double uses = task->operation == OPERATION_SYMMETRIC ? 2 + 1 / width
                        : task->operation == OPERATION_MANY    ? MANY_VECTORS
                                                               : 1;
    return 1e-6 * type_flops(task->type) * uses / figure;
}

double seconds_by_curve(const struct task *task, enum regime regime, double width)
{
    const struct curve *curve = curve_of(task, regime);
    return curve ? inverse(task, width, curve_mflops(curve, width)) : NAN;
}

/* A type that was not trained goes by the most like one that was. */
static struct task as_trained(const struct task *task)
{
    struct task trained = *task;
    trained.type = calibration_nearest_type(task->calibration, task->type);
    return trained;
}

/* ---- In cache ---- */

static double counted_core_seconds(const struct task *task, double width)
{
    const struct format format = task->format;
    const struct core core = {task->isa, task->type,
                              task->operation == OPERATION_SYMMETRIC    ? SWEEP_BOTH
                              : task->operation == OPERATION_TRANSPOSED ? SWEEP_SCATTER
                                                                        : SWEEP_GATHER};
    if (task->operation == OPERATION_MANY)
        return builtin_many_seconds(core, format, 1 / width, 1);
    return builtin_seconds(core, format, tally_of_row(width / format.c)) / (width * format.r);
}

/* Past its samples, and to another type, a curve is carried in proportion to the count. */
double core_seconds(const struct task *task, double width, struct reading *reading)
{
    const struct task trained = as_trained(task);
    const struct curve *curve = curve_of(&trained, REGIME_CACHE);
    const double at = curve ? curve_nearest_sampled(curve, width) : width;
    double seconds = curve ? inverse(&trained, at, curve_mflops(curve, at))
                           : calibration_pace(task->calibration, trained.type, REGIME_CACHE) *
                                 counted_core_seconds(task, width);
    if (curve && (at != width || trained.type != task->type))
        seconds *= counted_core_seconds(task, width) / counted_core_seconds(&trained, at);
    if (reading)
        *reading = (struct reading){curve, width, at, inverse(task, width, seconds)};
    return seconds;
}

double cycle_seconds(const struct task *task)
{
    return calibration_pace(task->calibration, as_trained(task).type, REGIME_CACHE) * builtin_cycle;
}

/* ---- Out of cache ---- */

/* What a stored value of a band should take there, on all the threads of the training. */
static double band_seconds(const struct task *task, double width)
{
    const struct calibration *calibration = task->calibration;
    const struct format format = task->format;
    const double bandwidth = calibration->bandwidths[calibration->bandwidth_count - 1].all_threads;
    const double element = (double)type_size(task->type);
    const double bytes =
        tally_bytes(tally_of_row(width / format.c), format, task->type) / format.r +
        vector_passes(task->operation == OPERATION_SYMMETRIC) * element;
    const double core = core_seconds(task, width, NULL) / fmax(1, calibration->identity.threads);
    return overlapped(core, bytes / width / bandwidth) + element / width / bandwidth;
}

/* With this loss, the band's time is exactly that of the curve. */
double loss_out_of_cache(const struct task *task, double width, struct reading *reading)
{
    const struct task trained = as_trained(task);
    const struct curve *curve = curve_of(&trained, REGIME_MEMORY);
    if (!curve || !task->calibration->bandwidth_count)
        return calibration_pace(task->calibration, trained.type, REGIME_MEMORY);
    const double at = curve_nearest_sampled(curve, width), mflops = curve_mflops(curve, at);
    if (reading)
        *reading = (struct reading){curve, width, at, mflops};
    return inverse(&trained, at, mflops) / band_seconds(&trained, at);
}

/* ---- For the fit ---- */

static const struct cpu_encoding *encoding_named(const char *curves)
{
    for (const struct encoding *const *next = cpu_encodings; *next; next++) {
        const struct cpu_encoding *encoding = (const struct cpu_encoding *)*next;
        if (encoding->cycles && strcmp(encoding->curves, curves) == 0)
            return encoding;
    }
    return NULL;
}

static enum isa isa_named(const char *name)
{
    enum isa isa = ISA_COUNT - 1;
    while (isa > ISA_PORTABLE && strcmp(isa_names[isa], name) != 0)
        isa--;
    return isa;
}

double counted_mflops(const struct calibration *calibration, const struct curve_key *key,
                      double width)
{
    const struct task task = {calibration,
                              isa_named(calibration->identity.software),
                              key->type,
                              key->operation,
                              {encoding_named(key->kernel), key->r, key->c}};
    if (!task.format.encoding || key->operation > OPERATION_MANY || min64(key->r, key->c) < 1 ||
        max64(key->r, key->c) > MAX_BLOCK)
        return 0;
    if (key->regime == REGIME_CACHE)
        return inverse(&task, width, counted_core_seconds(&task, width));
    if (!calibration->bandwidth_count)
        return 0;
    return inverse(&task, width, band_seconds(&task, width));
}
