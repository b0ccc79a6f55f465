#include "base/scalar.h"
#include "cpu/kernels/leaf.h"

#define DECLARE(isa)                                                                               \
    extern const struct kernels isa##_float, isa##_double, isa##_float_complex, isa##_double_complex
#define BY_TYPE(isa) &isa##_float, &isa##_double, &isa##_float_complex, &isa##_double_complex

DECLARE(portable);
DECLARE(avx2);
DECLARE(avx512);
DECLARE(neon);

const struct kernels *kernels_for(enum isa isa, rsbg_type type)
{
    static const struct kernels *const sets[][TYPE_COUNT] = {
        [ISA_PORTABLE] = {BY_TYPE(portable)},
#ifdef __x86_64__
        [ISA_AVX2] = {BY_TYPE(avx2)},
        [ISA_AVX512] = {BY_TYPE(avx512)},
#elif defined __AARCH64EL__
        [ISA_NEON] = {BY_TYPE(neon)},
#endif
    };
    return sets[isa][type];
}
