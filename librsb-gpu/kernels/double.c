typedef double real;
#define PARTS 1
#define TYPE_NAME double

#include "kernels/instances.h"
