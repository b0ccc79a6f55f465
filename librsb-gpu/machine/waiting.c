#include "machine/machine.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "machine/team.h"

#include <math.h>

struct vigil {
    double end;
    float *served; /* the seconds for which each share has had a core */
};

static void keep_vigil(const void *context, int share, __attribute__((unused)) int shares)
{
    const struct vigil *vigil = context;
    double start = thread_seconds();
    while (clock_seconds() < vigil->end)
        continue;
    vigil->served[share] = (float)(thread_seconds() - start);
}

double machine_waiting(int threads, double seconds)
{
    float served[MAX_THREADS] = {0};
    const int shares = (int)min64(threads, machine_threads(options_or_defaults(NULL)));
    team_share(shares, keep_vigil, &(struct vigil){clock_seconds() + seconds, served});
    double least = seconds;
    for (int share = 0; share < shares; share++)
        least = fmin(least, served[share]);
    return 1 - least / seconds;
}
