typedef double real;
#define PARTS 2
#define TYPE_NAME double_complex

#include "cpu/kernels/instances.h"
