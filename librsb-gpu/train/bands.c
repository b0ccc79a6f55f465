#include "train/bands.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A slice on any device; rocSPARSE refuses less. */
enum { FEWEST_ROWS = 32 };

/* How much a variant is used, the most first. */
enum use { USE_SHAPELESS, USE_SQUARE, USE_LINE, USE_OTHER };

static enum use use_of(struct variant v)
{
    if (v.encoding->shapes == SHAPES_ONE)
        return USE_SHAPELESS;
    return v.r == v.c ? USE_SQUARE : v.r == 1 || v.c == 1 ? USE_LINE : USE_OTHER;
}

static int narrower_widths(const struct bands *bands, int width)
{
    int count = 0;
    for (int n = 0; n < bands->width_count; n++)
        count += bands->widths[n] != DENSE && bands->widths[n] < width;
    return count;
}

/* Each width has at least one block more in a row than the next narrower one. */
static struct recipe band_for(const struct bands *bands, struct variant v, bool scattered, int step)
{
    const bool triangle = v.transforms & TRANSFORM_MIRROR;
    const int width = bands->widths[step], r = use_of(v) == USE_SHAPELESS ? 1 : v.r, c = v.c;
    const int degree = (int)max64(1 + narrower_widths(bands, width), (width + c / 2) / c);
    const int64_t size = (int64_t)type_size(bands->type);
    const int64_t rows =
        width == DENSE
            ? (int64_t)sqrt((double)(bands->bytes << triangle) / (double)(size + 1))
            : bands->bytes / ((int64_t)degree * c * size + 2 * (int64_t)degree / r + 2 * size);
    return (struct recipe){.graph = width == DENSE ? GRAPH_DENSE : GRAPH_BAND,
                           .type = bands->type,
                           .symmetry = triangle ? SYMMETRY_SYMMETRIC : SYMMETRY_GENERAL,
                           .rows = (int32_t)round_up(max64(rows, FEWEST_ROWS), (int64_t)r * c),
                           .degree = triangle ? 2 * degree + (r * c == 1) : degree,
                           .reach = scattered ? 8 * degree + 64 : 0,
                           .r = r,
                           .c = c};
}

static bool add_exercise(struct bands *bands, struct variant variant, struct lesson lesson,
                         int step, uint64_t seed)
{
    const struct trainer *trainer = bands->trainer;
    const int width = bands->widths[step];
    if (!lesson.operations || (lesson.widest && (width == DENSE || width > lesson.widest)))
        return true;
    if (!reserve(&bands->exercises, &bands->capacity, bands->count + 1, sizeof *bands->exercises))
        return false;
    variant.threads = lesson.threads;
    struct exercise *exercise = &bands->exercises[bands->count++];
    *exercise = (struct exercise){
        band_for(bands, variant, lesson.scattered, step), variant, lesson,
        trainer->syllabus->protocols[bands->regime][trainer->options->quick], .calm_visits = 0};
    exercise->recipe.seed = seed;
    return true;
}

static bool add_lesson(struct bands *bands, struct variant variant, int step, uint64_t seed)
{
    const struct trainer *trainer = bands->trainer;
    struct lesson most = trainer->syllabus->lesson(trainer->device, trainer->calibration, variant,
                                                   bands->type, bands->regime),
                  others = most;
    most.operations &= ~most.apart;
    others.operations &= most.apart;
    return add_exercise(bands, variant, most, step, seed) &&
           add_exercise(bands, variant, others, step, seed);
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
static bool add_turn(struct bands *bands, enum use first, enum use last, int step, uint64_t seed)
{
    const int64_t before = bands->count;
    for (unsigned transforms = 0; transforms <= TRANSFORM_MIRROR; transforms += TRANSFORM_MIRROR) {
        struct variants all = device_variants(bands->trainer->device, transforms);
        for (struct variant variant; variants_next(&variant, &all);)
            if (use_of(variant) >= first && use_of(variant) <= last &&
                !add_lesson(bands, variant, step, seed))
                return false;
    }
    if (bands->count > before)
        qsort(bands->exercises + before, (size_t)(bands->count - before), sizeof *bands->exercises,
              compare_exercises);
    return true;
}

/* Every other width comes first, so that a training cut short still spans them. The kernels without
 * shapes win most often and have no neighbours to learn from, so they get each width twice. */
static bool add_turns(struct bands *bands, enum use first, enum use last)
{
    const int count = bands->width_count;
    for (int turn = 0; turn < count; turn++) {
        const int step = 2 * turn < count ? 2 * turn : 2 * turn - ((count - 1) | 1);
        if (!add_turn(bands, first, last, step, 0) ||
            (first == USE_SHAPELESS && !add_turn(bands, first, first, count - 1 - step, 1)))
            return false;
    }
    return true;
}

/* Out of cache the time often runs out, so the most used kernels get all their widths first. */
static bool plan_exercises(struct bands *bands)
{
    const rsbg_options *options = bands->trainer->options;
    const int *widths = options->width_count
                            ? options->widths
                            : bands->trainer->syllabus->widths[bands->regime][options->quick];
    for (int n = 0; options->width_count ? n < options->width_count : widths[n] != NO_WIDTH; n++)
        bands->widths[bands->width_count++] = widths[n];
    if (bands->regime == REGIME_CACHE)
        return add_turns(bands, USE_SHAPELESS, USE_OTHER);
    return add_turns(bands, USE_SHAPELESS, USE_SQUARE) && add_turns(bands, USE_LINE, USE_LINE) &&
           add_turns(bands, USE_OTHER, USE_OTHER);
}

static rsbg_status prepare(struct bands *bands, rsbg_error *error)
{
    const struct trainer *trainer = bands->trainer;
    const struct sizes sizes = trainer_sizes(trainer);
    bands->bytes = sizes.bands[bands->regime];
    if (!plan_exercises(bands))
        return OUT_OF_MEMORY(error, "training");
    if (bands->regime == REGIME_CACHE || !sizes.eviction)
        return RSBG_OK;
    struct chiller *chiller = &bands->chiller;
    TRY(trainer->syllabus->open_reader(&chiller->evictor, trainer->device, sizes.eviction, error));
    return trainer->syllabus->open_reader(&chiller->yardstick, trainer->device, bands->bytes,
                                          error);
}

rsbg_status bands_train(struct bands *bands, int visits, double deadline, rsbg_error *error)
{
    if (!bands->bytes)
        TRY(prepare(bands, error));
    char stage[2 * NAME_SIZE];
    snprintf(stage, sizeof stage, "timing %s kernels %s cache", type_names[bands->type],
             bands->regime == REGIME_CACHE ? "in" : "out of");
    struct round round = {stage,
                          bands->exercises,
                          bands->count,
                          1,
                          bands->chiller.evictor.context ? &bands->chiller : NULL,
                          deadline};
    int64_t doubtful = 0;
    for (int64_t n = 0; n < bands->count; n++)
        doubtful += bands->exercises[n].calm_visits == 0;
    round.visits = doubtful > bands->count / 10 ? 1 : visits;
    return run_exercises(bands->trainer, &round, error);
}

void bands_destroy(struct bands *bands)
{
    reader_close(&bands->chiller.evictor);
    reader_close(&bands->chiller.yardstick);
    free(bands->exercises);
}
