/* For small functions that the host and a GPU's kernels share. Their headers are C and C++. */
#ifndef RSBG_BASE_ANYWHERE_H
#define RSBG_BASE_ANYWHERE_H

#if defined __NVCC__
#define ANYWHERE static inline __host__ __device__
#elif defined __HIP__
#define ANYWHERE static inline __attribute__((host, device))
#else
#define ANYWHERE static inline
#endif

#endif
