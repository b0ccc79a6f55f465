/* Which GPUs get a context from the CUDA module. The runtime and the driver are modelled here after
 * NVIDIA's documentation, so this is no evidence of hardware. */
#include "unit.h"

#include "base/error.h"
#include "gpu/module/vendor.h"

#include <cuda.h>

enum { GPUS = 3, DEEPEST = 4 };

static int holds[GPUS];        /* on each GPU's context, which is open while there are any */
static bool runtime_has[GPUS]; /* one of them */
static int stack[DEEPEST], depth;
static char memory[GPUS]; /* a byte on each */

static int current(void)
{
    return depth ? stack[depth - 1] : 0;
}

rsbg_status runtime_check(cudaError_t code, const char *doing, rsbg_error *error)
{
    return code == cudaSuccess ? RSBG_OK : FAIL(error, RSBG_ERROR_DEVICE, "%s", doing);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current();
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    if (device >= GPUS || deviceFlags || flags)
        return cudaErrorInvalidValue;
    holds[device] += !runtime_has[device];
    runtime_has[device] = true;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    depth += !depth;
    stack[depth - 1] = device;
    return cudaInitDevice(device, 0, 0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    holds[dev]++;
    *pctx = (CUcontext)&holds[dev];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    holds[dev]--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    assert_true(depth < DEEPEST);
    stack[depth++] = (int)((int *)ctx - holds);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    assert_true(depth > 0);
    *pctx = (CUcontext)&holds[stack[--depth]];
    return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as cuda.h has it */
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    const CUdeviceptr owner = ptr - (uintptr_t)memory;
    for (unsigned n = 0; n < numAttributes; n++)
        if (attributes[n] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[n] = owner < GPUS ? CU_MEMORYTYPE_DEVICE : 0;
        else if (attributes[n] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)data[n] = owner < GPUS ? (int)owner : -2;
    return CUDA_SUCCESS;
}

static void visit(int device)
{
    int previous, inner;
    assert_ok(enter_device(device, &previous, NULL));
    assert_int_equal(current(), device);
    assert_int_equal(holds[device], 1);
    assert_ok(enter_device(device, &inner, NULL));
    assert_int_equal(inner, device);
    leave_device(previous);
}

TEST(only_the_gpu_that_is_named_is_opened_and_the_callers_stays_current)
{
    int owner;
    assert_true(locate(&memory[2], &owner));
    assert_int_equal(owner, 2);
    assert_false(locate(&owner, &owner));
    visit(2);
    visit(2);
    assert_int_equal(depth, 0);
    assert_int_equal(holds[0] + holds[1], 0);

    assert_int_equal(cudaSetDevice(1), cudaSuccess);
    visit(2);
    assert_int_equal(current(), 1);
    assert_int_equal(enter_device(GPUS, &owner, NULL), RSBG_ERROR_DEVICE);
    assert_int_equal(current(), 1);
    assert_int_equal(holds[0], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_gpu_that_is_named_is_opened_and_the_callers_stays_current)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
