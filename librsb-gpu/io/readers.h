/* A reader for each format. All leave what they have found to the caller, after a failure too. */
#ifndef RSBG_IO_READERS_H
#define RSBG_IO_READERS_H

#include "base/options.h"
#include "io/entries.h"
#include "io/source.h"

enum { PIECE_BYTES = 1 << 19, MOST_PIECES = 64 };

/* The source's blocks have a piece for each thread. */
rsbg_status market_parse(struct entries *found, struct source *source, const rsbg_options *options,
                         int threads, rsbg_error *error);

/* A line end follows the whole file. */
rsbg_status boeing_parse(struct entries *found, struct text file, rsbg_error *error);
rsbg_status petsc_parse(struct entries *found, struct text file, rsbg_error *error);

/* Changes with this header, and those that it includes. */
enum { FILE_MODULE_VERSION = 1 };

/* What a module exports, as rsbg_file_module. The path is of a regular file. */
struct file_module {
    int version;
    rsbg_status (*read)(struct entries *found, const char *path, rsbg_error *error);
};

#endif
