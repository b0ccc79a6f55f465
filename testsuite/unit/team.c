/* The team, with workers that start, that cannot be had, and that never get to start. */
#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "machine/bell.h"
#include "machine/openmp.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_SHARES = 9, SECONDS_TO_A_HANG = 120 };

/* ---- Standing in front of pthread_create ---- */

static enum { WORKERS_START, WORKERS_FAIL, WORKERS_STALL } fate;
static sem_t release;
static atomic_int started, ended;

struct start {
    void *(*function)(void *), *argument;
};

static void *start_worker(void *context)
{
    struct start start = *(struct start *)context;
    free(context);
    if (fate == WORKERS_STALL)
        sem_wait(&release);
    start.function(start.argument);
    ended++;
    return NULL;
}

__typeof__(pthread_create) real_create __asm__("__real_pthread_create");
__typeof__(pthread_create) wrapped_create __asm__("__wrap_pthread_create");

int wrapped_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    struct start *start = fate == WORKERS_FAIL ? NULL : malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){function, argument};
    started++;
    return real_create(thread, attributes, start_worker, start);
}

/* A new thread has a new crew. `task` returns its argument if all went well. */
static void assert_on_a_new_thread(void *(*task)(void *))
{
    pthread_t thread;
    void *result;
    started = ended = 0;
    assert_int_equal(real_create(&thread, NULL, task, &ended), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_ptr_equal(result, &ended);
    assert_int_equal(ended, started);
}

/* ---- Order ---- */

/* Plain variables, which only the team's own ordering protects. */
static struct ledger {
    int shares, done[MOST_SHARES];
    bool disordered[MOST_SHARES];
    int before[2][MOST_SHARES];
} ledger;

static void enter_in_ledger(__attribute__((unused)) const void *context, int step, int share)
{
    for (int other = 0; other < ledger.shares; other++)
        ledger.disordered[share] |= ledger.before[step % 2][other] != step;
    ledger.disordered[share] |= share >= ledger.shares || ledger.done[share]++ != step;
    for (int64_t lap = random_below(1, (uint64_t)step + (uint64_t)share, 300); lap > 0; lap--)
        spin();
    ledger.before[(step + 1) % 2][share] = step + 1;
}

static void *run_many_jobs(void *success)
{
    for (uint64_t n = 0; n < 3000; n++) {
        int shares = (int)random_below(2, n, MOST_SHARES + 1), steps = (int)random_below(3, n, 6);
        ledger = (struct ledger){.shares = shares};
        team_run(&(struct job){enter_in_ledger, .steps = steps, .shares = shares});
        for (int share = 0; share < MOST_SHARES; share++)
            if (ledger.disordered[share] || ledger.done[share] != (share < shares ? steps : 0))
                return NULL;
    }
    return success;
}

TEST(each_share_is_done_once_and_steps_do_not_overlap)
{
    fate = WORKERS_START;
    assert_on_a_new_thread(run_many_jobs);
    assert_int_equal(started, MOST_SHARES - 1);
}

TEST(jobs_get_done_where_no_thread_can_be_had)
{
    fate = WORKERS_FAIL;
    assert_on_a_new_thread(run_many_jobs);
}

static void *run_many_jobs_and_release(void *success)
{
    success = run_many_jobs(success);
    for (int worker = 0; worker < started; worker++)
        sem_post(&release);
    return run_many_jobs(success);
}

TEST(no_job_waits_for_a_thread_that_has_not_started)
{
    fate = WORKERS_STALL;
    assert_on_a_new_thread(run_many_jobs_and_release);
    assert_int_equal(started, MOST_SHARES - 1);
}

/* ---- What a worker brings to a share ---- */

static atomic_int arrived;
static int rounding[MOST_SHARES];
static bool hears_signals[MOST_SHARES];

/* Breaks the rule that shares do not wait for each other, so that each has its own thread. */
static void observe(__attribute__((unused)) const void *context, int share, int shares)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    hears_signals[share] = !sigismember(&blocked, SIGINT);
    rounding[share] = fegetround();
    for (arrived++; arrived < shares;)
        sched_yield();
}

