#include "fake.h"

#include "api/devices.h"
#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "train/stages.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fake fake;

/* ---- Engines ---- */

struct fake_engine {
    struct engine base;
    struct fake_variant *variant;
    const rsbg_matrix *matrix;
    int threads, batches;
};

static rsbg_status multiply(struct engine *base, const struct product *product, rsbg_error *error)
{
    const struct fake_engine *engine = (struct fake_engine *)base;
    const rsbg_matrix *matrix = engine->matrix;
    fake.last_product = *product;
    if (product->on_device)
        return RSBG_OK;
    TRY(matrix_reference_product(matrix, product, error));
    int64_t length = product->op == RSBG_NO_TRANS ? matrix->pattern.rows : matrix->pattern.cols;
    int64_t last = element_offset(product->order, product->ldy, length - 1, product->vectors - 1);
    scalar_set(matrix->type, product->y, last,
               scalar_get(matrix->type, product->y, last) + engine->variant->error);
    return RSBG_OK;
}

static rsbg_status time_calls(struct engine *base, const struct product *product, int64_t calls,
                              bool upload, bool download, double *seconds, rsbg_error *error)
{
    struct fake_engine *engine = (struct fake_engine *)base;
    const struct fake_variant *variant = engine->variant;
    double each = engine->threads == 1 ? variant->one_thread_seconds : variant->seconds;
    each += variant == &fake.on_gpu ? 1e-6 * (upload + download) : 0;
    *seconds = (double)calls * each * (1 + variant->jitter * (engine->batches++ % 2));
    return multiply(base, product, error);
}

static rsbg_status update(struct engine *base, const struct view *view, rsbg_error *error)
{
    (void)base, (void)view, (void)error;
    fake.updates++;
    return RSBG_OK;
}

static void describe(const struct engine *base, rsbg_record *map)
{
    record_add_integer(map, "built_for_threads", ((const struct fake_engine *)base)->threads);
}

static void release(__attribute__((unused)) struct engine *base)
{
    fake.live_engines--;
}

/* ---- Devices ---- */

static const struct encoding blocks = {"blocks", .shapes = SHAPES_ALL,
                                       .triangles = TRIANGLES_EITHER},
                             csr = {"csr", .prefix = "csr"}, atomics = {"coo", .prefix = "atomics"},
                             slices = {"slices", .prefix = "slices", .height = 8},
                             gpu_csr = {"csr", .prefix = "gpu-csr"};
static const struct encoding *const on_cpu[] = {&blocks, &csr, &atomics, &slices, NULL};
static const struct encoding *const on_gpu[] = {&gpu_csr, NULL};

struct fake_variant *fake_variant(const char *name)
{
    for (int i = 0; i < FAKE_VARIANTS; i++)
        if (strcmp(fake.variants[i].predicted.name, name) == 0)
            return &fake.variants[i];
    assert_string_equal(name, fake.on_gpu.predicted.name);
    return &fake.on_gpu;
}

static rsbg_status build(struct engine **out, const struct problem *problem, struct variant wanted,
                         __attribute__((unused)) double fill, rsbg_error *error)
{
    static const struct engine_methods methods = {multiply, time_calls, update, describe, release};
    char name[NAME_SIZE];
    variant_name(name, wanted);
    struct fake_variant *variant = fake_variant(name);
    if (variant->crashes)
        raise(SIGKILL);
    if (variant->build_status)
        return FAIL(error, variant->build_status, "the build was refused");
    const struct view view = problem_view(problem);
    struct fake_engine *engine = engine_create(sizeof *engine, &methods, &view);
    if (!engine)
        return OUT_OF_MEMORY(error, "an engine");
    *engine =
        (struct fake_engine){engine->base, variant, problem->matrix, .threads = wanted.threads};
    engine->base.bytes = (int64_t)variant->predicted.bytes;
    engine->base.fill = variant->predicted.fill;
    variant->builds++;
    fake.builds++;
    if (++fake.live_engines > fake.most_live_engines)
        fake.most_live_engines = fake.live_engines;
    *out = &engine->base;
    return RSBG_OK;
}

