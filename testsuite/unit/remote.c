/* Matrices from arrays on a GPU. Usage: remote DEVICE, such as hip:0. */
#include "lender.h"
#include "unit.h"

#include "gpu/device.h"
#include "gpu/encodings.h"
#include "gpu/remote.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct device device;
static void *stream;

/* A lender's arrays on the device, with nothing to spare, and the matrix of them. */
struct far {
    struct lender lender;
    void *arrays[3];
    rsbg_matrix *matrix;
};

static void upload(const struct far *far, int n)
{
    assert_ok(device.gpu->module->copy(far->arrays[n], far->lender.arrays[n], far->lender.bytes[n],
                                       true, stream, NULL));
}

static rsbg_status import(struct far *far, rsbg_error *error)
{
    const struct lender *l = &far->lender;
    for (int n = 0; n < 3; n++) {
        if (!far->arrays[n])
            assert_ok(
                device.gpu->module->acquire(RESOURCE_MEMORY, &far->arrays[n], l->bytes[n], NULL));
        upload(far, n);
    }
    return rsbg_matrix_from_device_csr(&far->matrix, l->oracle.type, l->oracle.rows, l->oracle.cols,
                                       l->entries, far->arrays[0], far->arrays[1], far->arrays[2],
                                       l->flags, stream, NULL, error);
}

static struct far far_of(struct lender lender)
{
    struct far far = {.lender = lender};
    assert_ok(import(&far, NULL));
    return far;
}

static struct lender plain_lender(enum symmetry symmetry)
{
    return lender_create((struct oracle){RSBG_DOUBLE, symmetry, 90, .cols = 90}, TEXTURE_NODES, 9,
                         0);
}

static void give_values(struct far *far)
{
    upload(far, 2);
    assert_ok(rsbg_matrix_set_device_values(far->matrix, far->arrays[2], stream, NULL));
}

static void far_destroy(struct far *far)
{
    rsbg_matrix_free(far->matrix);
    for (int n = 0; n < 3; n++)
        device.gpu->module->release(RESOURCE_MEMORY, far->arrays[n]);
    lender_destroy(&far->lender);
}

static rsbg_plan *plan_of(const rsbg_matrix *matrix, rsbg_options options)
{
    rsbg_plan *plan;
    rsbg_error error;
    if (rsbg_plan_create(&plan, matrix, NULL, &options, &error))
        fail_msg("%s", error.message);
    return plan;
}

static void check_through_updates(struct far *far, rsbg_plan *plan)
{
    for (uint64_t round = 0; round < 2; round++) {
        lender_check(&far->lender, plan, round);
        lender_redraw(&far->lender, round + 7);
        give_values(far);
        assert_ok(rsbg_plan_update(plan, far->matrix, NULL));
    }
    lender_check(&far->lender, plan, 2);
    rsbg_plan_free(plan);
}

TEST(the_first_variant_of_each_family_is_exact_through_updates)
{
    for (int n = 0; n < 8; n++) {
        const enum symmetry symmetry = n < 5 ? SYMMETRY_GENERAL : (enum symmetry)(n - 4);
        const unsigned flags = (n & 1 ? RSBG_ONE_BASED : 0) | (n % 3 == 2 ? RSBG_INDEX_64 : 0);
        const struct oracle oracle = {(rsbg_type)(n % TYPE_COUNT), symmetry, 77,
                                      .cols = symmetry ? 77 : 95};
        struct far far = far_of(lender_create(oracle, (enum texture)(n % TEXTURE_COUNT), 6, flags));
        assert_true(matrix_is_remote(far.matrix));
        for (const struct encoding *const *e = gpu_device.encodings; *e; e++) {
            rsbg_options options = {.op = n == 4, .updates = n % 2, .repeatable = false};
            if (((*e)->vendor && strcmp((*e)->vendor, device.identity.kind) != 0) ||
                ((*e)->triangles == TRIANGLES_ONE && !symmetry) ||
                !is_present(gpu_variant_of((struct variant){.encoding = *e}),
                            &device.gpu->properties))
                continue;
            snprintf(options.family, NAME_SIZE, "%s", (*e)->family);
            check_through_updates(&far, plan_of(far.matrix, options));
        }
        far_destroy(&far);
    }
}

