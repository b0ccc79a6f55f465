#include "machine/board.h"

#include "base/clock.h"

/* A thread that is awake claims its share within a microsecond or so, which is this many polls. */
enum { POLLS_OF_GRACE = 48 };

/* A longer wait is probably for a thread that has lost its core, and can have this one. */
static const double seconds_before_sleep = 200e-6;
static const struct timespec longest_sleep = {.tv_nsec = 1000000};

struct member {
    struct board *board;
    struct tickets tickets;
    int number;
    bool converted; /* to the caller's arithmetic, from its own: */
    femode_t arithmetic;
};

struct tickets board_post(struct board *board, const struct job *job)
{
    board->work = job->work;
    board->context = job->context;
    fegetmode(&board->arithmetic);
    struct tickets tickets = {board->issued + 1, job->steps, job->shares};
    board->issued += (uint64_t)job->steps;
    return tickets;
}

static bool claim(_Atomic uint64_t *claimed, uint64_t ticket)
{
    uint64_t latest = atomic_load_explicit(claimed, memory_order_relaxed);
    return latest < ticket && atomic_compare_exchange_strong(claimed, &latest, ticket);
}

static void convert(struct member *member)
{
    fegetmode(&member->arithmetic);
    fesetmode(&member->board->arithmetic);
    member->converted = true;
}

/* Does the share, unless another thread has claimed it. */
static bool attempt(struct member *member, int step, int share)
{
    struct board *board = member->board;
    uint64_t ticket = member->tickets.first + (uint64_t)step;
    if (!claim(&board->shares[share].claimed, ticket))
        return false;
    if (member->number > 0 && !member->converted)
        convert(member);
    board->work(board->context, step, share);
    atomic_store_explicit(&board->shares[share].finished, 2 * ticket + (share != member->number),
                          memory_order_release);
    bell_ring(&board->finish);
    return true;
}

/* Whether the step is over. A share is attempted once its usual thread has had its grace, or at
 * once if that thread missed it last time: a mere look at a claim slows the next. */
static bool help_out(struct member *member, int step, bool grace_is_over)
{
    const uint64_t ticket = member->tickets.first + (uint64_t)step;
    bool over = true;
    for (int left = member->tickets.shares, share = member->number; left > 0; left--) {
        uint64_t finished =
            atomic_load_explicit(&member->board->shares[share].finished, memory_order_acquire);
        bool missed = finished % 2;
        if (finished / 2 < ticket && !((missed || grace_is_over) && attempt(member, step, share)))
            over = false;
        share = share + 1 < member->tickets.shares ? share + 1 : 0;
    }
    return over;
}

static void finish_step(struct member *member, int step)
{
    for (int polls = 0; polls < POLLS_OF_GRACE; polls++, spin())
        if (help_out(member, step, false))
            return;
    if (help_out(member, step, true))
        return;
    for (double drowsy = clock_seconds() + seconds_before_sleep; clock_seconds() < drowsy; spin())
        if (help_out(member, step, false))
            return;
    for (struct bell *bell = &member->board->finish;;) {
        unsigned rings = bell_listen(bell);
        if (help_out(member, step, false))
            return;
        bell_sleep(bell, rings, &longest_sleep);
    }
}

void board_take_part(struct board *board, struct tickets tickets, int number)
{
    struct member member = {board, tickets, .number = number};
    for (int step = 0; step < tickets.steps; step++) {
        attempt(&member, step, number);
        finish_step(&member, step);
    }
    if (member.converted)
        fesetmode(&member.arithmetic);
}
