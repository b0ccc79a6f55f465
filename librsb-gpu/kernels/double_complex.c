typedef double real;
#define PARTS 2
#define KERNELS OF_ISA(double_complex)

#include "kernels/instances.h"
