/* matio compares no checksum, and takes zeros for what a short file lacks. */
#ifndef RSBG_IO_MODULE_MATLAB_CHECK_H
#define RSBG_IO_MODULE_MATLAB_CHECK_H

#include <rsb-gpu.h>

/* Fails unless each variable of a file of version 5 to 7 is whole. Other versions pass. */
rsbg_status matlab_check(const char *path, rsbg_error *error);

#endif
