/* A codec is a way to store values in fewer bytes. The host and a GPU's kernels share this. */
#ifndef RSBG_CODEC_CODEC_H
#define RSBG_CODEC_CODEC_H

#include "base/anywhere.h"

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

/* Whatever part of a matrix does not suit its codec is stored whole. */
enum codec {
    CODEC_NONE,
    CODEC_CONSTANT, /* one value for all entries */
    CODEC_TABLE,    /* codes, into a table for each leaf or slice */
    CODEC_FLOAT,    /* doubles that are exactly floats */
    CODEC_ROUNDED,  /* doubles, rounded to floats */
    CODEC_COUNT
};

enum { TABLE_VALUES = 256 };

/* Whether it pays for some values only, and so may not outlive an update. */
ANYWHERE bool codec_is_choosy(enum codec codec)
{
    return codec != CODEC_NONE && codec != CODEC_ROUNDED;
}

ANYWHERE bool codec_narrows(enum codec codec)
{
    return codec == CODEC_FLOAT || codec == CODEC_ROUNDED;
}

ANYWHERE bool codec_has_tables(enum codec codec)
{
    return codec == CODEC_CONSTANT || codec == CODEC_TABLE;
}

ANYWHERE uint64_t bits_of_double(double number)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Rounding may cost a number its last bits, but not its size. Subnormal floats are avoided, as the
 * caller may have the processor read them as zeros. */
ANYWHERE bool survives_as_float(double number, enum codec codec)
{
    const uint64_t size = bits_of_double(number) << 1;
    const bool normal = size >= bits_of_double(FLT_MIN) << 1 && size <= bits_of_double(FLT_MAX)
                                                                            << 1;
    const bool special = size == 0 || size > bits_of_double(DBL_MAX) << 1;
    return (normal || special) &&
           (codec == CODEC_ROUNDED || bits_of_double((float)number) == bits_of_double(number));
}

#endif
