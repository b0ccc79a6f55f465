/* What training measures on the CPU: the machine, then each kernel on bands of several widths, in
 * cache on one thread and out of cache on all. */
#include "base/clock.h"
#include "base/error.h"
#include "base/scalar.h"
#include "measure/probe.h"
#include "plan/cpu.h"
#include "plan/solve.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLD_BYTES = 2 << 20 }; /* for each thread: enough to get up to speed */
enum { DENSE = 0, SHAPELESS = ENCODING_COUNT - 1, FORMATS = MAX_BLOCK * MAX_BLOCK + SHAPELESS };

int64_t memory_sample_bytes(const struct machine *machine)
{
    return clamp64(3 * machine->llc, 32 << 20, 512 << 20);
}

int64_t probed_sample_bytes(const struct trainer *trainer)
{
    return (int64_t)calibration_constant(trainer->calibration, "memory_sample_bytes",
                                         (double)memory_sample_bytes(&trainer->device->machine));
}

/* A virtual machine may get only a part of the cache that it reports. The points come largest
 * first; this is twice the least that is nearly as slow as that. */
static double size_past_caches(const struct bandwidth *points, int count)
{
    int least = 0;
    while (least + 1 < count && points[least + 1].all_threads < 1.25 * points[0].all_threads)
        least++;
    return fmax(32 << 20, 2 * points[least].bytes);
}

static rsbg_status probe_machine(struct trainer *trainer, double deadline, rsbg_error *error)
{
    const struct device *device = trainer->device;
    struct calibration *calibration = trainer->calibration;
    const bool quick = trainer->options->quick;
    const struct protocol protocol = {quick ? 5 : 11, 1e-3}, brief = {quick ? 3 : 5, 1e-3};
    const int64_t sample = memory_sample_bytes(&device->machine),
                  largest = min64(2 * sample, 512 << 20);
    double fork, met;
    gauge_await(&trainer->gauge, device->threads);
    TRY(probe_team(&fork, device->threads, 0, protocol, error));
    TRY(probe_team(&met, device->threads, 4, protocol, error));
    TRY(calibration_set_constant(calibration, "fork_seconds", fork, error));
    TRY(calibration_set_constant(calibration, "barrier_seconds", fmax(0, met - fork) / 4, error));
    /* The largest first: a curve that lacks its end is worse than none. */
    struct bandwidth points[64] = {0};
    int count = 0;
    for (int64_t bytes = largest; bytes >= device->machine.l1 / 2; bytes = bytes * 10 / 17) {
        if (clock_seconds() > deadline)
            return RSBG_OK;
        TRY(trainer_report(trainer, "measuring bandwidth", error));
        gauge_await(&trainer->gauge, device->threads);
        TRY(probe_bandwidth(&points[count++], device, bytes, bytes > 128 << 20 ? brief : protocol,
                            error));
    }
    TRY(calibration_set_constant(calibration, "memory_sample_bytes",
                                 fmin((double)sample, size_past_caches(points, count)), error));
    while (count > 0)
        TRY(calibration_add_bandwidth(calibration, points[--count], error));
    return RSBG_OK;
}

/* The most used first: the encodings without shapes, the squares, the single rows and columns. */
static void list_formats(struct format formats[FORMATS])
{
    int count = 0;
    formats[count++] = FORMAT_SLICES;
    formats[count++] = FORMAT_CSR;
    formats[count++] = FORMAT_DIAGONALS;
    formats[count++] = FORMAT_ELL;
    formats[count++] = FORMAT_COO;
    for (int kind = 0; kind < 3; kind++)
        for (int r = 1; r <= MAX_BLOCK; r++)
            for (int c = 1; c <= MAX_BLOCK; c++)
                if (kind == (r == c ? 0 : r == 1 || c == 1 ? 1 : 2))
                    formats[count++] = FORMAT_GRID(r, c);
}

