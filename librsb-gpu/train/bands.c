#include "train/stages.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "train/exercise.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* How much a variant is used, the most first. */
enum use { USE_SHAPELESS, USE_SQUARE, USE_LINE, USE_OTHER };

struct course {
    const struct trainer *trainer;
    rsbg_type type;
    enum regime regime;
    int64_t bytes; /* of a band */
    struct reader evictor;
    int widths[MAX_WIDTHS], width_count;
    struct exercise *exercises;
    int64_t count, capacity;
};

static enum use use_of(struct variant v)
{
    if (v.encoding->shapes == SHAPES_ONE)
        return USE_SHAPELESS;
    return v.r == v.c ? USE_SQUARE : v.r == 1 || v.c == 1 ? USE_LINE : USE_OTHER;
}

/* The `step`-th width has at least step + 1 blocks in a row. */
static struct recipe band_for(const struct course *course, struct variant v, bool scattered,
                              int step)
{
    const bool triangle = v.transforms & TRANSFORM_MIRROR;
    const int width = course->widths[step], r = use_of(v) == USE_SHAPELESS ? 1 : v.r, c = v.c;
    const int degree = (int)max64(step + 1, (width + c / 2) / c);
    const int64_t size = (int64_t)type_size(course->type);
    const int64_t rows =
        width == DENSE
            ? (int64_t)sqrt((double)(course->bytes << triangle) / (double)(size + 1))
            : course->bytes / ((int64_t)degree * c * size + 2 * (int64_t)degree / r + 2 * size);
    return (struct recipe){.graph = width == DENSE ? GRAPH_DENSE : GRAPH_BAND,
                           .type = course->type,
                           .symmetry = triangle ? SYMMETRY_SYMMETRIC : SYMMETRY_GENERAL,
                           .rows = (int32_t)round_up(max64(rows, 1), (int64_t)r * c),
                           .degree = triangle ? 2 * degree + (r * c == 1) : degree,
                           .reach = scattered ? 8 * degree + 64 : 0,
                           .r = r,
                           .c = c};
}

static bool add_exercise(struct course *course, struct variant variant, int step, uint64_t seed)
{
    const struct trainer *trainer = course->trainer;
    const struct lesson lesson = trainer->syllabus->lesson(trainer->device, trainer->calibration,
                                                           variant, course->type, course->regime);
    if (!lesson.operations)
        return true;
    if (!reserve(&course->exercises, &course->capacity, course->count + 1,
                 sizeof *course->exercises))
        return false;
    variant.threads = lesson.threads;
    struct exercise *exercise = &course->exercises[course->count++];
    *exercise =
        (struct exercise){band_for(course, variant, lesson.scattered, step), variant, lesson,
                          trainer->syllabus->protocols[course->regime][trainer->options->quick],
                          course->evictor.context ? &course->evictor : NULL};
    exercise->recipe.seed = seed;
    return true;
}

/* Variants of one shape come together, and so share a band. */
static int compare_exercises(const void *left, const void *right)
{
    int keys[2];
    for (int side = 0; side < 2; side++) {
        const struct exercise *e = side ? right : left;
        const int shape =
            ((int)use_of(e->variant) * MAX_BLOCK + e->variant.r - 1) * MAX_BLOCK + e->variant.c;
        keys[side] = 2 * shape + (e->recipe.symmetry != SYMMETRY_GENERAL);
    }
    return keys[0] - keys[1];
}

/* One width of all variants of these uses. */
static bool add_turn(struct course *course, enum use first, enum use last, int step, uint64_t seed)
{
    const int64_t before = course->count;
    for (unsigned transforms = 0; transforms <= TRANSFORM_MIRROR; transforms += TRANSFORM_MIRROR) {
        struct variants all = device_variants(course->trainer->device, transforms);
        for (struct variant variant; variants_next(&variant, &all);)
            if (use_of(variant) >= first && use_of(variant) <= last &&
                !add_exercise(course, variant, step, seed))
                return false;
    }
    if (course->count > before)
        qsort(course->exercises + before, (size_t)(course->count - before),
              sizeof *course->exercises, compare_exercises);
    return true;
}

/* A kernel's widths are spread over time, so that a passing disturbance cannot slow them all, and
 * every other one comes first, so that a training cut short still spans them. The kernels without
 * shapes win most often, and get each width twice. */
static bool add_turns(struct course *course, enum use first, enum use last)
{
    const int count = course->width_count;
    for (int turn = 0; turn < count; turn++) {
        const int step = 2 * turn < count ? 2 * turn : 2 * turn - ((count - 1) | 1);
        if (!add_turn(course, first, last, step, 0) ||
            (first == USE_SHAPELESS && !add_turn(course, first, first, count - 1 - step, 1)))
            return false;
    }
    return true;
}

/* Out of cache the time often runs out, so the most used kernels get all their widths first. */
static bool plan_course(struct course *course)
{
    const rsbg_options *options = course->trainer->options;
    const int *widths = options->width_count
                            ? options->widths
                            : course->trainer->syllabus->widths[course->regime][options->quick];
    for (int n = 0; options->width_count ? n < options->width_count : widths[n] != NO_WIDTH; n++)
        course->widths[course->width_count++] = widths[n];
    if (course->regime == REGIME_CACHE)
        return add_turns(course, USE_SHAPELESS, USE_OTHER);
    return add_turns(course, USE_SHAPELESS, USE_SQUARE) && add_turns(course, USE_LINE, USE_LINE) &&
           add_turns(course, USE_OTHER, USE_OTHER);
}

rsbg_status train_bands(struct trainer *trainer, rsbg_type type, enum regime regime,
                        double deadline, rsbg_error *error)
{
    const struct sizes sizes = trainer_sizes(trainer);
    struct course course = {trainer, type, regime, .bytes = sizes.bands[regime]};
    if (regime == REGIME_MEMORY && sizes.eviction)
        TRY(trainer->syllabus->open_reader(&course.evictor, trainer->device, sizes.eviction,
                                           error));
    char stage[2 * NAME_SIZE];
    snprintf(stage, sizeof stage, "timing %s kernels %s cache", type_names[type],
             regime == REGIME_CACHE ? "in" : "out of");
    rsbg_status status = plan_course(&course) ? run_exercises(trainer, stage, course.exercises,
                                                              course.count, deadline, error)
                                              : OUT_OF_MEMORY(error, "training");
    if (course.evictor.context)
        course.evictor.close(course.evictor.context);
    free(course.exercises);
    return status;
}
