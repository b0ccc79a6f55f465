/* Counter-based random numbers: the n-th number of a seed is the same on any thread. */
#ifndef RSBG_BASE_RANDOM_H
#define RSBG_BASE_RANDOM_H

#include "base/anywhere.h"

#include <stdint.h>

/* Steele, Lea and Flood's SplitMix64. */
ANYWHERE uint64_t random_bits(uint64_t seed, uint64_t n)
{
    uint64_t z = seed + (n + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* In [0, 1). */
ANYWHERE double random_unit(uint64_t seed, uint64_t n)
{
    return (double)(random_bits(seed, n) >> 11) * 0x1p-53;
}

/* In [0, bound). */
ANYWHERE int64_t random_below(uint64_t seed, uint64_t n, int64_t bound)
{
    return (int64_t)(random_unit(seed, n) * (double)bound);
}

#endif
