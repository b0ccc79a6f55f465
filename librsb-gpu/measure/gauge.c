#include "measure/gauge.h"

#include "base/clock.h"
#include "base/error.h"
#include "machine/team.h"

#include <math.h>
#include <stdatomic.h>

static const char *const constant_names[] = {"calm_seconds_alone", "calm_seconds_together"};

/* Clock rates differ by less than this, and a shared core is slower by more. */
static const double tolerance = 1.22, longest_wait = 0.25;

/* Independent additions, which need all of a core's width. The empty statement hides the sums from
 * the compiler. */
static double time_sprint(void)
{
    enum { LAPS = 1 << 18 };
    uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, step = 7;
    double start = clock_seconds();
#pragma GCC unroll 8
    for (int lap = 0; lap < LAPS; lap++) {
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(step));
        a += step, b += step, c += step, d += step, e += step, f += step;
    }
    return clock_seconds() - start;
}

static void sprint(const void *context, __attribute__((unused)) int share,
                   __attribute__((unused)) int shares)
{
    _Atomic double *slowest = *(_Atomic double *const *)context;
    double seconds = time_sprint();
    for (double known = *slowest; known < seconds;)
        if (atomic_compare_exchange_weak(slowest, &known, seconds))
            break;
}

struct gauge gauge_create(const struct calibration *known, double patience)
{
    return (struct gauge){{calibration_constant(known, constant_names[0], INFINITY),
                           calibration_constant(known, constant_names[1], INFINITY)},
                          patience,
                          .start = clock_seconds()};
}

double gauge_disturbance(struct gauge *gauge, int threads)
{
    if (gauge->patience == 0)
        return 0;
    _Atomic double of_all = 0, *result = &of_all;
    team_share(threads, sprint, &result);
    double slowest = of_all, *calm = &gauge->calm[threads > 1];
    *calm = fmin(*calm, slowest);
    return slowest <= tolerance * *calm ? 0 : slowest / *calm - 1;
}

void gauge_await(struct gauge *gauge, int threads)
{
    double begin = clock_seconds(), now = begin, disturbance = gauge_disturbance(gauge, threads);
    gauge->visits++;
    gauge->squares += pow(log1p(fmin(disturbance, 1)), 2);
    while (disturbance > 0 && now - begin < longest_wait &&
           gauge->waited + (now - begin) < gauge->patience * (now - gauge->start + 1)) {
        disturbance = gauge_disturbance(gauge, threads);
        now = clock_seconds();
    }
    gauge->waited += now - begin;
    gauge->unsettled += disturbance > 0;
}

rsbg_status gauge_record(const struct gauge *gauge, struct calibration *calibration,
                         rsbg_error *error)
{
    TRY(calibration_set_constant(calibration, constant_names[0], gauge->calm[0], error));
    TRY(calibration_set_constant(calibration, constant_names[1], gauge->calm[1], error));
    return calibration_set_constant(calibration, "noise_slowdown",
                                    sqrt(gauge->squares / gauge->visits), error);
}