struct course {
    const struct trainer *trainer;
    rsbg_type type;
    enum regime regime;
    struct ballast ballast; /* out of cache */
    struct exercise *exercises;
    int64_t count;
};

/* `width` stored values in each row; the `step`-th width has at least step + 1 blocks. */
static struct recipe sample_recipe(const struct course *course, struct format format, int width,
                                   int step, bool triangle)
{
    const struct machine *machine = &course->trainer->device->machine;
    bool blocks = format.encoding == ENCODING_BLOCKS;
    int r = blocks ? format.r : 1, c = blocks ? format.c : 1;
    int64_t size = (int64_t)type_size(course->type);
    int64_t bytes = course->regime == REGIME_CACHE
                        ? machine->l2 / 3
                        : (int64_t)COLD_BYTES * course->trainer->device->threads;
    int degree = (int)max64(step + 1, (width + c / 2) / c);
    int64_t rows = bytes / ((int64_t)degree * c * size + 2 * (int64_t)degree / r + 2 * size);
    if (width == DENSE)
        rows = (int64_t)sqrt((double)(bytes << triangle) / (double)(size + 1));
    return (struct recipe){.graph = width == DENSE ? GRAPH_DENSE : GRAPH_BAND,
                           .type = course->type,
                           .symmetry = triangle ? SYMMETRY_SYMMETRIC : SYMMETRY_GENERAL,
                           .rows = (int32_t)round_up(max64(rows, 1), (int64_t)r * c),
                           .degree = triangle ? 2 * degree + (r == 1 && c == 1) : degree,
                           .reach = format.encoding == ENCODING_DIAGONALS ? 0 : 8 * degree + 64,
                           .r = r,
                           .c = c};
}

/* Many vectors have a kernel for each height, and updates one for all. */
static unsigned general_operations(const struct course *course, struct format format)
{
    unsigned operations = 1U << OPERATION_PLAIN | 1U << OPERATION_TRANSPOSED;
    if (course->regime == REGIME_CACHE &&
        (format.encoding != ENCODING_BLOCKS || format.r == format.c))
        operations |= 1U << OPERATION_MANY;
    if (format.encoding == ENCODING_SLICES)
        operations |= 1U << OPERATION_UPDATE;
    return operations;
}

static void add_exercises(struct course *course, struct format format, int width, int step)
{
    const struct trainer *trainer = course->trainer;
    bool in_cache = course->regime == REGIME_CACHE, quick = trainer->options->quick;
    for (int triangle = 0; triangle < 2; triangle++) {
        struct exercise *exercise = &course->exercises[course->count++];
        *exercise = (struct exercise){
            .recipe = sample_recipe(course, format, width, step, triangle),
            .threads = in_cache ? 1 : trainer->device->threads,
            .key = {"", format.r, format.c, course->type, OPERATION_PLAIN, course->regime},
            .operations = triangle ? 1U << OPERATION_SYMMETRIC : general_operations(course, format),
            .overhead =
                in_cache ? 0 : calibration_constant(trainer->calibration, "fork_seconds", 0),
            .protocol = {in_cache ? 5 : 3, quick ? 0.1e-3 : 0.3e-3},
            .ballast = in_cache ? NULL : &course->ballast};
        variant_name(exercise->variant, (struct variant){format, false, {.triangle = triangle}});
        exercise->recipe.seed = (uint64_t)course->count;
        snprintf(exercise->key.kernel, NAME_SIZE, "%s", format_name(format));
    }
}

/* Stored values per row. In cache the curve bends well below ten; out of it, samples are dear. */
static int list_widths(int widths[MAX_WIDTHS], const rsbg_options *options, enum regime regime)
{
    static const int usual[REGIME_COUNT][2][MAX_WIDTHS] = {
        [REGIME_CACHE] = {{2, 4, 8, 16, 32, 64, DENSE, -1}, {2, 7, 24, DENSE, -1}},
        [REGIME_MEMORY] = {{6, 18, 60, -1}, {24, -1}}};
    int count = 0;
    for (; count < options->width_count; count++)
        widths[count] = options->widths[count];
    for (const int *width = usual[regime][options->quick]; !options->width_count && *width >= 0;
         width++)
        widths[count++] = *width;
    return count;
}

