/* Files that are replaced whole or not at all, whatever happens to the process or the disk. */
#ifndef RSBG_BASE_FILE_H
#define RSBG_BASE_FILE_H

#include <rsb-gpu.h>

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* The right to replace a file, which one process or thread has at a time. */
struct replacement {
    char path[PATH_MAX];      /* with symbolic links followed */
    char temporary[PATH_MAX]; /* beside it; empty once it has been renamed */
    int descriptor;           /* of the temporary file, which is also the lock */
};

/* Waits for other writers. Until replacement_end, the file can be read and will not change. */
rsbg_status replacement_begin(struct replacement *replacement, const char *path, rsbg_error *error);
/* The new content is whatever the caller has written to `descriptor`, and then `bytes`. */
rsbg_status replacement_commit(struct replacement *replacement, const void *bytes, size_t size,
                               rsbg_error *error);
/* After a begin that succeeded, with or without a commit. */
void replacement_end(struct replacement *replacement);

/* Creates the folders that lead to `path`. */
rsbg_status file_create_folders(const char *path, rsbg_error *error);

/* Also for the superuser, if nobody has been given the right to write. */
bool file_is_read_only(const char *path);

#endif
