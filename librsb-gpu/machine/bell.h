/* Sleeping and waking, for threads that lose nothing but time if they miss a ring. That spares the
 * ringer a fence, and a system call unless someone sleeps. */
#ifndef RSBG_MACHINE_BELL_H
#define RSBG_MACHINE_BELL_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct bell {
    atomic_uint rings;
    atomic_bool awaited;
};

/* Call this, look once more for what you await, and then sleep with the result. */
static inline unsigned bell_listen(struct bell *bell)
{
    unsigned rings = bell->rings;
    bell->awaited = true;
    return rings;
}

/* A NULL limit is none. It may return early. */
static inline void bell_sleep(struct bell *bell, unsigned rings, const struct timespec *limit)
{
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, rings, limit, NULL, 0);
}

/* Nobody who has begun to listen misses this one. */
static inline void bell_ring_surely(struct bell *bell)
{
    bell->awaited = false;
    bell->rings++;
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static inline void bell_ring(struct bell *bell)
{
    if (atomic_load_explicit(&bell->awaited, memory_order_relaxed))
        bell_ring_surely(bell);
}

/* One turn of a busy wait. */
static inline void spin(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
}

#endif
