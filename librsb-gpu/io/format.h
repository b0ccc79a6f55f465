/* What a file is, by its first bytes. */
#ifndef RSBG_IO_FORMAT_H
#define RSBG_IO_FORMAT_H

#include "io/text.h"

#include <rsb-gpu.h>

enum format { FORMAT_MARKET, FORMAT_BOEING, FORMAT_PETSC, FORMAT_NPZ, FORMAT_MATLAB };

/* Fails, with the way out, for one that is known and not read. A line end must follow the text. */
rsbg_status format_of(enum format *format, struct text start, rsbg_error *error);

#endif
