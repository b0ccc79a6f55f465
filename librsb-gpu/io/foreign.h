/* The other files that people take for Matrix Market. */
#ifndef RSBG_IO_FOREIGN_H
#define RSBG_IO_FOREIGN_H

#include "io/text.h"

#include <rsb-gpu.h>

/* Fails, with the way out, if a file that starts like this is one of them. */
rsbg_status refuse_foreign_format(struct text start, rsbg_error *error);

#endif
