#include "io/decimal.h"

#include <fast_float/fast_float.h>

__attribute__((flatten)) const char *number_parse(const char *text, const char *end, double *number)
{
    return fast_float::from_chars(text, end, *number).ptr;
}
