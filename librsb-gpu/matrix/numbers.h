/* A matrix's values, for code that the host and a GPU's kernels share. */
#ifndef RSBG_MATRIX_NUMBERS_H
#define RSBG_MATRIX_NUMBERS_H

#include "base/anywhere.h"

#include <stdbool.h>
#include <stdint.h>

enum symmetry { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_HERMITIAN, SYMMETRY_SKEW };

struct numbers {
    const void *values;
    bool single, has_imaginary;
};

struct number {
    double part[2];
};

ANYWHERE double part_at(struct numbers numbers, int64_t at)
{
    return numbers.single ? ((const float *)numbers.values)[at]
                          : ((const double *)numbers.values)[at];
}

ANYWHERE struct number number_at(struct numbers numbers, int64_t k)
{
    const struct number number = {{part_at(numbers, k << numbers.has_imaginary),
                                   numbers.has_imaginary ? part_at(numbers, 2 * k + 1) : 0}};
    return number;
}

/* a(j, i), given a(i, j). */
ANYWHERE struct number image_of_number(enum symmetry symmetry, struct number number)
{
    const struct number image = {
        {symmetry == SYMMETRY_SKEW ? -number.part[0] : number.part[0],
         symmetry > SYMMETRY_SYMMETRIC ? -number.part[1] : number.part[1]}};
    return image;
}

/* Both zeros are the same, and so are all NaNs. */
ANYWHERE bool numbers_agree(struct number a, struct number b, double tolerance)
{
    bool agree = true;
    for (int part = 0; part < 2; part++) {
        const double p = a.part[part], q = b.part[part];
        agree &= p == q || __builtin_fabs(p - q) <= tolerance || (p != p && q != q);
    }
    return agree;
}

#endif
