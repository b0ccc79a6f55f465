#include "config.h"

#include <rsb-gpu.h>

const char *rsbg_version(void)
{
    return PACKAGE_VERSION;
}
