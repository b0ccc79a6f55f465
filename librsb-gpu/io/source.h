/* A file or pipe, plain or gzip, handed out whole or as blocks of lines. */
#ifndef RSBG_IO_SOURCE_H
#define RSBG_IO_SOURCE_H

#include "io/text.h"

#include <rsb-gpu.h>

enum { LONGEST_DATA_LINE = 1 << 20 };

struct source {
    struct gzFile_s *file;
    char *buffer;
    int64_t capacity, filled;
    struct text block; /* what is left of the current block; the caller advances its beginning */
    int64_t line;      /* the number of the line at block.begin, which the caller keeps too */
    bool exhausted;
};

/* The block is then the file's start, wherever that ends, with a line end after it. The source must
 * be closed after a failure too. */
rsbg_status source_open(struct source *source, const char *path, int64_t block_size,
                        rsbg_error *error);

/* One of these comes next. After the second, the block is the whole file. */
rsbg_status source_begin_lines(struct source *source, rsbg_error *error);
rsbg_status source_read_whole(struct source *source, rsbg_error *error);

bool source_is_compressed(const struct source *source);

/* Moves to the next block, which is empty at the end of the file. A comment that does not fit in
 * one comes out shortened. */
rsbg_status source_advance(struct source *source, rsbg_error *error);

void source_close(struct source *source);

#endif
