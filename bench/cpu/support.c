#include "support.h"

#include <err.h>
#include <malloc.h>
#include <math.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *new_array(int64_t count, size_t size)
{
    size_t bytes = (size_t)count * size;
    char *array;
    if (posix_memalign((void **)&array, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes) != 0)
        errx(EXIT_FAILURE, "out of memory");
    madvise(array, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
#pragma omp parallel for schedule(static) /* a page lies near the thread that touches it first */
    for (size_t at = 0; at < bytes; at += HUGE_PAGE)
        memset(array + at, 0, bytes - at < HUGE_PAGE ? bytes - at : HUGE_PAGE);
    return array;
}

void *new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        errx(EXIT_FAILURE, "out of memory");
    return object;
}

static double status_bytes(const char *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return NAN;
    double bytes = NAN;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            bytes = 1024 * strtod(line + strlen(key), NULL);
    fclose(status);
    return bytes;
}

double memory_mark(void)
{
    malloc_trim(0);
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (!control)
        return NAN;
    fputs("5", control); /* resets the peak of the resident set */
    return fclose(control) == 0 ? status_bytes("RssAnon:") : NAN;
}

double memory_peak(void)
{
    return status_bytes("VmHWM:") - status_bytes("RssFile:");
}