static void *observe_workers(void *success)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO};
    for (int m = 0; m < COUNT_OF(modes); m++) {
        int hearing = 0;
        arrived = 0;
        fesetround(modes[m]);
        team_share(MOST_SHARES, observe, NULL);
        for (int share = 0; share < MOST_SHARES; share++) {
            hearing += hears_signals[share];
            success = rounding[share] == modes[m] ? success : NULL;
        }
        success = hearing == 1 ? success : NULL;
        usleep(50000); /* and they fall asleep */
    }
    return success;
}

TEST(workers_wake_round_as_the_caller_does_and_take_no_signals)
{
    fate = WORKERS_START;
    assert_on_a_new_thread(observe_workers);
}

/* ---- Loops ---- */

static atomic_int visits[1000];

static void visit(__attribute__((unused)) const void *context, int64_t begin, int64_t end)
{
    for (int64_t item = begin; item < end; item++)
        visits[item]++;
}

static uint64_t add_up(const void *context, int64_t begin, int64_t end)
{
    visit(context, begin, end);
    return (uint64_t)((begin + end - 1) * (end - begin) / 2);
}

TEST(loops_visit_each_item_once)
{
    static const int64_t counts[] = {0, 1, 4, 63, 64, 65, 999};
    fate = WORKERS_START;
    for (int c = 0; c < COUNT_OF(counts); c++) {
        const int64_t count = counts[c];
        team_loop(5, count, visit, NULL);
        team_loop_uneven(5, count, 64, visit, NULL);
        assert_int_equal(team_sum(5, count, add_up, NULL), count * (count - 1) / 2);
        for (int item = 0; item < COUNT_OF(visits); item++)
            assert_int_equal(atomic_exchange(&visits[item], 0), item < count ? 3 : 0);
    }
}

/* ---- The conduct of OpenMP's threads ---- */

/* A tick of 4 ms is lost every `period`, for `duration`. Returns the share of it spent barred. */
static double share_barred(double period, double duration)
{
    struct conduct conduct = {0};
    const int64_t regions = (int64_t)(duration / period);
    int64_t barred = 0;
    for (int64_t region = 0; region < regions; region++) {
        double now = 1000 + period * (double)region;
        if (now < conduct.barred_until)
            barred++;
        else
            conduct_note(&conduct, 4e-3, now);
    }
    return (double)barred / (double)regions;
}

TEST(rare_stalls_are_forgiven_and_steady_ones_bar_openmp)
{
    assert_true(share_barred(0.2, 600) == 0);
    assert_true(share_barred(8e-3, 1) > 0.9);
    assert_true(share_barred(8e-3, 600) > 0.998);

    struct conduct conduct = {0};
    conduct_note(&conduct, 30, 1000); /* the process was stopped */
    assert_true(conduct.barred_until == 0);

    for (int stall = 0; conduct.barred_until == 0; stall++)
        conduct_note(&conduct, 4e-3, 1000 + 4e-3 * stall);
    const double end = conduct.barred_until;
    conduct_note(&conduct, 4e-3, end); /* they had gone to sleep */
    assert_true(conduct.barred_until == end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_share_is_done_once_and_steps_do_not_overlap),
        cmocka_unit_test(jobs_get_done_where_no_thread_can_be_had),
        cmocka_unit_test(no_job_waits_for_a_thread_that_has_not_started),
        cmocka_unit_test(workers_wake_round_as_the_caller_does_and_take_no_signals),
        cmocka_unit_test(loops_visit_each_item_once),
        cmocka_unit_test(rare_stalls_are_forgiven_and_steady_ones_bar_openmp),
    };
    sem_init(&release, 0, 0);
    alarm(SECONDS_TO_A_HANG);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
