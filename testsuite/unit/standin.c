/* What a GPU's owner relies on and cannot see, read from the stand-in's ledger. */
#include "../standin/standin.h"
#include "unit.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "gpu/model/layout.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STANDIN_FOLDER "testsuite/standin/.libs" /* tests run in the build folder */

enum { SIDE = 601 };

static const char *const variants[] = {
    "gpu-balanced",   "gpu-3x3-free", "rocsparse-adaptive", "rocsparse-gebsr-2x3",
#if HAVE_ROCSPARSE_LRB
    "rocsparse-lrb",
#endif
#if HAVE_ROCSPARSE_SELL
    "rocsparse-sell",
#endif
};
static const double one = 1, zero = 0;

static struct ledger *ledger;
static const struct gpu_module *module;
static rsbg_matrix *matrix;

static rsbg_options options_for(const char *device, const char *variant)
{
    rsbg_options options = {0};
    snprintf(options.device, NAME_SIZE, "%s", device);
    snprintf(options.variant, NAME_SIZE, "%s", variant);
    return options;
}

static void assert_fails(rsbg_status status, const rsbg_error *error, rsbg_status expected,
                         const char *words)
{
    assert_int_equal(status, expected);
    if (!strstr(error->message, words))
        fail_msg("'%s' is not in: %s", words, error->message);
}

/* The matrix's arrays on the device. */
static void *arrays[3];

static rsbg_status import_from_device(rsbg_matrix **out, rsbg_error *error)
{
    return rsbg_matrix_from_device_csr(out, RSBG_DOUBLE, SIDE, SIDE, rsbg_matrix_entries(matrix),
                                       arrays[0], arrays[1], arrays[2], 0, NULL, NULL, error);
}

static rsbg_status plan_from(bool device, const rsbg_options *options, rsbg_error *error)
{
    rsbg_matrix *far = NULL;
    rsbg_plan *plan = NULL;
    rsbg_status status = device ? import_from_device(&far, error) : RSBG_OK;
    if (status == RSBG_OK)
        status = rsbg_plan_create(&plan, device ? far : matrix, NULL, options, error);
    if (status == RSBG_OK)
        status = rsbg_plan_update(plan, device ? far : matrix, error);
    rsbg_plan_free(plan);
    rsbg_matrix_free(far);
    return status;
}

TEST(running_out_of_device_memory_anywhere_is_an_error_that_leaks_nothing)
{
    for (int n = 0; n < 2 * COUNT_OF(variants); n++) {
        const rsbg_options options = options_for("hip", variants[n / 2]);
        int failures = 0;
        for (int64_t allowed = 0, failing = 0; ledger->allocations >= failing; allowed++) {
            char number[32];
            failing = ledger->allocations + allowed + 1;
            rsbg_error error;
            snprintf(number, sizeof number, "%lld", (long long)failing);
            setenv("STANDIN_FAIL_AT", number, 1);
            const rsbg_status status = plan_from(n % 2, &options, &error);
            if (status != RSBG_OK) {
                assert_fails(status, &error, RSBG_ERROR_MEMORY, "out of GPU memory");
                failures++;
            }
            assert_int_equal(ledger->alive, COUNT_OF(arrays));
        }
        assert_true(failures >= 10);
    }
}

static void check_queued(rsbg_plan *plan, void *x, void *y, void *stream)
{
    const struct ledger before = *ledger;
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_TRANS; op++) {
        assert_ok(rsbg_spmv_device(plan, op, &one, x, &zero, y, stream, NULL));
        assert_ok(
            rsbg_spmm_device(plan, op, RSBG_ROW_MAJOR, 2, &one, x, 2, &one, y, 2, stream, NULL));
    }
    assert_int_equal(ledger->allocations, before.allocations);
    assert_int_equal(ledger->waits, before.waits);
    assert_in_range(ledger->launches - before.launches, 4, 4 * 2 * 4);
    assert_int_equal(ledger->stream_changes - before.stream_changes, 1);
    assert_ptr_equal(ledger->last_stream, stream);
}

TEST(products_on_device_pointers_keep_to_the_stream_and_neither_wait_nor_allocate)
{
    void *x, *y, *stream;
    assert_ok(module->acquire(RESOURCE_MEMORY, &x, sizeof(double[2][SIDE]), NULL));
    assert_ok(module->acquire(RESOURCE_MEMORY, &y, sizeof(double[2][SIDE]), NULL));
    assert_ok(module->acquire(RESOURCE_STREAM, &stream, 0, NULL));
    for (int n = 0; n < COUNT_OF(variants); n++) {
        const rsbg_options options = options_for("hip", variants[n]);
        rsbg_plan *plan;
        assert_ok(rsbg_plan_create(&plan, matrix, NULL, &options, NULL));
        check_queued(plan, x, y, stream);
        rsbg_plan_free(plan);
    }
    module->release(RESOURCE_MEMORY, x);
    module->release(RESOURCE_MEMORY, y);
    module->release(RESOURCE_STREAM, stream);
}

