#include "io/raw.h"

#include "matrix/typed.h"

#include <endian.h>
#include <string.h>

/* In the top of a word, where a sign can be shifted down. */
static uint64_t top_bits(const struct raw_array *numbers, const char *at)
{
    uint64_t bytes = 0;
    memcpy(&bytes, at, (size_t)numbers->size);
    return numbers->big_endian ? be64toh(bytes) : le64toh(bytes) << (64 - 8 * numbers->size);
}

static double real_at(const struct raw_array *numbers, const char *at)
{
    const union {
        uint64_t bits;
        double real;
    } wide = {top_bits(numbers, at)};
    const union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)(wide.bits >> 32)};
    const int spare = 64 - 8 * numbers->size;
    if (numbers->kind == 'f')
        return spare ? narrow.real : wide.real;
    return numbers->kind == 'u' ? (double)(wide.bits >> spare)
                                : (double)((int64_t)wide.bits >> spare);
}

int64_t raw_integer(const struct raw_array *numbers, int64_t index)
{
    const uint64_t bits = top_bits(numbers, numbers->data + index * numbers->stride);
    const int spare = 64 - 8 * numbers->size;
    return numbers->kind == 'u' ? (int64_t)(bits >> spare) : (int64_t)bits >> spare;
}

double _Complex raw_value(const struct raw_array *numbers, int64_t index)
{
    const int64_t offset = index * numbers->stride;
    return complex_of(real_at(numbers, numbers->data + offset),
                      numbers->imaginary ? real_at(numbers, numbers->imaginary + offset) : 0);
}
