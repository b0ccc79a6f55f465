/* A stand-in for an AMD GPU, on the CPU: the HIP module and our kernels link with it unchanged. It
 * tests their logic, and is no evidence of speed or of real hardware. Its settings are read from
 * the environment on every use:
 *
 *   STANDIN_WAVEFRONT     32 or 64 (default)
 *   STANDIN_DEVICES       how many there are (2)
 *   STANDIN_ARCHITECTURE  its name ("standin:xnack-"); with any other, no kernel loads
 *   STANDIN_FAIL_AT       the allocation with this number fails (none)
 *   STANDIN_CLOCK         1 lets events tell the time, which they otherwise refuse */
#ifndef RSBG_TESTSUITE_STANDIN_H
#define RSBG_TESTSUITE_STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What tests look up in the module, as `standin_ledger`. */
struct ledger {
    int64_t allocations; /* of memory, streams, events and handles, ever */
    int64_t alive;
    int64_t waits, launches;
    int64_t stream_changes; /* from one piece of queued work to the next */
    void *last_stream;
    int last_device;          /* on which work was queued */
    const char *fine_grained; /* a test sets these: there, atomic additions are lost */
    size_t fine_grained_bytes;
};

long standin_setting(const char *name, long otherwise);

/* A tracked allocation on the current device, full of NaN; NULL if it is the one to fail. */
void *standin_allocate(size_t bytes, bool on_device);
void standin_free(void *memory);
bool standin_on_device(const void *memory, size_t bytes);
bool standin_is_fine_grained(const void *address);
void standin_queue(void *stream);

/* For kernels */
struct coordinate {
    unsigned x;
};

extern struct coordinate threadIdx, blockIdx, blockDim, gridDim;
extern int warpSize;
extern double *standin_shared_memory;

uint64_t standin_shuffle(uint64_t value, int lane, int width);
uint64_t standin_ballot(bool holds);
void standin_barrier(void);

#ifdef __cplusplus
}
#endif

#endif