TEST(so_do_new_values_from_the_device)
{
    static const char *const names[] = {"gpu-balanced", "gpu-3x3-free", "rocsparse-csr",
                                        "rocsparse-coo"};
    rsbg_matrix *far;
    void *stream;
    assert_ok(module->acquire(RESOURCE_STREAM, &stream, 0, NULL));
    assert_ok(import_from_device(&far, NULL));
    for (int n = 0; n < COUNT_OF(names); n++) {
        rsbg_options options = options_for("hip", names[n]);
        rsbg_plan *plan;
        options.updates = true;
        options.op = n == 1 ? RSBG_TRANS : RSBG_NO_TRANS;
        assert_ok(rsbg_plan_create(&plan, far, NULL, &options, NULL));
        const struct ledger before = *ledger;
        assert_ok(rsbg_matrix_set_device_values(far, arrays[2], stream, NULL));
        assert_ok(rsbg_plan_update(plan, far, NULL));
        assert_int_equal(ledger->allocations, before.allocations);
        assert_int_equal(ledger->waits, before.waits);
        assert_int_equal(ledger->stream_changes - before.stream_changes, 1);
        assert_ptr_equal(ledger->last_stream, stream);
        rsbg_plan_free(plan);
    }
    rsbg_matrix_free(far);
    module->release(RESOURCE_STREAM, stream);
}

TEST(any_gpu_can_be_chosen_and_the_callers_stays_current)
{
    static double x[SIDE], y[SIDE];
    rsbg_options options = options_for("hip:1", "");
    rsbg_plan *plan;
    rsbg_error error;
    int current;
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, &options, NULL));
    assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &one, x, &zero, y, NULL));
    assert_int_equal(ledger->last_device, 1);
    rsbg_plan_free(plan);
    assert_ok(module->enter(0, &current, NULL));
    assert_int_equal(current, 0);
    options = options_for("hip:2", "");
    assert_fails(rsbg_plan_create(&plan, matrix, NULL, &options, &error), &error,
                 RSBG_ERROR_UNAVAILABLE, "the last is hip:1");
}

TEST(a_gpu_that_our_kernels_were_not_built_for_gets_the_vendors)
{
    static double x[2 * SIDE] = {1}, y[2 * SIDE], expected[SIDE];
    const rsbg_options options = options_for("hip", "");
    rsbg_plan *plan;
    rsbg_error error;
    setenv("STANDIN_ARCHITECTURE", "gfx9999:xnack+", 1);
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, NULL, NULL));
    assert_ok(rsbg_spmv(plan, RSBG_TRANS, &one, x, &zero, expected, NULL));
    rsbg_plan_free(plan);
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, &options, NULL));
    assert_ok(rsbg_spmv(plan, RSBG_TRANS, &one, x, &zero, y, NULL));
    for (int row = 0; row < SIDE; row++)
        assert_true(y[row] == expected[row]);
    assert_fails(rsbg_spmm_device(plan, RSBG_NO_TRANS, RSBG_ROW_MAJOR, 2, &one, x, 2, &zero, y, 2,
                                  NULL, &error),
                 &error, RSBG_ERROR_UNAVAILABLE, "not built for gfx9999:xnack+");
    rsbg_plan_free(plan);
}

/* The module was built for "any standin:xnack- picky:sramecc+:xnack+". */
TEST(kernels_run_where_every_feature_of_their_target_agrees)
{
    static const struct {
        const char *name;
        bool runs;
    } gpus[] = {{"any", true},
                {"any:sramecc-:xnack+", true},
                {"an", false},
                {"anyone", false},
                {"standin:sramecc+:xnack-", true},
                {"standin:sramecc+:xnack+", false},
                {"standin", false},
                {"picky:sramecc+:xnack+", true},
                {"picky:sramecc-:xnack+", false},
                {"picky:sramecc+:xnack-", false},
                {"other:sramecc+:xnack-", false}};
    for (int n = 0; n < COUNT_OF(gpus); n++) {
        struct gpu_properties properties;
        setenv("STANDIN_ARCHITECTURE", gpus[n].name, 1);
        assert_ok(module->describe(0, &properties, NULL));
        if (properties.own_kernels != gpus[n].runs)
            fail_msg("our kernels are %s for %s", gpus[n].runs ? "refused" : "taken", gpus[n].name);
    }
}

