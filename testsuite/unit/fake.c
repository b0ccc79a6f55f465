#include "fake.h"

#include "base/error.h"
#include "base/record.h"
#include "base/scalar.h"
#include "measure/gauge.h"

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

static rsbg_status update(struct engine *base, const rsbg_matrix *matrix, rsbg_error *error)
{
    (void)base, (void)matrix, (void)error;
    fake.updates++;
    return RSBG_OK;
}

static void describe(const struct engine *base, rsbg_record *map)
{
    record_add_integer(map, "built_for_threads", ((const struct fake_engine *)base)->threads);
}

static void destroy(struct engine *base)
{
    fake.live_engines--;
    free(base);
}

/* ---- Planners ---- */

struct fake_variant *fake_variant(const char *name)
{
    for (int i = 0; i < FAKE_VARIANTS; i++)
        if (strcmp(fake.variants[i].predicted.name, name) == 0)
            return &fake.variants[i];
    assert_string_equal(name, fake.on_gpu.predicted.name);
    return &fake.on_gpu;
}

static rsbg_status build(const struct problem *problem, const struct candidate *candidate,
                         struct engine **out, rsbg_error *error)
{
    static const struct engine_methods methods = {multiply, time_calls, update, describe, destroy};
    struct fake_variant *variant = fake_variant(candidate->name);
    if (variant->crashes)
        raise(SIGKILL);
    if (variant->build_status)
        return FAIL(error, variant->build_status, "the build was refused");
    struct fake_engine *engine = malloc(sizeof *engine);
    if (!engine)
        return OUT_OF_MEMORY(error, "an engine");
    *engine =
        (struct fake_engine){{&methods, (int64_t)variant->predicted.bytes, variant->predicted.fill},
                             variant,
                             problem->matrix,
                             .threads = candidate->threads};
    variant->builds++;
    fake.builds++;
    if (++fake.live_engines > fake.most_live_engines)
        fake.most_live_engines = fake.live_engines;
    *out = &engine->base;
    return RSBG_OK;
}

static rsbg_status predict_on_cpu(const struct problem *problem, struct candidates *candidates,
                                  rsbg_error *error)
{
    for (int i = 0; i < FAKE_VARIANTS; i++) {
        struct candidate candidate = fake.variants[i].predicted;
        candidate.threads = problem->device->threads;
        if (!candidates_add(candidates, &candidate))
            return OUT_OF_MEMORY(error, "candidates");
    }
    return RSBG_OK;
}

static rsbg_status predict_on_gpu(const struct problem *problem, struct candidates *candidates,
                                  rsbg_error *error)
{
    struct candidate candidate = fake.on_gpu.predicted;
    candidate.seconds += problem->options->host_vectors ? 2e-6 : 0;
    return candidates_add(candidates, &candidate) ? RSBG_OK : OUT_OF_MEMORY(error, "candidates");
}

static rsbg_status train(struct trainer *trainer, rsbg_error *error)
{
    return trainer_run(trainer, "faking", fake.exercises, fake.exercise_count, trainer->deadline,
                       error);
}

/* With these defined, the linker has no need of the real ones. */
const struct planner cpu_planner = {predict_on_cpu, build, train};
const struct planner gpu_planner = {predict_on_gpu, build, train};

/* ---- Devices ---- */

__typeof__(device_open_cpu) fake_open_cpu __asm__("__wrap_device_open_cpu");
__typeof__(device_open_gpu) fake_open_gpu __asm__("__wrap_device_open_gpu");
__typeof__(device_close) fake_close __asm__("__wrap_device_close");

rsbg_status fake_open_cpu(struct device *device, const struct machine *host,
                          const rsbg_options *options, rsbg_error *error)
{
    (void)host;
    (void)error;
    int threads = options->threads ? options->threads : FAKE_THREADS;
    *device = (struct device){"cpu",
                              {"cpu", "Fake CPU", "portable", .threads = threads},
                              .memory = FAKE_MEMORY,
                              .isa = ISA_PORTABLE,
                              .threads = threads};
    return RSBG_OK;
}

rsbg_status fake_open_gpu(struct device *device, const char *name, const rsbg_options *options,
                          rsbg_error *error)
{
    (void)options;
    if (!fake.has_gpu)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "%s: no card is plugged in", name);
    *device = (struct device){"hip:0",
                              {"hip", "Fake GPU", .software = "1.0"},
                              .memory = FAKE_MEMORY,
                              .threads = 1,
                              .gpu = (struct gpu *)&fake};
    fake.open_gpus++;
    return RSBG_OK;
}

void fake_close(struct device *device)
{
    fake.open_gpus -= device->gpu != NULL;
}

/* Made-up times need no calm. */
__typeof__(gauge_await) fake_await __asm__("__wrap_gauge_await");

void fake_await(struct gauge *gauge, int threads)
{
    (void)gauge, (void)threads;
}

__typeof__(machine_waiting) fake_waiting __asm__("__wrap_machine_waiting");

double fake_waiting(int threads, double seconds)
{
    (void)threads, (void)seconds;
    return fake.busy && fake.builds >= fake.busy_from_build ? 0.5 : 0;
}

/* ---- Fixtures ---- */

static struct fake_variant variant_of(const char *name, const char *family, int r, int c,
                                      double predicted_us, double true_us)
{
    struct fake_variant variant = {.predicted = {.r = r,
                                                 .c = c,
                                                 .padded = r * c > 1,
                                                 .repeatable = true,
                                                 .fill = 1 + (r * c - 1) / 100.0,
                                                 .bytes = 1000,
                                                 .traffic = {1000, 1200, 2000, 200},
                                                 .seconds = 1e-6 * predicted_us,
                                                 .build_seconds = 1e-3},
                                   .seconds = 1e-6 * true_us,
                                   .one_thread_seconds = 2e-6 * true_us};
    snprintf(variant.predicted.name, NAME_SIZE, "%s", name);
    snprintf(variant.predicted.family, NAME_SIZE, "%s", family);
    return variant;
}

static void list_variants(void)
{
    struct fake_variant *next = fake.variants;
    for (int r = 1; r <= MAX_BLOCK; r++)
        for (int c = 1; c <= MAX_BLOCK; c++) {
            const char name[] = {(char)('0' + r), 'x', (char)('0' + c), '\0'};
            *next = variant_of(name, "blocks", r, c, 8 + 0.11 * abs(r - 2) + 0.1 * abs(c - 2),
                               5 + 0.3 * abs(r - 6) + 0.2 * abs(c - 7));
            next++->predicted.dense_mflops = r == 8 && c == 8 ? 9000 : 1000;
        }
    *next = variant_of("csr", "csr", 1, 1, 10, 10);
    next->predicted.build_seconds = 1e-5;
    next++->predicted.baseline = true;
    *next = variant_of("3x3-sym", "blocks", 3, 3, 9.5, 9.5);
    next++->predicted.triangle = true;
    *next = variant_of("atomics", "coo", 1, 1, 40, 40);
    next++->predicted.repeatable = false;
    *next = variant_of("slices", "slices", 8, 1, 12, 12);
    fake.on_gpu = variant_of("gpu-csr", "csr", 1, 1, 1, 1);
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
