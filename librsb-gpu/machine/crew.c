#include "machine/crew.h"

#include "base/clock.h"
#include "machine/openmp.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

/* Between jobs a worker polls for a few microseconds, then offers its core between polls for as
 * long as a solver's vector operations may take, and then sleeps. */
enum { POLLS_BEFORE_YIELDING = 128 };
static double seconds_before_sleep = 1e-3;

static void announce(struct crew *crew, struct tickets tickets)
{
    atomic_store_explicit(&crew->first, 0, memory_order_relaxed);
    atomic_store_explicit(&crew->steps, tickets.steps, memory_order_release);
    atomic_store_explicit(&crew->shares, tickets.shares, memory_order_release);
    atomic_store_explicit(&crew->first, tickets.first, memory_order_release);
}

/* Replaces `tickets` if a later job has a share for this worker. */
static bool find_job(struct crew *crew, struct tickets *tickets, int number)
{
    struct tickets latest = {.first = crew->first};
    if (latest.first <= tickets->first)
        return false;
    latest.steps = crew->steps;
    latest.shares = crew->shares;
    if (crew->first != latest.first || number >= latest.shares)
        return false;
    *tickets = latest;
    return true;
}

/* False once the crew is dismissed. */
static bool await_job(struct crew *crew, struct tickets *tickets, int number)
{
    for (int polls = 0; polls < POLLS_BEFORE_YIELDING; polls++, spin())
        if (find_job(crew, tickets, number))
            return true;
    for (struct bell *bell = &crew->workers[number].bell;;) {
        for (double drowsy = clock_seconds() + seconds_before_sleep;
             !crew->dismissed && clock_seconds() < drowsy; sched_yield())
            if (find_job(crew, tickets, number))
                return true;
        unsigned rings = bell_listen(bell);
        if (crew->dismissed)
            return false;
        bell_sleep(bell, rings, NULL);
    }
}

/* Each thread wakes two more, so that the caller's share is not held up by many system calls. */
static void wake_others(struct crew *crew, int number, int shares)
{
    for (int other = 2 * number + 1; other <= 2 * number + 2 && other < shares; other++)
        bell_ring(&crew->workers[other].bell);
}

/* With no core idle, as when BLAS's threads poll between their jobs, the scheduler wakes a worker
 * on its caller's. There it adds nothing, while those threads would yield theirs. */
static void step_aside(const struct crew *crew, int shares)
{
    const int cpu = sched_getcpu();
    cpu_set_t allowed, others;
    if (cpu != atomic_load_explicit(&crew->callers_cpu, memory_order_relaxed) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < shares)
        return;
    others = allowed;
    CPU_CLR((size_t)cpu, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct crew *crew = worker->crew;
    const int number = (int)(worker - crew->workers);
    openmp_unbind();
    for (struct tickets tickets = {0}; await_job(crew, &tickets, number);) {
        wake_others(crew, number, tickets.shares);
        step_aside(crew, tickets.shares);
        board_take_part(crew->board, tickets, number);
    }
    return NULL;
}

/* Signals are the host's business, but for those that a thread brings on itself. */
static void hire(struct crew *crew, int workers)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    sigdelset(&blocked, SIGPROF);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    for (; crew->hired < workers; crew->hired++) {
        struct worker *worker = &crew->workers[crew->hired + 1];
        worker->crew = crew;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0)
            break;
        pthread_setname_np(worker->thread, "rsbg");
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void crew_run(struct crew *crew, struct board *board, struct tickets tickets)
{
    if (!crew->hired)
        crew->board = board;
    atomic_store_explicit(&crew->callers_cpu, sched_getcpu(), memory_order_relaxed);
    announce(crew, tickets);
    if (crew->hired < tickets.shares - 1)
        hire(crew, tickets.shares - 1);
    wake_others(crew, 0, tickets.shares);
    board_take_part(board, tickets, 0);
}

void crew_dismiss(struct crew *crew)
{
    crew->dismissed = true;
    for (int number = 1; number <= crew->hired; number++)
        bell_ring_surely(&crew->workers[number].bell);
    for (int number = 1; number <= crew->hired; number++)
        pthread_join(crew->workers[number].thread, NULL);
}

void crew_forget(struct crew *crew)
{
    crew->hired = 0;
}
