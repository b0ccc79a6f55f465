#include "base/memory.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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
