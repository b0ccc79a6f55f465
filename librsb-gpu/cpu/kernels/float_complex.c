typedef float real;
#define PARTS 2
#define TYPE_NAME float_complex

#include "cpu/kernels/instances.h"
