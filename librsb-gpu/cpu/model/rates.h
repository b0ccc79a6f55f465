/* How fast the CPU's kernels are: by their curves and, where those do not reach, by count. */
#ifndef RSBG_CPU_MODEL_RATES_H
#define RSBG_CPU_MODEL_RATES_H

#include "cpu/encodings/encoding.h"
#include "method/syllabus.h"

/* One gather serves all formats, and is timed on this one. */
#define FORMAT_OF_UPDATES ((struct format){&slices_encoding, STRIP, 1})

/* One kernel at one task. */
struct task {
    const struct calibration *calibration; /* NULL: the built-in model */
    enum isa isa;
    rsbg_type type;
    enum operation operation;
    struct format format;
};

counted_rate counted_mflops;

/* Of a stored value in rows of this width, on one thread in cache. `reading` may be NULL. */
double core_seconds(const struct task *task, double width, struct reading *reading);

/* Of a cycle of the counts. */
double cycle_seconds(const struct task *task);

/* How many times longer the kernel takes out of cache, by its curve there, than its curve in cache
 * and the bandwidth would have it. `reading` may be NULL. */
double loss_out_of_cache(const struct task *task, double width, struct reading *reading);

/* Of the task's own curve; NaN if it has none. */
double seconds_by_curve(const struct task *task, enum regime regime, double width);

/* Beside the matrix stream x, y, and a diagonal that is kept apart. Before that, y is scaled in a
 * pass of its own, which nothing overlaps. */
static inline double vector_passes(bool lone_diagonal)
{
    return 2 + lone_diagonal;
}

static inline double fourth_power(double x)
{
    return x * x * (x * x);
}

/* Computing and streaming overlap, though not perfectly: a norm, where a roofline has a maximum. */
static inline double overlapped(double core, double streaming)
{
    return sqrt(sqrt(fourth_power(core) + fourth_power(streaming)));
}

/* The inverse: what must overlap with `part` to take `whole`. */
static inline double hidden_in(double whole, double part)
{
    return whole > part ? sqrt(sqrt(fourth_power(whole) - fourth_power(part))) : 0;
}

/* The share of one part that shows. The parts, each times its own, add up to the whole. */
static inline double exposure(double part, double whole)
{
    return part > 0 ? fourth_power(part / whole) * whole / part : 0;
}

#endif
