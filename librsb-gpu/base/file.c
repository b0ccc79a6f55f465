#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static rsbg_status cannot_write(const char *path, int cause, rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_IO, "cannot write %s: %s", path, strerror(cause));
}

rsbg_status file_create_folders(const char *path, rsbg_error *error)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= PATH_MAX)
        return cannot_write(path, ENAMETOOLONG, error);
    for (char *slash = folder + strspn(folder, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return FAIL(error, RSBG_ERROR_IO, "cannot create the folder %s: %s", folder,
                        strerror(errno));
    }
    return RSBG_OK;
}

bool file_is_read_only(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 &&
           (!(file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0);
}

static bool still_has_name(int descriptor, const char *name)
{
    struct stat held, named;
    return fstat(descriptor, &held) == 0 && stat(name, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* The temporary file has a fixed name, so that a killed writer's is used again and not left to
 * pile up. A writer that held its lock before us has renamed or removed it, unless it was killed.
 */
static rsbg_status lock_temporary(struct replacement *replacement, rsbg_error *error)
{
    for (;;) {
        int descriptor =
            open(replacement->temporary, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return cannot_write(replacement->path, errno, error);
        int cause = TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) == 0 ? 0 : errno;
        if (!cause && still_has_name(descriptor, replacement->temporary)) {
            replacement->descriptor = descriptor;
            return RSBG_OK;
        }
        close(descriptor);
        if (cause)
            return FAIL(error, RSBG_ERROR_IO, "cannot lock %s: %s", replacement->temporary,
                        strerror(cause));
    }
}

rsbg_status replacement_begin(struct replacement *replacement, const char *path, rsbg_error *error)
{
    struct stat old;
    if (stat(path, &old) == 0) {
        if (!S_ISREG(old.st_mode))
            return FAIL(error, RSBG_ERROR_IO, "cannot write %s: it is not a regular file", path);
        if (file_is_read_only(path))
            return FAIL(error, RSBG_ERROR_IO, "cannot write %s: it is read-only", path);
    }
    if (!realpath(path, replacement->path))
        snprintf(replacement->path, PATH_MAX, "%s", path);
    if (snprintf(replacement->temporary, PATH_MAX, "%s.saving", replacement->path) >= PATH_MAX)
        return cannot_write(path, ENAMETOOLONG, error);
    TRY(lock_temporary(replacement, error));
    if (ftruncate(replacement->descriptor, 0) == 0)
        return RSBG_OK;
    int cause = errno;
    replacement_end(replacement);
    return cannot_write(path, cause, error);
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes, size));
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

/* Makes a rename outlast a power cut. If this fails, the folder holds the old file or the new. */
static void sync_folder_of(char *path)
{
    int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

rsbg_status replacement_commit(struct replacement *replacement, const void *bytes, size_t size,
                               rsbg_error *error)
{
    int descriptor = replacement->descriptor;
    struct stat old;
    if (stat(replacement->path, &old) == 0)
        fchmod(descriptor, old.st_mode & 0777);
    if (!write_all(descriptor, bytes, size) || fsync(descriptor) != 0 ||
        rename(replacement->temporary, replacement->path) != 0)
        return cannot_write(replacement->path, errno, error);
    sync_folder_of(replacement->temporary);
    replacement->temporary[0] = '\0';
    return RSBG_OK;
}

void replacement_end(struct replacement *replacement)
{
    if (replacement->temporary[0])
        unlink(replacement->temporary);
    close(replacement->descriptor);
}