/* Offers all that it has at once, whatever their transforms. */
static rsbg_status forecast(struct candidates *candidates, const struct problem *problem,
                            const struct view *view, struct variants variants,
                            const struct variant *pin, rsbg_error *error)
{
    (void)view, (void)pin;
    const bool gpu = variants.encodings == on_gpu;
    for (int i = 0; !variants.transforms && i < (gpu ? 1 : FAKE_VARIANTS); i++) {
        const struct candidate *predicted =
            gpu ? &fake.on_gpu.predicted : &fake.variants[i].predicted;
        struct candidate *candidate = candidates_add(candidates, predicted->variant);
        if (!candidate)
            return OUT_OF_MEMORY(error, "candidates");
        *candidate = *predicted;
        candidate->variant.threads = gpu ? 0 : problem->device->threads;
        candidate->seconds += gpu && problem->options->host_vectors ? 2e-6 : 0;
    }
    return RSBG_OK;
}

static rsbg_status open_cpu(struct device *device, const char *name, const rsbg_options *options,
                            rsbg_error *error)
{
    (void)name, (void)error;
    int threads = options->threads ? options->threads : FAKE_THREADS;
    *device = (struct device){&cpu_device,
                              "cpu",
                              {"cpu", "Fake CPU", "portable", .threads = threads},
                              .memory = FAKE_MEMORY,
                              .isa = ISA_PORTABLE,
                              .threads = threads};
    return RSBG_OK;
}

static rsbg_status open_gpu(struct device *device, const char *name, const rsbg_options *options,
                            rsbg_error *error)
{
    (void)options;
    if (!fake.has_gpu)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "%s: no card is plugged in", name);
    *device =
        (struct device){&gpu_device,           "hip:0",      {"hip", "Fake GPU", .software = "1.0"},
                        .memory = FAKE_MEMORY, .threads = 1, .gpu = (struct gpu *)&fake};
    fake.open_gpus++;
    return RSBG_OK;
}

static void close_gpu(struct device *device)
{
    fake.open_gpus -= device->gpu != NULL;
}

static rsbg_status time_reading(void *context, int64_t calls, double *seconds, rsbg_error *error)
{
    (void)context, (void)error;
    *seconds = 1e-3 * (double)calls;
    return RSBG_OK;
}

static rsbg_status open_reader(struct reader *reader, const struct device *device, int64_t bytes,
                               rsbg_error *error)
{
    (void)device, (void)error;
    *reader = (struct reader){time_reading, .close = free, .bytes = bytes};
    return RSBG_OK;
}

static const struct syllabus syllabus = {.open_reader = open_reader};

/* With these defined, the linker has no need of the real ones. */
const struct device_methods cpu_device = {open_cpu, .encodings = on_cpu, .forecast = forecast,
                                          build, &syllabus};
const struct device_methods gpu_device = {
    open_gpu, close_gpu, .encodings = on_gpu, .forecast = forecast, build, &syllabus};

rsbg_status train_course(struct trainer *trainer, __attribute__((unused)) unsigned types,
                         rsbg_error *error)
{
    for (int64_t n = 0; n < fake.exercise_count; n++)
        fake.exercises[n].calm_visits = 0;
    const struct round round = {"faking", fake.exercises, fake.exercise_count, 1,
                                .deadline = trainer->deadline};
    rsbg_status status = RSBG_OK;
    for (; trainer->pass <= fake.extra_passes && status == RSBG_OK; trainer->pass++)
        status = run_exercises(trainer, &round, error);
    return status;
}

/* Made-up times need no calm. */
__typeof__(gauge_await) fake_await __asm__("__wrap_gauge_await");

double fake_await(struct gauge *gauge, int threads)
{
    (void)gauge, (void)threads;
    return fake.disturbed_builds && fake.builds <= fake.disturbed_builds;
}

__typeof__(machine_waiting) fake_waiting __asm__("__wrap_machine_waiting");

