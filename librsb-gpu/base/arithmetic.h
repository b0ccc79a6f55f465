#ifndef RSBG_BASE_ARITHMETIC_H
#define RSBG_BASE_ARITHMETIC_H

#include "base/anywhere.h"

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

ANYWHERE int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

ANYWHERE int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

ANYWHERE int64_t clamp64(int64_t value, int64_t low, int64_t high)
{
    return max64(low, min64(value, high));
}

ANYWHERE int64_t divide_up(int64_t count, int64_t unit)
{
    return (count + unit - 1) / unit;
}

ANYWHERE int64_t round_up(int64_t count, int64_t unit)
{
    return divide_up(count, unit) * unit;
}

/* Where part number `part` begins when `count` items are shared evenly among `parts`. */
ANYWHERE int64_t share_start(int64_t count, int64_t part, int64_t parts)
{
    return count / parts * part + count % parts * part / parts;
}

#endif
