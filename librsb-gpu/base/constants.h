/* What options and kernels both speak of. */
#ifndef RSBG_BASE_CONSTANTS_H
#define RSBG_BASE_CONSTANTS_H

enum { NAME_SIZE = 48, MAX_BLOCK = 8 };

enum isa { ISA_AUTO, ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_COUNT };

#endif
