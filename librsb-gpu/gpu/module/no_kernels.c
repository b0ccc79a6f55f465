/* In place of kernels.cu and setup.cu, in a module that offers the vendor's variants alone. */
#include "gpu/setup.h"

#include <stddef.h>

#define UNUSED __attribute__((unused))

const void *kernel_address(UNUSED struct kernel_key key)
{
    return NULL;
}

const void *stage_address(UNUSED enum setup_stage stage)
{
    return NULL;
}
