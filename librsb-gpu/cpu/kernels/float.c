typedef float real;
#define PARTS 1
#define TYPE_NAME float

#include "cpu/kernels/instances.h"
