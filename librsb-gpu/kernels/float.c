typedef float real;
#define PARTS 1
#define KERNELS OF_ISA(float)

#include "kernels/instances.h"
