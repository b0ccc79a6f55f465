#include "base/memory.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORTH_A_HUGE_PAGE = 256 << 10 };

/* Zero when the product does not fit. */
static size_t array_bytes(int64_t count, size_t size)
{
    ptrdiff_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes))
        return 0;
    return bytes ? (size_t)bytes : 1;
}

void *allocate(int64_t count, size_t size)
{
    size_t bytes = array_bytes(count, size);
    size_t huge_bytes = bytes - bytes % HUGE_PAGE;
    void *array;
    if (!bytes || posix_memalign(&array, huge_bytes ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    if (huge_bytes)
        madvise(array, huge_bytes, MADV_HUGEPAGE);
    return array;
}

void *allocate_zeroed(int64_t count, size_t size)
{
    size_t bytes = array_bytes(count, size);
    return bytes ? calloc(1, bytes) : NULL;
}

static int64_t generous_bytes(int64_t bytes)
{
    return bytes % HUGE_PAGE < WORTH_A_HUGE_PAGE ? bytes : round_up(bytes, HUGE_PAGE);
}

void *allocate_generously(int64_t bytes)
{
    return bytes < INT64_MAX - HUGE_PAGE ? allocate(generous_bytes(bytes), 1) : NULL;
}

/* That splits the page, which a small rest is not worth. */
void give_back_rest(void *array, int64_t bytes, int64_t used)
{
    const int64_t begin = round_up(used, sysconf(_SC_PAGESIZE)), end = round_up(used, HUGE_PAGE);
    if (end > generous_bytes(bytes) || end - begin <= used / 8)
        return;
    madvise((char *)array + end - HUGE_PAGE, HUGE_PAGE, MADV_NOHUGEPAGE);
    madvise((char *)array + begin, (size_t)(end - begin), MADV_DONTNEED);
}

void *allocate_to_fill(int64_t count, size_t size)
{
    const int64_t bytes = (int64_t)array_bytes(count, size);
    char *array = bytes ? allocate_generously(bytes) : NULL;
    if (array && generous_bytes(bytes) > bytes) {
        array[bytes - 1] = 0;
        give_back_rest(array, bytes, bytes);
    }
    return array;
}

bool reserve(void *address, int64_t *capacity, int64_t count, size_t size)
{
    void *array;
    memcpy(&array, address, sizeof array);
    if (array && count <= *capacity)
        return true;
    int64_t grown = max64(count, *capacity + *capacity / 2 + 4);
    size_t bytes = array_bytes(grown, size);
    array = bytes ? realloc(array, bytes) : NULL;
    if (!array)
        return false;
    memcpy(address, &array, sizeof array);
    *capacity = grown;
    return true;
}
