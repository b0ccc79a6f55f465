typedef float real;
#define PARTS 2
#define TYPE_NAME float_complex

#include "kernels/instances.h"
