typedef double real;
#define PARTS 1
#define TYPE_NAME double

#include "cpu/kernels/instances.h"
