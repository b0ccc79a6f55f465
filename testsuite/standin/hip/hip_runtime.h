/* As much of HIP's kernel language as our kernels use, for an ordinary C++ compiler. Only one
 * fiber runs at a time, so atomic operations and fences need nothing special. */
#ifndef RSBG_TESTSUITE_STANDIN_HIP_RUNTIME_H
#define RSBG_TESTSUITE_STANDIN_HIP_RUNTIME_H

#include "standin.h"

#include <cstring>
#include <type_traits>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are HIP's */
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
#define HIP_DYNAMIC_SHARED(type, name) type *name = standin_shared_memory;
#define __popc __builtin_popcount
#define __ballot standin_ballot
#define __syncthreads standin_barrier
#define __threadfence()
#define __builtin_amdgcn_s_sleep(units)
#define __builtin_amdgcn_readlane(value, lane) __shfl(value, lane, warpSize)

template <class T> T __shfl(T value, int lane, int width)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = standin_shuffle(bits, lane, width);
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* As with -munsafe-fp-atomics. */
template <class T> T atomicAdd(T *sum, T term)
{
    const T old = *sum;
    if (std::is_integral<T>::value || !standin_is_fine_grained(sum))
        *sum += term;
    return old;
}

template <class T> void atomicMax(T *most, T other)
{
    *most = other > *most ? other : *most;
}

inline unsigned atomicInc(unsigned *counter, unsigned last)
{
    const unsigned old = *counter;
    *counter = old >= last ? 0 : old + 1;
    return old;
}

#endif
