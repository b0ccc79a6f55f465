/* The machine, then each kernel on bands: in cache on one thread, and out of cache on all. */
#include "cpu/syllabus.h"

#include "base/clock.h"
#include "base/error.h"
#include "cpu/model/rates.h"
#include "machine/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Reading ---- */

struct ballast {
    const struct kernels *kernels;
    int64_t bytes, passes;
    int threads;
    _Alignas(CACHE_LINE) char array[];
};

static void touch_share(const void *context, int share, int shares)
{
    struct ballast *ballast = (struct ballast *)context;
    const int64_t bytes = ballast->bytes / shares;
    memset(ballast->array + share * bytes, 0x3f, (size_t)bytes);
}

static void read_share(const void *context, int share, int shares)
{
    const struct ballast *ballast = context;
    const int64_t bytes = ballast->bytes / shares;
    for (int64_t pass = 0; pass < ballast->passes; pass++)
        ballast->kernels->read(ballast->array + share * bytes, bytes);
}

/* One job for all the passes, so that small working sets do not measure the fork. */
static double time_reading(struct ballast *ballast, int threads, int64_t passes)
{
    ballast->passes = passes;
    double start = clock_seconds();
    team_share(threads, read_share, ballast);
    return clock_seconds() - start;
}

static rsbg_status read_by_all(void *ballast, int64_t calls, double *seconds,
                               __attribute__((unused)) rsbg_error *error)
{
    *seconds = time_reading(ballast, ((struct ballast *)ballast)->threads, calls);
    return RSBG_OK;
}

static rsbg_status read_by_one(void *ballast, int64_t calls, double *seconds,
                               __attribute__((unused)) rsbg_error *error)
{
    *seconds = time_reading(ballast, 1, calls);
    return RSBG_OK;
}

static rsbg_status open_reader(struct reader *reader, const struct device *device, int64_t bytes,
                               rsbg_error *error)
{
    enum { GRAIN = 512 };
    bytes = round_up(bytes + 1, (int64_t)GRAIN * device->threads);
    struct ballast *ballast = allocate((int64_t)sizeof *ballast + bytes, 1);
    if (!ballast)
        return OUT_OF_MEMORY(error, "measuring the memory");
    *ballast =
        (struct ballast){kernels_for(device->isa, RSBG_DOUBLE), bytes, .threads = device->threads};
    team_share(device->threads, touch_share, ballast);
    *reader = (struct reader){read_by_all, read_by_one, free, ballast, bytes};
    return RSBG_OK;
}

/* ---- The team ---- */

/* Empty shares would all be done by the caller. These outlast the time that it waits for others,
 * and go by the clock, so that they take the same on a slowed core. */
static void linger(__attribute__((unused)) const void *context, __attribute__((unused)) int step,
                   __attribute__((unused)) int share)
{
    for (const double end = clock_seconds() + 2e-6; clock_seconds() < end;)
        continue;
}