TEST(later_algorithms_are_offered_just_where_the_library_has_them)
{
    static const char *const names[] = {"rocsparse-lrb", "rocsparse-nnzsplit", "rocsparse-sell"};
    static const bool there[] = {HAVE_ROCSPARSE_LRB, HAVE_ROCSPARSE_NNZSPLIT, HAVE_ROCSPARSE_SELL};
    for (int n = 0; n < COUNT_OF(names); n++) {
        const rsbg_options options = options_for("hip", names[n]);
        rsbg_error error;
        const rsbg_status status = plan_from(false, &options, &error);
        if (there[n])
            assert_ok(status);
        else
            assert_fails(status, &error, RSBG_ERROR_ARGUMENT, names[n]);
    }
}

/* With y = 2 op(A) x + 3 y, on a y that takes atomic additions and on one that does not. */
static void check_fine_grained(const rsbg_matrix *a, const char *variant, rsbg_transpose op)
{
    const double alpha = 2, beta = 3;
    const rsbg_options options = options_for("hip", variant);
    double *x, *y[2];
    rsbg_plan *plan;
    assert_ok(rsbg_plan_create(&plan, a, NULL, &options, NULL));
    assert_ok(module->acquire(RESOURCE_MEMORY, (void **)&x, sizeof(double[3][SIDE]), NULL));
    for (int n = 0; n < 3 * SIDE; n++)
        x[n] = n % SIDE % 7 + 1;
    y[0] = x + SIDE;
    y[1] = y[0] + SIDE;
    ledger->fine_grained = (const char *)y[1];
    ledger->fine_grained_bytes = sizeof(double[SIDE]);
    const int64_t allocations = ledger->allocations;
    for (int n = 0; n < 2; n++)
        assert_ok(rsbg_spmv_device(plan, op, &alpha, x, &beta, y[n], NULL, NULL));
    ledger->fine_grained_bytes = 0;
    assert_int_equal(ledger->allocations, allocations);
    for (int row = 0; row < SIDE; row++)
        if (!(fabs(y[1][row] - y[0][row]) <= 1e-10))
            fail_msg("%s, row %d: %g for %g", variant, row, y[1][row], y[0][row]);
    module->release(RESOURCE_MEMORY, x);
    rsbg_plan_free(plan);
}

TEST(no_addition_is_lost_on_fine_grained_memory)
{
    rsbg_matrix *symmetric;
    assert_ok(rsbg_matrix_generate(&symmetric, "band:rows=601,symmetry=symmetric", NULL, NULL));
    check_fine_grained(symmetric, "gpu-2x2-sym", RSBG_NO_TRANS);
    rsbg_matrix_free(symmetric);
    for (int n = 0; n < 2 * COUNT_OF(variants); n++)
        check_fine_grained(matrix, variants[n / 2], n % 2 ? RSBG_TRANS : RSBG_NO_TRANS);
    check_fine_grained(matrix, "rocsparse-csr", RSBG_TRANS);
}

static void check_estimate(const rsbg_matrix *sample, const char *variant)
{
    const rsbg_options options = options_for("hip", variant);
    rsbg_record *ranking, *built;
    rsbg_plan *plan;
    assert_ok(rsbg_predict(&ranking, sample, NULL, &options, NULL));
    assert_ok(rsbg_plan_create(&plan, sample, NULL, &options, NULL));
    assert_ok(rsbg_plan_describe(&built, plan, NULL));
    const rsbg_record *predicted = rsbg_record_at(rsbg_record_get(ranking, "candidates"), 0);
    const double fill = rsbg_record_number(predicted, "fill") / rsbg_record_number(built, "fill");
    const double bytes =
        rsbg_record_number(predicted, "bytes") / rsbg_record_number(built, "bytes");
    const double allowance = rsbg_record_number(built, "fill") < 1.5 ? 1 : 10; /* if hopeless */
    if (!(fabs(fill - 1) <= 0.03 * allowance && fabs(bytes - 1) <= 0.05 * allowance))
        fail_msg("%s: %.3f of the fill and %.3f of the bytes were predicted", variant, fill, bytes);
    rsbg_record_free(ranking);
    rsbg_record_free(built);
    rsbg_plan_free(plan);
}

TEST(fill_and_bytes_are_predicted_as_they_are_built)
{
    static const char *const recipes[] = {
        "mesh:rows=6000,block=3,eliminated=0.03,symmetry=symmetric",
        "stencil:rows=27000,degree=7,symmetry=symmetric"};
    static const char *const names[] = {"gpu-1x1",      "gpu-3x3",          "gpu-3x3-free",
                                        "gpu-3x1-free", "gpu-3x3-free-sym", "gpu-diagonals",
                                        "gpu-balanced", "rocsparse-ell",    "rocsparse-gebsr-2x3"};
    for (int n = 0; n < COUNT_OF(recipes); n++) {
        rsbg_matrix *sample;
        assert_ok(rsbg_matrix_generate(&sample, recipes[n], NULL, NULL));
        for (int k = 0; k < COUNT_OF(names); k++)
            check_estimate(sample, names[k]);
        rsbg_matrix_free(sample);
    }
    rsbg_matrix *flat; /* its last block row has one row */
    assert_ok(rsbg_matrix_generate(&flat, "dense:rows=25,cols=3000", NULL, NULL));
    check_estimate(flat, "gpu-6x2");
    rsbg_matrix_free(flat);
}

