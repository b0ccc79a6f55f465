#include "machine/openmp.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "machine/host.h"

#include <fenv.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* Waking a thread takes less than `stall`; waiting for a core takes a scheduler's tick or more.
 * Stalls may take a share of the time, and a few in a row, before the threads are barred. A bar
 * doubles if they relapse, so that trying them again costs little. In seconds, but for the share.
 */
static const double stall = 500e-6, forgiven_share = 0.05, most_delay = 25e-3;
static const double shortest_bar = 1, longest_bar = 64;

static pthread_once_t inquiry = PTHREAD_ONCE_INIT;
static bool host_has_threads, forked;

/* To bind threads to places is to ask for OpenMP's. */
static void inquire(void)
{
    host_has_threads =
        (omp_get_proc_bind() != omp_proc_bind_false || host_uses_openmp()) && !host_was_forked();
}

void openmp_forget(void)
{
    forked = true;
}

bool openmp_forbids_threads(void)
{
    return omp_in_parallel() && omp_get_active_level() >= omp_get_max_active_levels();
}

bool openmp_serves(const struct conduct *conduct)
{
    if (forked)
        return false;
    pthread_once(&inquiry, inquire);
    return host_has_threads && clock_seconds() >= conduct->barred_until;
}

/* A bar clears the record: the first region after it always waits for threads that have slept. */
void conduct_note(struct conduct *conduct, double delay, double now)
{
    double forgiven = forgiven_share * (now - conduct->updated);
    conduct->delay = fmax(0, conduct->delay - forgiven) + fmin(delay, most_delay / 2);
    conduct->updated = now;
    if (conduct->delay <= most_delay)
        return;
    bool relapse = now < conduct->barred_until + conduct->barred_for;
    conduct->barred_for = relapse ? fmin(2 * conduct->barred_for, longest_bar) : shortest_bar;
    conduct->barred_until = now + conduct->barred_for;
    conduct->delay = 0;
}

/* These two return the seconds that the region has waited for threads without a core. */
static double run_in_place(const struct job *shared)
{
    const struct job job = *shared;
    femode_t arithmetic;
    fegetmode(&arithmetic);
    const double start = clock_seconds();
    _Atomic double late = 0, done = 0; /* written only by threads that take long */
#pragma omp parallel num_threads(job.team) firstprivate(job, arithmetic, start)
    {
        const double begun = clock_seconds() - start;
        if (begun >= stall)
            late = begun;
        femode_t own;
        fegetmode(&own);
        fesetmode(&arithmetic);
        for (int share = omp_get_thread_num(); share < job.shares; share += omp_get_num_threads())
            job.work(job.context, 0, share);
        fesetmode(&own);
        const double ended = clock_seconds() - start;
        if (ended >= stall)
            done = ended;
    }
    return late + (clock_seconds() - start - done);
}

static double run_from_board(struct board *board, const struct job *job)
{
    const struct tickets tickets = board_post(board, job);
    double start = clock_seconds(), working = 0;
#pragma omp parallel num_threads(job->team)
    {
        int number = omp_get_thread_num();
        double begun = number == 0 ? clock_seconds() : 0;
        if (number < tickets.shares)
            board_take_part(board, tickets, number);
        if (number == 0)
            working = clock_seconds() - begun;
    }
    return clock_seconds() - start - working;
}

/* OpenMP ends the threads that a region leaves out, and the next would have to start them again. */
static int team_of_job(struct conduct *conduct, const struct job *job)
{
    const int64_t usual = job->team ? job->team : min64(conduct->widest, omp_get_max_threads());
    const int team = (int)max64(usual, job->shares);
    conduct->widest = (int)max64(conduct->widest, team);
    return team;
}

/* The board costs a microsecond on 16 cores. Without it, each barrier may cost a scheduler's tick.
 */
void openmp_run(struct conduct *conduct, struct board *board, const struct job *job)
{
    struct job sized = *job;
    sized.team = team_of_job(conduct, job);
    const double delay = job->steps == 1 ? run_in_place(&sized) : run_from_board(board, &sized);
    if (delay >= stall)
        conduct_note(conduct, delay, clock_seconds());
}

void openmp_unbind(void)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cpus[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)cpus[i], &all);
    }
    if (CPU_COUNT(&all))
        sched_setaffinity(0, sizeof all, &all);
}