static void assert_same_predictions(const rsbg_matrix *there, const rsbg_matrix *here)
{
    rsbg_options options = {0};
    rsbg_record *rankings[2];
    snprintf(options.device, NAME_SIZE, "%s", device.name);
    assert_ok(rsbg_predict(&rankings[0], there, NULL, NULL, NULL));
    assert_ok(rsbg_predict(&rankings[1], here, NULL, &options, NULL));
    const rsbg_record *a = rsbg_record_get(rankings[0], "candidates"),
                      *b = rsbg_record_get(rankings[1], "candidates");
    assert_in_range(rsbg_record_count(a), 64, rsbg_record_count(b));
    for (int64_t k = 0; k < rsbg_record_count(b); k++) {
        const rsbg_record *first = rsbg_record_at(a, k), *second = rsbg_record_at(b, k);
        assert_true(
            fabs(rsbg_record_number(first, "seconds") / rsbg_record_number(second, "seconds") - 1) <
            1e-6);
    }
    rsbg_record_free(rankings[0]);
    rsbg_record_free(rankings[1]);
}

TEST(samples_on_the_device_predict_as_those_on_the_host_and_nothing_is_fetched)
{
    for (enum texture texture = 0; texture < TEXTURE_COUNT; texture++) {
        const struct oracle oracle = {RSBG_DOUBLE, SYMMETRY_GENERAL, 3001, .cols = 70001};
        struct far far = far_of(lender_create(oracle, texture, 9, 0));
        assert_same_predictions(far.matrix, far.lender.oracle.matrix);
        rsbg_plan *plan = plan_of(far.matrix, (rsbg_options){0});
        assert_ok(rsbg_plan_update(plan, far.matrix, NULL));
        assert_true(far.matrix->remote->lacks_pattern && far.matrix->remote->lacks_values);
        rsbg_plan_free(plan);
        far_destroy(&far);
    }
}

/* Each on a fresh matrix, so that none profits from what another has fetched. */
static double ask(const rsbg_matrix *matrix, int question)
{
    double answer[90 * 90] = {0};
    rsbg_record *record = NULL;
    if (question == 0)
        assert_ok(rsbg_matrix_norm(matrix, RSBG_NORM_ONE, answer, NULL));
    else if (question == 1)
        assert_ok(rsbg_matrix_diagonal(matrix, answer, NULL));
    else if (question == 2)
        assert_ok(rsbg_matrix_export(matrix, NULL, NULL, answer, 0, NULL));
    else if (question == 3)
        assert_ok(rsbg_matrix_describe(&record, matrix, NULL));
    else
        assert_ok(rsbg_triangle_predict(&record, matrix, 0, NULL, NULL, NULL));
    double sum =
        record ? rsbg_record_number(record, question == 3 ? "upper_bandwidth" : "seconds") : 0;
    for (int k = 0; k < COUNT_OF(answer); k++)
        sum += (k + 1) * fabs(answer[k]);
    rsbg_record_free(record);
    return sum;
}

TEST(the_host_sees_the_latest_values)
{
    for (int question = 0; question < 5; question++) {
        struct far far = far_of(plain_lender(SYMMETRY_GENERAL));
        for (uint64_t round = 0; round < 2; round++) {
            assert_true(ask(far.matrix, question) == ask(far.lender.oracle.matrix, question));
            assert_true(ask(far.matrix, question) > 0);
            lender_redraw(&far.lender, round + 5);
            give_values(&far);
        }
        far_destroy(&far);
    }
}

