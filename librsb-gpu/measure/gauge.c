#include "measure/gauge.h"

#include "base/clock.h"
#include "base/error.h"
#include "machine/team.h"

#include <math.h>

static const char *const constant_names[] = {"calm_reading_alone", "calm_reading_together"};

/* A shared core is slower by more than this. */
static const double tolerance = 1.2, longest_wait = 0.25;

/* Independent additions, which need all of a core's width. The empty statement hides the sums from
 * the compiler. */
static void sprint(__attribute__((unused)) const void *context, __attribute__((unused)) int share,
                   __attribute__((unused)) int shares)
{
    enum { LAPS = 1 << 17 };
    uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, step = 7;
#pragma GCC unroll 8
    for (int lap = 0; lap < LAPS; lap++) {
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(step));
        a += step, b += step, c += step, d += step, e += step, f += step;
    }
}

/* Multiplications that wait for each other, and so leave most of the core to any stranger. */
static double time_chain(void)
{
    enum { LINKS = 1 << 12, ATTEMPTS = 2 };
    double least = INFINITY;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const double start = clock_seconds();
        uint64_t product = 3;
        for (int link = 0; link < LINKS; link++) {
            __asm__ volatile("" : "+r"(product));
            product *= product;
        }
        least = fmin(least, clock_seconds() - start);
    }
    return least;
}

/* The time of the whole job, since the share of a thread that has no core falls to another. It is
 * taken in chains, since wide vectors lower the clock rate for a while, which is no disturbance. */
static double take_reading(int threads)
{
    const double chain = time_chain(), start = clock_seconds();
    team_share(threads, sprint, NULL);
    const double seconds = clock_seconds() - start;
    return seconds / fmin(chain, time_chain());
}

struct gauge gauge_create(const struct calibration *known, double patience)
{
    return (struct gauge){{calibration_constant(known, constant_names[0], INFINITY),
                           calibration_constant(known, constant_names[1], INFINITY)},
                          patience,
                          .start = clock_seconds(),
                          .briskest = INFINITY};
}

/* About one calm reading in a hundred is lower than this settles at, so a freak does no harm. */
static double follow_the_least(double calm, double reading)
{
    const double down = 0.97, up = 1.0003, leap = 1.4;
    if (reading < calm)
        return reading * leap < calm ? reading : fmax(reading, down * calm);
    return reading <= tolerance * calm ? up * calm : calm;
}

/* The first sprint may have had to wake the threads. */
double gauge_disturbance(struct gauge *gauge, int threads)
{
    if (gauge->patience == 0)
        return 0;
    double reading = take_reading(threads), *calm = &gauge->calm[threads > 1];
    if (reading > tolerance * *calm)
        reading = take_reading(threads);
    *calm = follow_the_least(*calm, reading);
    return reading <= tolerance * *calm ? 0 : reading / *calm - 1;
}

double gauge_await(struct gauge *gauge, int threads)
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
    return disturbance;
}

void gauge_rest(struct gauge *gauge)
{
    const double longest_rest = 5e-3, begin = clock_seconds();
    double now = begin;
    while (now - begin < longest_rest &&
           gauge->rested + (now - begin) < gauge->patience * (now - gauge->start + 1)) {
        const double chain = time_chain();
        gauge->briskest = fmin(gauge->briskest, chain);
        now = clock_seconds();
        if (chain < 1.08 * gauge->briskest)
            break;
    }
    gauge->rested += now - begin;
}

rsbg_status gauge_record(const struct gauge *gauge, struct calibration *calibration,
                         rsbg_error *error)
{
    TRY(calibration_set_constant(calibration, constant_names[0], gauge->calm[0], error));
    TRY(calibration_set_constant(calibration, constant_names[1], gauge->calm[1], error));
    return calibration_set_constant(calibration, "noise_slowdown",
                                    sqrt(gauge->squares / gauge->visits), error);
}
