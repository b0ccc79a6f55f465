#include "race.h"
#include "support.h"

#include <err.h>
#include <omp.h>
#include <stdlib.h>

enum { MIN_TURNS = 5, MAX_TURNS = 255, WARMING_CALLS = 8, MAX_SETUPS = 7 };

static const double TURN_SECONDS = 4e-3, SETUP_SECONDS = 0.5;

static double time_calls(const struct contender *contender, const struct task *task, long calls)
{
    double start = omp_get_wtime();
    for (long i = 0; i < calls; i++)
        if (!contender->run(contender->state, task))
            errx(EXIT_FAILURE, "%s failed while it was timed", contender->name);
    return (omp_get_wtime() - start) / (double)calls;
}

/* This is also the warm-up. */
static bool qualifies(struct race *race, const struct contender *contender)
{
    task_spoil(race->task);
    if (!contender->run(contender->state, race->task) ||
        (contender->answer && !contender->answer(contender->state, race->task))) {
        warnx("%s does not offer this product", contender->name);
        return false;
    }
    if (contender->role == ROLE_STREAM || task_is_solved(race->task, contender->rounds))
        return true;
    warnx("%s gives a wrong result", contender->name);
    race->we_were_wrong |= contender->role <= ROLE_CSR || contender->role == ROLE_UPDATE;
    return false;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The allocator first returns its free memory, so that each set-up pays for fresh pages. */
static bool set_up(struct contender *contender, const struct task *task)
{
    double times[MAX_SETUPS], spent = 0;
    int count = 0;
    for (; count < MAX_SETUPS && spent < SETUP_SECONDS * (count < 3 ? 3 : 1); count++) {
        if (count)
            contender->destroy(contender->state);
        const double held = memory_mark(), start = omp_get_wtime();
        if (!contender->create(contender, task))
            return false;
        contender->run(contender->state, task);
        spent += times[count] = omp_get_wtime() - start;
        contender->peak_bytes = memory_peak() - held;
    }
    qsort(times, (size_t)count, sizeof *times, ascending);
    contender->first_seconds = times[(count - 1) / 2];
    return true;
}

void race_enter(struct race *race, struct contender contender)
{
    if (race->count == MAX_CONTENDERS)
        errx(EXIT_FAILURE, "more than %d contenders", MAX_CONTENDERS);
    if ((contender.create && !set_up(&contender, race->task)) || !qualifies(race, &contender)) {
        contender.destroy(contender.state);
        return;
    }
    if (contender.describe)
        contender.describe(&contender);
    race->contenders[race->count++] = contender;
}

/* Unmeasured calls win the cache back from the contender before: one for the vectors, and more if
 * the product is so short that its matrix may fit too. */
static double take_turn(const struct contender *contender, const struct task *task)
{
    double seconds = time_calls(contender, task, 1);
    if (seconds >= TURN_SECONDS)
        return time_calls(contender, task, 1);
    seconds = time_calls(contender, task, WARMING_CALLS + (long)(TURN_SECONDS / 4 / seconds));
    return time_calls(contender, task, 1 + (long)(TURN_SECONDS / seconds));
}

void race_run(struct race *race, double seconds)
{
    double times[MAX_CONTENDERS][MAX_TURNS];
    double end = omp_get_wtime() + seconds * race->count;
    int turns = 0;
    for (; turns < MIN_TURNS || (turns < MAX_TURNS && omp_get_wtime() < end); turns++)
        for (int i = 0; i < race->count; i++)
            times[i][turns] = take_turn(&race->contenders[i], race->task);
    for (int i = 0; i < race->count; i++) {
        struct contender *contender = &race->contenders[i];
        qsort(times[i], (size_t)turns, sizeof(double), ascending);
        contender->seconds = times[i][turns / 2];
        contender->spread = (times[i][3 * turns / 4] - times[i][turns / 4]) / contender->seconds;
    }
}

double race_score(const struct race *race, const struct contender *contender)
{
    return race->task->calls ? contender_setup(contender) + race->task->calls * contender->seconds
                             : contender->seconds;
}

const struct contender *race_best(const struct race *race, enum role first, enum role last)
{
    const struct contender *best = NULL;
    for (const struct contender *c = race->contenders; c < race->contenders + race->count; c++)
        if (c->role >= first && c->role <= last &&
            (!best || race_score(race, c) < race_score(race, best)))
            best = c;
    return best;
}

void race_destroy(struct race *race)
{
    for (int i = 0; i < race->count; i++)
        race->contenders[i].destroy(race->contenders[i].state);
}