static void check_slices(const rsbg_matrix *sample, const struct device *device, const char *name,
                         bool many)
{
    rsbg_options options = options_for("hip", name);
    const struct view view = view_of(sample, 2);
    struct variant variant;
    struct gpu_study study;
    rsbg_record *built;
    rsbg_plan *plan;
    options.vectors = many ? 8 : 1;
    assert_true(variant_parse(&variant, name, device_variants(device, 0)));
    assert_ok(gpu_study_of(&study, &view, &device->gpu->properties, NULL));
    assert_ok(rsbg_plan_create(&plan, sample, NULL, &options, NULL));
    assert_ok(rsbg_plan_describe(&built, plan, NULL));
    const struct gpu_layout layout =
        gpu_layout_of(&study, gpu_variant_of(variant), &(struct variety){0}, many);
    if (!(fabs(layout.slices / rsbg_record_number(built, "slices") - 1) <= 0.25))
        fail_msg("%s: %g slices were predicted for %g", name, layout.slices,
                 rsbg_record_number(built, "slices"));
    assert_int_equal(layout.joins, rsbg_record_number(built, "pieces_of_long_rows") > 0);
    rsbg_record_free(built);
    rsbg_plan_free(plan);
}

TEST(slices_are_predicted_as_they_are_built)
{
    static const char *const recipes[] = {"mesh:rows=1500,block=3,degree=14,eliminated=0.03",
                                          "circuit:rows=9000,degree=6",
                                          "random:rows=12,cols=30000,degree=3000"};
    static const char *const names[] = {"gpu-1x1", "gpu-balanced", "gpu-3x3", "gpu-1x4",
                                        "gpu-3x1-free"};
    struct device device;
    assert_ok(device_open(&device, &gpu_device, "hip", options_or_defaults(NULL), NULL));
    for (int n = 0; n < COUNT_OF(recipes); n++) {
        rsbg_matrix *sample;
        assert_ok(rsbg_matrix_generate(&sample, recipes[n], NULL, NULL));
        for (int k = 0; k < COUNT_OF(names); k++)
            check_slices(sample, &device, names[k], (n + k) % 2);
        rsbg_matrix_free(sample);
    }
    device_close(&device);
}

static int forget_settings(__attribute__((unused)) void **state)
{
    return unsetenv("STANDIN_FAIL_AT") || unsetenv("STANDIN_ARCHITECTURE");
}

static int load(__attribute__((unused)) void **state)
{
    setenv("RSBG_MODULE_PATH", STANDIN_FOLDER, 1);
    void *handle = dlopen(STANDIN_FOLDER "/rsb-gpu-hip.so", RTLD_NOW);
    if (!handle || !(ledger = dlsym(handle, "standin_ledger")) ||
        !(module = dlsym(handle, "rsbg_gpu_module")) ||
        rsbg_matrix_generate(&matrix, "power-law:rows=601,degree=12", NULL, NULL) != RSBG_OK)
        return 1;
    for (int n = 0; n < COUNT_OF(arrays); n++) /* the stand-in's memory is the host's */
        if (module->acquire(RESOURCE_MEMORY, &arrays[n], 8 * rsbg_matrix_entries(matrix), NULL))
            return 1;
    return rsbg_matrix_export(matrix, arrays[0], arrays[1], arrays[2], 0, NULL) != RSBG_OK;
}

static int unload(__attribute__((unused)) void **state)
{
    for (int n = 0; n < COUNT_OF(arrays); n++)
        module->release(RESOURCE_MEMORY, arrays[n]);
    rsbg_matrix_free(matrix);
    return 0;
}

#define CASE(name) cmocka_unit_test_teardown(name, forget_settings)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(running_out_of_device_memory_anywhere_is_an_error_that_leaks_nothing),
        CASE(products_on_device_pointers_keep_to_the_stream_and_neither_wait_nor_allocate),
        CASE(so_do_new_values_from_the_device),
        CASE(slices_are_predicted_as_they_are_built),
        CASE(any_gpu_can_be_chosen_and_the_callers_stays_current),
        CASE(a_gpu_that_our_kernels_were_not_built_for_gets_the_vendors),
        CASE(kernels_run_where_every_feature_of_their_target_agrees),
        CASE(later_algorithms_are_offered_just_where_the_library_has_them),
        CASE(no_addition_is_lost_on_fine_grained_memory),
        CASE(fill_and_bytes_are_predicted_as_they_are_built),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
