#include "cpu/model/builtin.h"

/* A core at 3 GHz that loads two vectors a cycle and streams 32 bytes a cycle from its cache. */
const double builtin_cycle = 1 / 3e9;
static const double near_bytes_per_cycle = 32;

/* The last cache loses a working set gradually, from half its size to a little over all of it. */
double builtin_bandwidth(const struct machine *machine, double bytes, int threads)
{
    if (bytes <= (double)machine->l2 * threads)
        return threads * near_bytes_per_cycle / builtin_cycle;
    const double cached = threads * 45e9, memory = fmin(threads * 15e9, 25e9 * sqrt(threads));
    const double lost = fmin(1, fmax(0, (bytes / fmax(1, (double)machine->llc) - 0.5) / 0.75));
    return 1 / ((1 - lost) / cached + lost / memory);
}

/* Vectors of 64 bytes have fewer ports than shorter ones, and a part of one is masked and lies
 * across two lines of cache. */
static double breadth(struct core core, struct format format)
{
    const int64_t bytes = max64(format.r, format.c) * (int64_t)type_size(core.type);
    return core.isa != ISA_AVX512 || bytes <= 32 ? 1 : bytes % 64 ? 1.45 : 1.05;
}

/* A core starts on the next strip while the last few steps of a chain are still waiting. */
double builtin_seconds(struct core core, struct format format, struct tally tally)
{
    const struct cycles cycles = format.encoding->cycles(core, format);
    double step = (core.sweep & SWEEP_GATHER ? cycles.gather : 0) +
                  (core.sweep & SWEEP_SCATTER ? cycles.scatter : 0);
    double chain = cycles.chain * tally.steps / fmax(1, tally.steps + 4 * tally.strips);
    double streamed = format.r * format.c * (double)type_size(core.type) / near_bytes_per_cycle;
    return builtin_cycle * breadth(core, format) *
           (tally.steps * fmax(fmax(step, chain), streamed) + tally.strips * cycles.strip);
}

double builtin_many_seconds(struct core core, struct format format, double rows, double values)
{
    double per_value = form_of(format) & BLOCKED ? 0.6 + 1.2 / format.r : 1.6;
    return builtin_cycle * vector_work(core, 8) * (values * per_value + rows * 4);
}
