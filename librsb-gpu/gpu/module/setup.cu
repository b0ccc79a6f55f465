/* The kernels that set a plan up: one for each stage. */
#include "gpu/module/inspect.cuh"
#include "gpu/module/recode.cuh"
#include "gpu/module/write.cuh"

namespace
{

template <void (*STAGE)(const setup &, int64_t), manner MANNER>
__global__ __launch_bounds__(BLOCK_THREADS) void run_stage(const setup s)
{
    const int64_t thread = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const int64_t item = MANNER == BY_GROUP || MANNER == BY_ENTRIES ? thread / SLICE_LANES : thread;
    if (MANNER == BY_FEW_BLOCKS || item * (MANNER == BY_ENTRIES ? GROUP_ENTRIES : 1) < s.count)
        STAGE(s, item);
}

} // namespace

const void *stage_address(setup_stage stage)
{
#define STAGE_KERNEL(name, manner) run_stage<name, manner>,
    void (*const kernels[])(setup) = {STAGES(STAGE_KERNEL)};
    return reinterpret_cast<const void *>(kernels[stage]);
}