/* A kernel's widths are spread over time, so that a passing disturbance cannot slow them all, and
 * every other one comes first, so that a training cut short still spans them. The kernels without
 * shapes win most often, and get each width twice. */
static void plan_course(struct course *course, const int *widths, int width_count)
{
    enum { BATCH = 12 };
    struct format formats[FORMATS];
    list_formats(formats);
    int batch = course->regime == REGIME_CACHE ? FORMATS : BATCH;
    for (int first = 0; first < FORMATS; first += batch)
        for (int turn = 0; turn < width_count; turn++) {
            int step = 2 * turn < width_count ? 2 * turn : 2 * turn - ((width_count - 1) | 1);
            for (int k = first; k < min64(first + batch, FORMATS); k++)
                add_exercises(course, formats[k], widths[step], step);
            for (int k = 0; k < SHAPELESS && first == 0; k++)
                add_exercises(course, formats[k], widths[width_count - 1 - step],
                              width_count - 1 - step);
        }
}

static rsbg_status train_regime(struct trainer *trainer, rsbg_type type, enum regime regime,
                                double deadline, rsbg_error *error)
{
    const struct device *device = trainer->device;
    int widths[MAX_WIDTHS], width_count = list_widths(widths, trainer->options, regime);
    struct course course = {trainer, type, regime,
                            .exercises = allocate(2 * (int64_t)(FORMATS + SHAPELESS) * width_count,
                                                  sizeof(struct exercise))};
    if (!course.exercises)
        return OUT_OF_MEMORY(error, "training");
    plan_course(&course, widths, width_count);
    char stage[2 * NAME_SIZE];
    snprintf(stage, sizeof stage, "timing %s kernels %s cache", type_names[type],
             regime == REGIME_CACHE ? "in" : "out of");
    rsbg_status status = RSBG_OK;
    if (regime == REGIME_MEMORY)
        status = ballast_create(&course.ballast, device, probed_sample_bytes(trainer), error);
    if (status == RSBG_OK)
        status = trainer_run(trainer, stage, course.exercises, course.count, deadline, error);
    free(course.ballast.array);
    free(course.exercises);
    return status;
}

/* The moment when `share` of the time left until `deadline` has passed. */
static double part_of(double deadline, double share)
{
    double now = clock_seconds();
    return now + share * (deadline - now);
}

static rsbg_status train_type(struct trainer *trainer, rsbg_type type, double deadline,
                              rsbg_error *error)
{
    bool quick = trainer->options->quick;
    TRY(train_regime(trainer, type, REGIME_CACHE, part_of(deadline, quick ? 0.6 : 0.4), error));
    TRY(train_solves(trainer, type, part_of(deadline, 0.08), error));
    TRY(train_regime(trainer, type, REGIME_MEMORY, part_of(deadline, quick ? 0.25 : 0.5), error));
    TRY(calibration_fit(trainer->calibration, error));
    char name[NAME_SIZE];
    constant_name(name, type, REGIME_MEMORY, "loss");
    TRY(calibration_set_constant(trainer->calibration, name,
                                 mean_memory_loss(trainer->calibration, trainer->device, type),
                                 error));
    return cpu_calibrate(trainer, type, deadline, error);
}

rsbg_status cpu_train(struct trainer *trainer, rsbg_error *error)
{
    trainer->gauge = gauge_create(NULL, trainer->options->quick ? 0.25 : 0.5);
    TRY(probe_machine(trainer, part_of(trainer->deadline, 0.25), error));
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        if (trainer->types & 1U << type)
            TRY(train_type(
                trainer, type,
                part_of(trainer->deadline, 1.0 / __builtin_popcount(trainer->types >> type)),
                error));
    return gauge_record(&trainer->gauge, trainer->calibration, error);
}
