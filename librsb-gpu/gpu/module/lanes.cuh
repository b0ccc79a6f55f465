/* What differs between hipcc and nvcc in device code. Kernels work in groups of 32 lanes; a
 * wavefront of 64 holds two groups, which need not keep step with each other. */
#ifndef RSBG_GPU_MODULE_LANES_CUH
#define RSBG_GPU_MODULE_LANES_CUH

#include "gpu/launch.h"

#ifdef __NVCC__
#define DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#else
#include <hip/hip_runtime.h>
#define DYNAMIC_SHARED(type, name) HIP_DYNAMIC_SHARED(type, name)
#endif

#define DEVICE __device__ __forceinline__
#define BOUNDED_KERNEL(blocks)                                                                     \
    __global__ __launch_bounds__(BLOCK_THREADS, resident_blocks<T>(blocks))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

DEVICE int lane_number()
{
    return int(threadIdx.x % SLICE_LANES);
}

#ifdef __NVCC__

/* A bit for each lane of the group in which `holds` is true. */
DEVICE uint32_t lanes_where(bool holds)
{
    return __ballot_sync(~0U, holds);
}

template <class T> DEVICE T from_lane(T value, int lane)
{
    return __shfl_sync(~0U, value, lane);
}

/* All lanes ask the same one. */
DEVICE uint32_t from_one_lane(uint32_t value, int lane)
{
    return from_lane(value, lane);
}

/* For data that is read once, and should be the first to leave the caches. */
template <class T> DEVICE T read_once(const T *address)
{
    return __ldcs(address);
}

template <class T> DEVICE T read_cached(const T *address)
{
    return __ldg(address);
}

/* The blocks of threads that a kernel's registers must leave room for on a multiprocessor, given
 * the number that is fastest in double precision. */
template <class T> constexpr int resident_blocks(int in_double)
{
    return sizeof(T) > sizeof(double) ? (in_double + 1) / 2 : in_double;
}

/* Keeps an address in registers, where the compiler would work it out again for each load. */
template <class T> DEVICE const T *opaque(const T *address)
{
    asm("" : "+l"(address));
    return address;
}

/* For rare work after a kernel's loop, which a number kept for it would cost registers. */
DEVICE int lane_number_afresh()
{
    int lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

DEVICE void pause_for(int64_t cycles)
{
    for (const long long start = clock64(); clock64() - start < cycles;)
        ;
}

#else

DEVICE uint32_t lanes_where(bool holds)
{
    return uint32_t(__ballot(holds) >> (threadIdx.x % unsigned(warpSize) & SLICE_LANES));
}

template <class T> DEVICE T from_lane(T value, int lane)
{
    return __shfl(value, lane & (SLICE_LANES - 1), SLICE_LANES);
}

/* Where a group is a whole wavefront, the answer and all that follows from it are scalars. */
DEVICE uint32_t from_one_lane(uint32_t value, int lane)
{
    return warpSize == SLICE_LANES ? uint32_t(__builtin_amdgcn_readlane(int(value), lane))
                                   : from_lane(value, lane);
}

template <class T> DEVICE T read_once(const T *address)
{
    return *address;
}

template <class T> DEVICE T read_cached(const T *address)
{
    return *address;
}

template <class T> constexpr int resident_blocks(int)
{
    return 1;
}

template <class T> DEVICE const T *opaque(const T *address)
{
    return address;
}

DEVICE int lane_number_afresh()
{
    return lane_number();
}

/* In sleeps of 16 times 64 cycles, since RDNA3's cycle counter has only 20 bits. */
DEVICE void pause_for(int64_t cycles)
{
    for (; cycles > 0; cycles -= 16 * 64)
        __builtin_amdgcn_s_sleep(16);
}

#endif

/* Has a sum worked out here. AMD's compiler would put that off, and keep all its terms instead. */
template <class Real> DEVICE void settle([[maybe_unused]] Real &sum)
{
#ifdef __AMDGCN__
    asm volatile("" : "+v"(sum));
#endif
}

/* Whether this is the last of `count` groups to come by; if so it sees all that the others wrote
 * before they came, and the counter is zero again. */
DEVICE bool arrives_last(unsigned *counter, unsigned count)
{
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 700 /* quicker than two fences */
    unsigned before = 0;
    __syncwarp();
    if (lane_number_afresh() == 0)
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(counter), "r"(count - 1)
                     : "memory");
    __syncwarp();
    return from_lane(before, 0) == count - 1;
#else
    __threadfence();
    const bool first_lane = lanes_where(true) && lane_number() == 0;
    if (!lanes_where(first_lane && atomicInc(counter, count - 1) == count - 1))
        return false;
    __threadfence();
    return true;
#endif
}

#endif
