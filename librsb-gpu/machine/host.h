/* What kind of process the library finds itself in. */
#ifndef RSBG_MACHINE_HOST_H
#define RSBG_MACHINE_HOST_H

#include <stdbool.h>

/* Whether the code that runs between our calls has parallel regions: the program, a library that
 * calls us, or the BLAS. Others that merely happen to be loaded do not count. */
bool host_uses_openmp(void);

/* Whether the process is a fork that has not run another program, even one made before the library
 * was loaded. */
bool host_was_forked(void);

#endif
