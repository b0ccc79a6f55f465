typedef float real;
#define PARTS 2
#define KERNELS OF_ISA(float_complex)

#include "kernels/instances.h"
