#include "base/scalar.h"

const char *const type_names[TYPE_COUNT] = {"float", "double", "float-complex", "double-complex"};