double fake_waiting(int threads, double seconds)
{
    (void)threads, (void)seconds;
    return fake.busy && fake.builds >= fake.busy_from_build ? 0.5 : 0;
}

/* ---- Fixtures ---- */

static struct fake_variant variant_of(struct variant variant, double predicted_us, double true_us)
{
    const int area = variant.r * variant.c;
    struct fake_variant made = {
        .predicted = {variant, .r = variant.r, .c = variant.c, .padded = area > 1,
                      .repeatable = true, .fill = 1 + (area - 1) / 100.0, .bytes = 1000,
                      .traffic = {1000, 1200, 2000, 200}, .seconds = 1e-6 * predicted_us,
                      .build_seconds = 1e-3},
        .seconds = 1e-6 * true_us,
        .one_thread_seconds = 2e-6 * true_us};
    variant_name(made.predicted.name, variant);
    return made;
}

static struct variant shaped(const struct encoding *encoding, int r, int c)
{
    return (struct variant){encoding, r, .c = c};
}

static void list_variants(void)
{
    struct fake_variant *next = fake.variants;
    for (int r = 1; r <= MAX_BLOCK; r++)
        for (int c = 1; c <= MAX_BLOCK; c++) {
            *next = variant_of(shaped(&blocks, r, c), 8 + 0.11 * abs(r - 2) + 0.1 * abs(c - 2),
                               5 + 0.3 * abs(r - 6) + 0.2 * abs(c - 7));
            next++->predicted.dense_mflops = r == 8 && c == 8 ? 9000 : 1000;
        }
    *next = variant_of(shaped(&csr, 1, 1), 10, 10);
    next->predicted.build_seconds = 1e-5;
    next++->predicted.baseline = true;
    *next++ = variant_of((struct variant){&blocks, 3, 3, .transforms = TRANSFORM_MIRROR}, 9.5, 9.5);
    *next = variant_of(shaped(&atomics, 1, 1), 40, 40);
    next++->predicted.repeatable = false;
    *next = variant_of(shaped(&slices, 8, 1), 12, 12);
    fake.on_gpu = variant_of(shaped(&gpu_csr, 1, 1), 1, 1);
    fake.on_gpu.predicted.build_seconds = 0.1;
}

static int follow_progress(const rsbg_record *event, __attribute__((unused)) void *context)
{
    size_t used = strlen(fake.warnings);
    if (!rsbg_record_text(event, "warning"))
        return ++fake.reports == fake.cancel_at;
    snprintf(fake.warnings + used, sizeof fake.warnings - used, "%s\n",
             rsbg_record_text(event, "warning"));
    return 0;
}

int fake_set_up(__attribute__((unused)) void **state)
{
    fake = (struct fake){0};
    list_variants();
    snprintf(fake.folder, sizeof fake.folder, "%s/fake.XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(fake.folder));
    snprintf(fake.cache, sizeof fake.cache, "%s/cache", fake.folder);
    const struct recipe recipe = {GRAPH_BAND, RSBG_DOUBLE, .rows = 30, .cols = 20, .degree = 3};
    assert_ok(matrix_generate(&fake.matrix, &recipe, 1, NULL));
    assert_ok(rsbg_options_create(&fake.options, NULL));
    rsbg_options_set_progress(fake.options, follow_progress, NULL);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int fake_tear_down(__attribute__((unused)) void **state)
{
    matrix_destroy(fake.matrix);
    rsbg_options_free(fake.options);
    return nftw(fake.folder, remove_entry, 4, FTW_DEPTH) || fake.live_engines || fake.open_gpus;
}

void fake_option(const char *key, const char *value)
{
    assert_ok(rsbg_options_set(fake.options, key, value, NULL));
}

const rsbg_record *find_named(const rsbg_record *record, const char *key, const char *name)
{
    const rsbg_record *list = rsbg_record_get(record, key);
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        if (strcmp(rsbg_record_text(rsbg_record_at(list, i), "name"), name) == 0)
            return rsbg_record_at(list, i);
    return NULL;
}