static rsbg_status time_job(void *job, int64_t calls, double *seconds,
                            __attribute__((unused)) rsbg_error *error)
{
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        team_run(job);
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

/* What a job of so many steps takes beyond its work. */
static rsbg_status time_team(double *seconds, const struct prober *prober, int steps,
                             rsbg_error *error)
{
    struct job job = {linger, .steps = steps, .shares = 1};
    double alone, together;
    TRY(prober->time(prober, time_job, &job, &alone, error));
    job.shares = prober->device->threads;
    TRY(prober->time(prober, time_job, &job, &together, error));
    *seconds = together - alone;
    return RSBG_OK;
}

/* A virtual machine may get only a part of the cache that it reports. This is twice the least
 * working set that is nearly as slow as the largest. */
static double size_past_caches(const struct calibration *calibration)
{
    const struct bandwidth *largest = &calibration->bandwidths[calibration->bandwidth_count - 1],
                           *least = largest;
    while (least > calibration->bandwidths && least[-1].all_threads < 1.25 * largest->all_threads)
        least--;
    return fmax(32 << 20, 2 * least->bytes);
}

/* The least of all passes. Threads that take longer than this to meet were waiting for a core. */
static rsbg_status note_latency(struct calibration *calibration, const char *name, double seconds,
                                rsbg_error *error)
{
    const double longest = 100e-6;
    if (seconds < 0 || seconds > calibration_constant(calibration, name, longest))
        return RSBG_OK;
    return calibration_set_constant(calibration, name, seconds, error);
}

static rsbg_status probe(const struct prober *prober, rsbg_error *error)
{
    struct calibration *calibration = prober->calibration;
    double fork, met;
    TRY(time_team(&fork, prober, 1, error));
    TRY(time_team(&met, prober, 5, error));
    TRY(note_latency(calibration, "fork_seconds", fork, error));
    TRY(note_latency(calibration, "barrier_seconds", (met - fork) / 4, error));
    if (!calibration->bandwidth_count)
        return RSBG_OK;
    const double reported = (double)machine_beyond_caches(&prober->device->machine);
    return calibration_set_constant(calibration, "memory_sample_bytes",
                                    fmin(reported, size_past_caches(calibration)), error);
}

/* ---- Samples ---- */

/* A shorter run has its time set by how it starts and ends. Many threads make do with less each. */
static int64_t cold_bytes(int64_t threads)
{
    return clamp64(48 << 20, threads * (2 << 20), threads * (8 << 20));
}

static struct sizes sizes(const struct device *device, const struct calibration *calibration)
{
    const struct machine *machine = &device->machine;
    const int64_t reported = machine_beyond_caches(machine);
    const double beyond =
        calibration_constant(calibration, "memory_sample_bytes", (double)reported);
    const double near = (double)machine->l2 * device->threads,
                 far = fmin(1.6 * beyond, 96e6 * device->threads);
    return (struct sizes){machine->l1 / 2,
                          min64(2 * reported, 512 << 20),
                          {machine->l2 / 3, cold_bytes(device->threads)},
                          (int64_t)beyond,
                          {{near, 2.5, .shapes = 1},
                           {fmin(4 * near, far / 4), 1.8, .shapes = 1},
                           {near / 5, 2.5, .shapes = 1},
                           {far, 1.8, .shapes = 1},
                           {near / 2, 2.5, .shapes = 1},
                           {48e3 * device->threads, 1.6, .shapes = 1},
                           {fmin(2 * near, far / 8), 2.5, .shapes = 1}}};
}

/* Many vectors have a kernel for each height, and updates one for all. */
static unsigned operations_for(struct variant variant, enum regime regime)
{
    const struct format format = format_of(variant);
    if (is_mixed(format) || strcmp(format.encoding->curves, variant.encoding->family) != 0)
        return 0;
    if (variant.transforms & TRANSFORM_MIRROR)
        return 1U << OPERATION_SYMMETRIC;
    const bool many =
        regime == REGIME_CACHE && (!(form_of(format) & BLOCKED) || format.r == format.c);
    return 1U << OPERATION_PLAIN | 1U << OPERATION_TRANSPOSED | (unsigned)many << OPERATION_MANY |
           (unsigned)format_equals(format, FORMAT_OF_UPDATES) << OPERATION_UPDATE;
}

/* A small, wide band is mostly border, where its entries lie on no diagonals. */
static struct lesson lesson(const struct device *device, const struct calibration *calibration,
                            struct variant variant, rsbg_type type, enum regime regime)
{
    const bool in_cache = regime == REGIME_CACHE, skewed = form_of(format_of(variant)) & SKEWED;
    struct lesson lesson = {{"", variant.r, variant.c, type, OPERATION_PLAIN, regime},
                            operations_for(variant, regime),
                            .threads = in_cache ? 1 : device->threads,
                            .overhead =
                                in_cache ? 0 : calibration_constant(calibration, "fork_seconds", 0),
                            .scattered = !skewed,
                            .widest = skewed && in_cache ? 32 : 0};
    snprintf(lesson.key.kernel, NAME_SIZE, "%s", variant.encoding->family);
    return lesson;
}

/* In cache a curve bends well below ten values a row; out of it, samples are dear. */
const struct syllabus cpu_syllabus = {
    .widths = {[REGIME_CACHE] = {{2, 4, 8, 16, 32, 64, DENSE, NO_WIDTH},
                                 {2, 7, 24, DENSE, NO_WIDTH}},
               [REGIME_MEMORY] = {{4, 10, 25, 80, NO_WIDTH}, {30, 6, NO_WIDTH}}},
    .protocols = {[REGIME_CACHE] = {{3, 0.2e-3}, {3, 0.15e-3}}, [REGIME_MEMORY] = {{3, 0}, {3, 0}}},
    .stages = {[STAGE_MACHINE] = {{0.08, 4, 0}, {0.15, 2, 0}},
               [STAGE_CACHE] = {{0.22, 8, 2}, {0.25, 4, 1}},
               [STAGE_MEMORY] = {{0.28, 4, 2}, {0.22, 2, 1}},
               [STAGE_SOLVES] = {{0.04, 1, 0}, {0.03, 1, 0}}},
    .patience = {0.2, 0.15},
    .sizes = sizes,
    .open_reader = open_reader,
    .probe = probe,
    .lesson = lesson,
    .count = counted_mflops};
