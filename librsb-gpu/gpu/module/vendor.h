/* HIP and CUDA under one spelling, for host code: GPU(Malloc) is hipMalloc or cudaMalloc. */
#ifndef RSBG_GPU_MODULE_VENDOR_H
#define RSBG_GPU_MODULE_VENDOR_H

#include "gpu/module.h"

#ifdef RSBG_CUDA
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define VENDOR_RUNTIME "CUDA"
#define VENDOR_LIBRARY "cuSPARSE"
#define allocate_pinned cudaMallocHost
#define free_pinned cudaFreeHost
#define TAKES_ATOMICS NULL
typedef struct cudaDeviceProp device_properties;
#else
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define VENDOR_RUNTIME "HIP"
#define VENDOR_LIBRARY "rocSPARSE"
#define allocate_pinned(out, bytes) hipHostMalloc(out, bytes, hipHostMallocDefault)
#define free_pinned hipHostFree
#define TAKES_ATOMICS takes_atomics
typedef hipDeviceProp_t device_properties;
bool takes_atomics(const void *address);
#endif

/* Calls the one of four functions that belongs to `type`. */
#define BY_TYPE(type, s, d, c, z, ...)                                                             \
    ((type) == RSBG_FLOAT           ? s(__VA_ARGS__)                                               \
     : (type) == RSBG_DOUBLE        ? d(__VA_ARGS__)                                               \
     : (type) == RSBG_FLOAT_COMPLEX ? c(__VA_ARGS__)                                               \
                                    : z(__VA_ARGS__))

/* Turns the runtime's answer into ours; `doing` completes "failed while ...". */
rsbg_status runtime_check(GPU(Error_t) code, const char *doing, rsbg_error *error);

/* Of the module's methods, those that hip.c and cuda.c each have their own way for. */
rsbg_status enter_device(int device, int *previous, rsbg_error *error);
void leave_device(int previous);
bool locate(const void *address, int *device);
void describe_architecture(struct gpu_properties *out, const device_properties *device);

/* For conversions. The first allocates an array, unless it is there. The second does so for the
 * columns and the values of so many blocks, and clears the values. */
rsbg_status provide_array(void **array, int64_t count, size_t size, rsbg_error *error);
rsbg_status provide_values(struct library_matrix *a, int64_t blocks, void *stream,
                           rsbg_error *error);

extern const struct gpu_library vendor_library;

#endif
