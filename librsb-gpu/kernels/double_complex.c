typedef double real;
#define PARTS 2
#define TYPE_NAME double_complex

#include "kernels/instances.h"
