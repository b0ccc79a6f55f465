#include "model/builtin.h"

#include "base/scalar.h"

#include <math.h>

/* A core at 3 GHz that loads two vectors a cycle and streams 32 bytes a cycle from its cache. */
static const double cycle = 1 / 3e9, near_bytes_per_cycle = 32;

double builtin_bandwidth(const struct machine *machine, double bytes, int threads)
{
    if (bytes <= (double)machine->l2 * threads)
        return threads * near_bytes_per_cycle / cycle;
    if (bytes <= (double)machine->llc / 2)
        return threads * 45e9;
    return fmin(threads * 15e9, 25e9 * sqrt(threads));
}

/* The vectors that hold this many scalars, doubled for the complex types' two multiplications. */
static double vector_work(enum isa isa, rsbg_type type, int scalars)
{
    double vector_bytes = isa == ISA_AVX512 ? 64 : isa == ISA_AVX2 ? 32 : 16;
    return ceil(scalars * (double)type_size(type) / vector_bytes) * (1 + type_is_complex(type));
}

/* The cycles of one step that gathers, and of one that scatters. */
static double step_cycles(enum isa isa, rsbg_type type, struct format format, bool scatter)
{
    double r = format.r, c = format.c, lanes = vector_work(isa, type, STRIP);
    switch (format.encoding) {
    case ENCODING_ELL:
    case ENCODING_SLICES:
        return (scatter ? 10 : 6) + lanes;
    case ENCODING_DIAGONALS:
        return (scatter ? 6 : 1) + 1.5 * lanes;
    case ENCODING_BLOCKS:
        if (block_is_column_major(format.r, format.c))
            return 1 + c * (vector_work(isa, type, format.r) * 0.8 + (scatter ? 4 : 0.5));
        return 1 + vector_work(isa, type, format.c) * (0.7 * r + (scatter ? 2.5 : 0.5));
    default:
        return (format.encoding == ENCODING_COO || scatter ? 2 : 1.5) * (1 + type_is_complex(type));
    }
}

/* A wide block adds each piece of a row to the same sum, and must wait for the one before. */
static double chain_cycles(enum isa isa, rsbg_type type, struct format format, enum sweep sweep)
{
    const double latency = 4;
    if (!(sweep & SWEEP_GATHER) || format.encoding != ENCODING_BLOCKS ||
        block_is_column_major(format.r, format.c))
        return 0;
    double pieces = vector_work(isa, type, format.c);
    return latency * pieces / (format.r == 1 && pieces == 1 && sweep == SWEEP_GATHER ? 2 : 1);
}

double builtin_seconds(enum isa isa, rsbg_type type, struct format format, enum sweep sweep,
                       struct tally tally)
{
    double step = (sweep & SWEEP_GATHER ? step_cycles(isa, type, format, false) : 0) +
                  (sweep & SWEEP_SCATTER ? step_cycles(isa, type, format, true) : 0);
    step = fmax(step, chain_cycles(isa, type, format, sweep));
    double streamed = format.r * format.c * (double)type_size(type) / near_bytes_per_cycle;
    bool whole = format.encoding == ENCODING_DIAGONALS || format.encoding == ENCODING_ELL ||
                 (format.encoding == ENCODING_BLOCKS && block_is_column_major(format.r, format.c));
    double strip = format.encoding == ENCODING_COO ? 0
                   : whole                         ? 6
                                                   : 3 + (format.c > 1 ? 2.5 : 1.2) * format.r;
    return cycle * (tally.steps * fmax(step, streamed) + tally.strips * strip);
}

double builtin_many_seconds(enum isa isa, rsbg_type type, struct format format, double rows,
                            double values)
{
    double per_value = format.encoding == ENCODING_BLOCKS ? 0.6 + 1.2 / format.r : 1.6;
    return cycle * vector_work(isa, type, 8) * (values * per_value + rows * 4);
}
