/* One loop for all four types: its body takes the type as a constant, and the compiler drops the
 * branches of scalar_get and scalar_set, and the imaginary parts of the real types. */
#ifndef RSBG_MATRIX_TYPED_H
#define RSBG_MATRIX_TYPED_H

#include "base/scalar.h"
#include "matrix/matrix.h"

#include <complex.h>

#define TYPED static inline __attribute__((always_inline))

#define CALL_TYPED(body, type, ...)                                                                \
    ((type) == RSBG_DOUBLE           ? body(RSBG_DOUBLE, __VA_ARGS__)                              \
     : (type) == RSBG_FLOAT          ? body(RSBG_FLOAT, __VA_ARGS__)                               \
     : (type) == RSBG_DOUBLE_COMPLEX ? body(RSBG_DOUBLE_COMPLEX, __VA_ARGS__)                      \
                                     : body(RSBG_FLOAT_COMPLEX, __VA_ARGS__))

/* C11's CMPLX, which glibc does not give to Clang. */
TYPED double complex complex_of(double real, double imaginary)
{
    return __builtin_complex(real, imaginary);
}

/* The schoolbook product: no library call, and no 0 · Inf between absent imaginary parts. */
TYPED double complex times(rsbg_type type, double complex a, double complex b)
{
    if (!type_is_complex(type))
        return creal(a) * creal(b);
    return complex_of(creal(a) * creal(b) - cimag(a) * cimag(b),
                      creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* a(j, i), given a(i, j). */
TYPED double complex mirror_image(enum symmetry symmetry, double complex value)
{
    if (symmetry == SYMMETRY_SKEW)
        return -value;
    return symmetry == SYMMETRY_HERMITIAN ? conj(value) : value;
}

#endif
