#ifndef RSBG_BASE_HASH_H
#define RSBG_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

/* Profiles and caches store these, so the function can never change. */
static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

#endif
