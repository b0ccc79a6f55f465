typedef double real;
#define PARTS 1
#define KERNELS OF_ISA(double)

#include "kernels/instances.h"
