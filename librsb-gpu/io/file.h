/* Matrices in files. The path "-" is standard input, or output. */
#ifndef RSBG_IO_FILE_H
#define RSBG_IO_FILE_H

#include "base/options.h"
#include "matrix/matrix.h"

#include <string.h>

/* The end of a path, short enough to leave a message room for its cause. */
static inline const char *path_tail(const char *path)
{
    const size_t longest = 200, length = strlen(path);
    return length > longest ? path + length - longest : path;
}

/* Of any format that is known by its content. */
rsbg_status matrix_read(rsbg_matrix **out, const char *path, const rsbg_options *options,
                        int threads, rsbg_error *error);

/* One triangle if the matrix has a symmetry; compressed if the path ends in ".gz". */
rsbg_status market_write(const rsbg_matrix *matrix, const char *path, rsbg_error *error);

#endif
