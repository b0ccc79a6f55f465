/* Parallel loops, as jobs of one step. */
#include "machine/team.h"

#include "base/arithmetic.h"

#include <stdatomic.h>

struct loop {
    const void *context;
    int shares;
    int64_t count, grain;
    union {
        share_work *share;
        range_work *range;
        range_count *sum;
    } work;
    _Atomic uint64_t *counter; /* the items taken, or the sum */
};

static void run(step_work *work, const struct loop *loop)
{
    team_run(&(struct job){work, loop, .steps = 1, .shares = loop->shares});
}

static int shares_for(int threads, int64_t count)
{
    return (int)min64(threads, count);
}

static int64_t start_of(const struct loop *loop, int share)
{
    return share_start(loop->count, share, loop->shares);
}

static void do_share(const void *context, __attribute__((unused)) int step, int share)
{
    const struct loop *loop = context;
    loop->work.share(loop->context, share, loop->shares);
}

void team_share(int shares, share_work *work, const void *context)
{
    run(do_share, &(struct loop){context, shares, .work.share = work});
}

static void do_range(const void *context, __attribute__((unused)) int step, int share)
{
    const struct loop *loop = context;
    loop->work.range(loop->context, start_of(loop, share), start_of(loop, share + 1));
}

void team_loop(int threads, int64_t count, range_work *work, const void *context)
{
    run(do_range, &(struct loop){context, shares_for(threads, count), count, .work.range = work});
}

static void do_grains(const void *context, __attribute__((unused)) int step,
                      __attribute__((unused)) int share)
{
    const struct loop *loop = context;
    for (int64_t begin;
         (begin = (int64_t)atomic_fetch_add(loop->counter, (uint64_t)loop->grain)) < loop->count;)
        loop->work.range(loop->context, begin, min64(begin + loop->grain, loop->count));
}

void team_loop_uneven(int threads, int64_t count, int64_t grain, range_work *work,
                      const void *context)
{
    _Atomic uint64_t taken = 0;
    run(do_grains, &(struct loop){context, shares_for(threads, divide_up(count, grain)), count,
                                  grain, .work.range = work, &taken});
}

static void add_range(const void *context, __attribute__((unused)) int step, int share)
{
    const struct loop *loop = context;
    *loop->counter +=
        loop->work.sum(loop->context, start_of(loop, share), start_of(loop, share + 1));
}

uint64_t team_sum(int threads, int64_t count, range_count *work, const void *context)
{
    _Atomic uint64_t sum = 0;
    run(add_range, &(struct loop){context, shares_for(threads, count), count, .work.sum = work,
                                  .counter = &sum});
    return sum;
}
