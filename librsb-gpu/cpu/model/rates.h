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

/* How many times longer than a mere read the kernel takes to stream its bytes, by its curve out of
 * cache. `reading` may be NULL. */
double streaming_loss(const struct task *task, double width, struct reading *reading);

/* Of the task's own curve; NaN if it has none. */
double seconds_by_curve(const struct task *task, enum regime regime, double width);

/* x is read, and y is read and written. A triangle's diagonal is one vector more. */
static inline double vector_passes(bool triangle)
{
    return 3 + triangle;
}

/* Computing and streaming overlap, though not perfectly: a norm, where a roofline has a maximum. */
static inline double overlapped(double core, double streaming)
{
    return streaming > 0 ? cbrt(core * core * core + streaming * streaming * streaming) : core;
}

/* The inverse: what must overlap with `part` to take `whole`. */
static inline double hidden_in(double whole, double part)
{
    return whole > part ? cbrt(whole * whole * whole - part * part * part) : 0;
}

#endif