TEST(plans_and_values_cross_between_host_and_device)
{
    struct far far = far_of(plain_lender(SYMMETRY_GENERAL));
    rsbg_options here = {.device = "cpu"}, there = {0};
    snprintf(there.device, NAME_SIZE, "%s", device.name);
    check_through_updates(&far, plan_of(far.matrix, here));
    check_through_updates(&far, plan_of(far.lender.oracle.matrix, there));
    rsbg_plan *plan = plan_of(far.matrix, there);
    for (uint64_t round = 0; round < 2; round++) {
        lender_redraw(&far.lender, round + 3);
        assert_ok(rsbg_matrix_set_values(far.matrix, far.lender.arrays[2], NULL));
        assert_ok(rsbg_plan_update(plan, round ? far.lender.oracle.matrix : far.matrix, NULL));
        lender_check(&far.lender, plan, round);
    }
    struct far other = far_of(plain_lender(SYMMETRY_SYMMETRIC));
    assert_int_equal(rsbg_plan_update(plan, other.matrix, NULL), RSBG_ERROR_ARGUMENT);
    far_destroy(&other);
    check_through_updates(&far, plan);
    far_destroy(&far);
}

TEST(values_that_lose_their_symmetry_get_a_general_plan)
{
    struct far far = far_of(plain_lender(SYMMETRY_SYMMETRIC));
    rsbg_plan *plan = plan_of(far.matrix, (rsbg_options){0});
    double *values = far.lender.arrays[2], x[90] = {0}, y[90], one = 1, zero = 0;
    const int32_t *starts = far.lender.arrays[0], *columns = far.lender.arrays[1];
    const int32_t k = starts[89];
    values[k] = 100;
    give_values(&far);
    assert_ok(rsbg_plan_update(plan, far.matrix, NULL));
    x[89] = 1;
    assert_ok(rsbg_spmv(plan, RSBG_TRANS, &one, x, &zero, y, NULL));
    assert_true(columns[k] < 89 && y[columns[k]] == 100);
    rsbg_plan_free(plan);
    far_destroy(&far);
}

static bool has_triangles(const struct far *far)
{
    rsbg_record *ranking;
    const rsbg_status status =
        rsbg_predict(&ranking, far->matrix, NULL, &(rsbg_options){.only_triangle = true}, NULL);
    rsbg_record_free(ranking);
    assert_true(far->matrix->remote->lacks_values);
    return status == RSBG_OK;
}

TEST(a_symmetry_is_found_if_exact_and_accepted_to_rounding_on_the_device)
{
    const double errors[] = {0, 4 * DBL_EPSILON, 1e-10};
    for (int n = 0; n < 2 * COUNT_OF(errors); n++) {
        struct far far = {plain_lender(SYMMETRY_SYMMETRIC), .matrix = NULL};
        const bool declared = n % 2;
        far.lender.flags = declared ? RSBG_SYMMETRIC : 0;
        assert_ok(import(&far, NULL));
        ((double *)far.lender.arrays[2])[((int32_t *)far.lender.arrays[0])[89]] += errors[n / 2];
        give_values(&far);
        assert_int_equal(has_triangles(&far), n / 2 <= declared);
        far_destroy(&far);
    }
}

TEST(codecs_and_reordering_work_from_the_device)
{
    static const char *const variants[] = {"gpu-slices-table", "gpu-2x2-float",
                                           "gpu-3x3-reordered-table", "gpu-slices-reordered"};
    for (int n = 0; n < COUNT_OF(variants); n++) {
        struct far far = far_of(plain_lender(SYMMETRY_GENERAL));
        rsbg_options options = {0};
        snprintf(options.variant, NAME_SIZE, "%s", variants[n]);
        check_through_updates(&far, plan_of(far.matrix, options));
        far_destroy(&far);
    }
}

static void swap_first_two(struct lender *lender)
{
    int32_t *columns = lender->arrays[1], column = columns[0];
    double *values = lender->arrays[2], value = values[0];
    columns[0] = columns[1], values[0] = values[1];
    columns[1] = column, values[1] = value;
}

