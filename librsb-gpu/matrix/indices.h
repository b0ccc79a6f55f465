/* An array of positions, 32 bits wide where that is enough. Without an array it is the identity. */
#ifndef RSBG_MATRIX_INDICES_H
#define RSBG_MATRIX_INDICES_H

#include "base/memory.h"

struct indices {
    void *array;
    bool wide;
};

/* Room for `count` positions of magnitude up to `largest`. */
static inline bool indices_allocate(struct indices *indices, int64_t count, int64_t largest)
{
    indices->wide = indices->wide || largest > INT32_MAX;
    indices->array = allocate_to_fill(count, indices->wide ? sizeof(int64_t) : sizeof(int32_t));
    return indices->array;
}

static inline int64_t index_get(struct indices indices, int64_t k)
{
    if (!indices.array)
        return k;
    return indices.wide ? ((const int64_t *)indices.array)[k] : ((const int32_t *)indices.array)[k];
}

/* Does nothing without an array. */
static inline void index_set(struct indices indices, int64_t k, int64_t value)
{
    if (!indices.array)
        return;
    if (indices.wide)
        ((int64_t *)indices.array)[k] = value;
    else
        ((int32_t *)indices.array)[k] = (int32_t)value;
}

#endif
