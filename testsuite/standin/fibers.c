/* Kernel launches. Each GPU thread is a fiber that yields at barriers, ballots and shuffles; a
 * wavefront's fibers take turns, so that all have offered a value before the first reads one. */
#include "gpu/setup.h"
#include "standin.h"

#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, STACK_BYTES = 64 << 10, MOST_SHARED_BYTES = 64 << 10 };

enum state { UNBORN, READY, AT_BARRIER, DONE };

struct offer {
    uint64_t value;
    int64_t turn;
    bool is_vote;
};

struct fiber {
    void *place[5]; /* where it goes on, for __builtin_longjmp */
    enum state state;
    struct offer offers[2]; /* of the last two turns */
};

struct coordinate threadIdx, blockIdx, blockDim, gridDim;
int warpSize;
double *standin_shared_memory;

static pthread_mutex_t one_launch = PTHREAD_MUTEX_INITIALIZER;
static struct fiber fibers[MOST_THREADS];
static void *scheduler[5];
static int64_t turn;
static union {
    const void *address;
    void (*of_product)(struct launch);
    void (*of_setup)(struct setup);
} kernel;
static bool sets_up;
static const void *argument;

/* swapcontext would ask the kernel for the signal mask, at a hundred times the cost. These are weak
 * so that their callers assume nothing about the registers that they leave alone. */
#define SWITCHING __attribute__((weak, no_sanitize("address")))
SWITCHING void resume(void **place);
SWITCHING void switch_fibers(void **from, void **to);
SWITCHING void create_fiber(void);

void resume(void **place)
{
    __builtin_longjmp(place, 1);
}

void switch_fibers(void **from, void **to)
{
    if (!__builtin_setjmp(from))
        resume(to);
}

static void yield(enum state state)
{
    fibers[threadIdx.x].state = state;
    switch_fibers(fibers[threadIdx.x].place, scheduler);
}

static void run_kernels(void)
{
    for (;;) {
        yield(DONE);
        if (sets_up)
            kernel.of_setup(*(const struct setup *)argument);
        else
            kernel.of_product(*(const struct launch *)argument);
    }
}

/* Returns the turn in which the offer was made. */
static int64_t offer(uint64_t value, bool is_vote)
{
    const int64_t now = turn;
    fibers[threadIdx.x].offers[now % 2] = (struct offer){value, now, is_vote};
    yield(READY);
    return now;
}

/* A lane that does not take part gives all ones, which are NaN. */
uint64_t standin_shuffle(uint64_t value, int lane, int width)
{
    const int64_t then = offer(value, false);
    const int source = (int)threadIdx.x / width * width + (lane & (width - 1));
    const struct offer *offered = &fibers[source].offers[then % 2];
    return offered->turn == then && !offered->is_vote ? offered->value : UINT64_MAX;
}

uint64_t standin_ballot(bool holds)
{
    const int64_t then = offer(holds, true);
    const struct fiber *wavefront = &fibers[threadIdx.x - threadIdx.x % (unsigned)warpSize];
    uint64_t votes = 0;
    for (int lane = 0; lane < warpSize; lane++) {
        const struct offer *offered = &wavefront[lane].offers[then % 2];
        if (offered->turn == then && offered->is_vote)
            votes |= offered->value << lane;
    }
    return votes;
}

void standin_barrier(void)
{
    yield(AT_BARRIER);
}

static void run_wavefront(unsigned first)
{
    for (bool busy = true; busy; turn++) {
        busy = false;
        for (threadIdx.x = first; threadIdx.x < first + (unsigned)warpSize; threadIdx.x++)
            if (fibers[threadIdx.x].state == READY) {
                switch_fibers(scheduler, fibers[threadIdx.x].place);
                busy = true;
            }
    }
}

static bool wake(enum state state)
{
    bool any = false;
    for (unsigned thread = 0; thread < blockDim.x; thread++)
        if (fibers[thread].state == state) {
            fibers[thread].state = READY;
            any = true;
        }
    return any;
}

static void run_block(size_t shared_bytes)
{
    memset(standin_shared_memory, 0xff, shared_bytes);
    wake(DONE);
    do
        for (unsigned first = 0; first < blockDim.x; first += (unsigned)warpSize)
            run_wavefront(first);
    while (wake(AT_BARRIER));
}

/* Runs the fiber of threadIdx.x, on a stack of its own, up to its first yield. */
void create_fiber(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_size = STACK_BYTES;
    context.uc_stack.ss_sp =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    makecontext(&context, run_kernels, 0);
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}

static bool is_stage(const void *address)
{
    for (enum setup_stage stage = 0; stage < SETUP_STAGE_COUNT; stage++)
        if (stage_address(stage) == address)
            return true;
    return false;
}

/* Every other launch runs its blocks backwards: no result may depend on their order. */
hipError_t hipLaunchKernel(const void *function_address, dim3 numBlocks, dim3 dimBlocks,
                           void **args, size_t sharedMemBytes, hipStream_t stream)
{
    static bool backwards;
    if (!function_address || !numBlocks.x || dimBlocks.x > MOST_THREADS ||
        sharedMemBytes > MOST_SHARED_BYTES)
        return hipErrorInvalidConfiguration;
    if (getenv("STANDIN_ARCHITECTURE"))
        return hipErrorNoBinaryForGpu;
    pthread_mutex_lock(&one_launch);
    standin_queue(stream);
    kernel.address = function_address;
    sets_up = is_stage(function_address);
    argument = args[0];
    gridDim.x = numBlocks.x;
    blockDim.x = dimBlocks.x;
    warpSize = (int)standin_setting("STANDIN_WAVEFRONT", 64);
    standin_shared_memory = malloc(sharedMemBytes + 1);
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
        if (fibers[threadIdx.x].state == UNBORN)
            create_fiber();
    backwards = !backwards;
    for (unsigned block = 0; block < gridDim.x; block++) {
        blockIdx.x = backwards ? gridDim.x - 1 - block : block;
        run_block(sharedMemBytes);
    }
    free(standin_shared_memory);
    pthread_mutex_unlock(&one_launch);
    return hipSuccess;
}