TEST(unsorted_rows_take_the_way_through_the_host)
{
    struct far far = {plain_lender(SYMMETRY_GENERAL), .matrix = NULL};
    swap_first_two(&far.lender);
    assert_ok(import(&far, NULL));
    assert_false(matrix_is_remote(far.matrix));
    rsbg_plan *plan = plan_of(far.matrix, (rsbg_options){0});
    lender_redraw(&far.lender, 9);
    swap_first_two(&far.lender);
    give_values(&far);
    assert_ok(rsbg_plan_update(plan, far.matrix, NULL));
    lender_check(&far.lender, plan, 1);
    rsbg_plan_free(plan);
    far_destroy(&far);
}

static void assert_refused(rsbg_status status, const rsbg_error *error, const char *words)
{
    assert_int_equal(status, RSBG_ERROR_ARGUMENT);
    if (!strstr(error->message, words))
        fail_msg("'%s' is not in: %s", words, error->message);
}

TEST(bad_arrays_are_named)
{
    static const struct {
        int array, place, value;
        const char *words;
    } faults[] = {{1, 5, 90, "column index 90"},         {1, 0, -1, "column index -1"},
                  {0, 7, INT32_MAX, "before its start"}, {0, 7, -5, "before its start"},
                  {0, 90, 3, "starts run from"},         {2, 2 * 40 + 1, 0x40590000, "contradict"}};
    rsbg_error error;
    for (int n = 0; n < COUNT_OF(faults); n++) {
        struct far far = {plain_lender(SYMMETRY_SYMMETRIC), .matrix = NULL};
        ((int32_t *)far.lender.arrays[faults[n].array])[faults[n].place] = faults[n].value;
        assert_refused(import(&far, &error), &error, faults[n].words);
        far_destroy(&far);
    }
    struct far far = far_of(plain_lender(SYMMETRY_GENERAL));
    void **host = far.lender.arrays;
    rsbg_matrix *none;
    assert_refused(rsbg_matrix_from_device_csr(&none, RSBG_DOUBLE, 90, 90, far.lender.entries,
                                               host[0], host[1], host[2], 0, NULL, NULL, &error),
                   &error, "not in a GPU's memory");
    assert_refused(rsbg_matrix_set_device_values(far.matrix, host[2], stream, &error), &error,
                   "values is not in the memory");
    assert_refused(
        rsbg_matrix_set_device_values(far.lender.oracle.matrix, far.arrays[2], stream, &error),
        &error, "only a matrix from");
    far_destroy(&far);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_variant_of_each_family_is_exact_through_updates),
        cmocka_unit_test(samples_on_the_device_predict_as_those_on_the_host_and_nothing_is_fetched),
        cmocka_unit_test(the_host_sees_the_latest_values),
        cmocka_unit_test(plans_and_values_cross_between_host_and_device),
        cmocka_unit_test(values_that_lose_their_symmetry_get_a_general_plan),
        cmocka_unit_test(unsorted_rows_take_the_way_through_the_host),
        cmocka_unit_test(a_symmetry_is_found_if_exact_and_accepted_to_rounding_on_the_device),
        cmocka_unit_test(codecs_and_reordering_work_from_the_device),
        cmocka_unit_test(bad_arrays_are_named),
    };
    rsbg_error error = {.message = "name a GPU"};
    int previous;
    if (argc != 2 ||
        device_open(&device, &gpu_device, argv[1], options_or_defaults(NULL), &error) ||
        gpu_enter(device.gpu, &previous, &error) ||
        device.gpu->module->acquire(RESOURCE_STREAM, &stream, 0, &error)) {
        print_error("%s\n", error.message);
        return EXIT_FAILURE;
    }
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device.gpu->module->release(RESOURCE_STREAM, stream);
    device_close(&device);
    return failures;
}
