/* A plan's set-up does no more than it can repay. Work is counted here, and never timed. */
#include "lender.h"
#include "unit.h"

#include "cpu/rsb/survey.h"

#include <stdatomic.h>
#include <stdio.h>

static _Atomic int64_t entries_tried, bytes_allocated;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(survey_tally) __real_survey_tally, __wrap_survey_tally;
int __real_posix_memalign(void **out, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **out, size_t alignment, size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);

rsbg_status __wrap_survey_tally(struct tally regions[REGIONS], struct survey *survey,
                                struct format format, rsbg_error *error)
{
    entries_tried += survey->sampled;
    return __real_survey_tally(regions, survey, format, error);
}

int __wrap_posix_memalign(void **out, size_t alignment, size_t bytes)
{
    bytes_allocated += (int64_t)bytes;
    return __real_posix_memalign(out, alignment, bytes);
}

void *__wrap_calloc(size_t count, size_t size)
{
    bytes_allocated += (int64_t)(count * size);
    return __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char mesh[] = "mesh:rows=6000,block=3,degree=14,symmetry=symmetric";

static rsbg_matrix *generate(const char *recipe)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    return matrix;
}

static rsbg_plan *plan_of(const rsbg_matrix *matrix, rsbg_options options)
{
    rsbg_plan *plan;
    options.threads = 2;
    entries_tried = bytes_allocated = 0;
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, &options, NULL));
    return plan;
}

static rsbg_record *predict(const rsbg_matrix *matrix, rsbg_options options)
{
    rsbg_record *ranking;
    options.threads = 2;
    entries_tried = bytes_allocated = 0;
    assert_ok(rsbg_predict(&ranking, matrix, NULL, &options, NULL));
    return ranking;
}

TEST(pins_and_few_calls_are_looked_at_first)
{
    rsbg_matrix *matrix = generate(mesh);
    const int64_t entries = rsbg_matrix_entries(matrix);
    const rsbg_options cheap[] = {{.variant = "csr"}, {.calls = 3}, {.calls_unknown = true}};
    for (int n = 0; n < COUNT_OF(cheap); n++) {
        rsbg_plan *plan = plan_of(matrix, cheap[n]);
        assert_in_range(entries_tried, 0, entries / 32);
        assert_in_range(bytes_allocated, 1, 4 * entries);
        assert_string_equal(plan_variant(plan), "csr");
        rsbg_plan_free(plan);
    }
    rsbg_plan_free(plan_of(matrix, (rsbg_options){0}));
    const int64_t frugal = entries_tried;
    rsbg_record_free(predict(matrix, (rsbg_options){0}));
    assert_in_range(frugal, entries / 32, entries_tried / 4);
    rsbg_matrix_free(matrix);
}

/* Against the first of a full ranking. */
static double regret(const rsbg_matrix *matrix, rsbg_options options)
{
    rsbg_plan *plan = plan_of(matrix, options);
    rsbg_record *all = predict(matrix, options);
    snprintf(options.variant, NAME_SIZE, "%s", plan_variant(plan));
    rsbg_record *one = predict(matrix, options);
    const double ratio =
        rsbg_record_number(rsbg_record_at(rsbg_record_get(one, "candidates"), 0), "seconds") /
        rsbg_record_number(rsbg_record_at(rsbg_record_get(all, "candidates"), 0), "seconds");
    rsbg_record_free(all);
    rsbg_record_free(one);
    rsbg_plan_free(plan);
    return ratio;
}

TEST(a_small_sample_finds_a_variant_as_good_as_the_first)
{
    static const char *const recipes[] = {mesh,
                                          "mesh:rows=8000,block=4,eliminated=0.05",
                                          "stencil:rows=27000,degree=7",
                                          "circuit:rows=30000",
                                          "power-law:rows=20000",
                                          "dense:rows=300"};
    const rsbg_options pins[] = {
        {.threads = 0}, {.no_padding = true}, {.r = 5}, {.family = "blocks", .no_triangle = true}};
    for (int n = 0; n < COUNT_OF(recipes); n++) {
        rsbg_matrix *matrix = generate(recipes[n]);
        for (int k = 0; k < COUNT_OF(pins); k++)
            if (!(regret(matrix, pins[k]) < 1.15))
                fail_msg("%s, pins %d: %.2f times the best", recipes[n], k,
                         regret(matrix, pins[k]));
        rsbg_matrix_free(matrix);
    }
}

TEST(cost_follows_the_entries_and_not_the_columns)
{
    rsbg_matrix *matrix = generate("random:rows=1000,cols=100000000,degree=100");
    rsbg_record *ranking = predict(matrix, (rsbg_options){0});
    assert_in_range(bytes_allocated, 1, 100 * rsbg_matrix_entries(matrix));
    const double moved = rsbg_record_number(rsbg_record_get(ranking, "baseline"), "least_bytes");
    assert_in_range((uint64_t)moved, 1, 100 * rsbg_matrix_entries(matrix));
    rsbg_record_free(ranking);
    rsbg_matrix_free(matrix);
}

static struct lender banded(void)
{
    return lender_create((struct oracle){RSBG_FLOAT, SYMMETRY_GENERAL, 6000, .cols = 6000},
                         TEXTURE_DIAGONALS, 12, 0);
}

/* The products before it converts, with new values after each `reuse` of them; `most` if it does
 * not. */
static int products_as_csr(const struct lender *lender, rsbg_plan *plan, int reuse, int most)
{
    static float x[6000], y[6000], one = 1;
    int products = 0;
    for (; products < most && plan_number(plan, "may_convert") == 1; products++) {
        assert_string_equal(plan_variant(plan), "csr");
        assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &one, x, &one, y, NULL));
        if (products % reuse == reuse - 1)
            assert_ok(rsbg_plan_update(plan, lender->oracle.matrix, NULL));
    }
    return products;
}

TEST(auto_converts_at_the_same_product_on_every_run_and_outlives_its_matrix)
{
    struct lender lender = banded();
    int products[2];
    for (int run = 0; run < 2; run++) {
        rsbg_matrix *matrix;
        assert_ok(rsbg_matrix_from_csr(&matrix, RSBG_FLOAT, 6000, 6000, lender.arrays[0],
                                       lender.arrays[1], lender.arrays[2], 0, NULL));
        rsbg_plan *plan = plan_of(matrix, (rsbg_options){.calls_unknown = true});
        rsbg_matrix_free(matrix);
        products[run] = products_as_csr(&lender, plan, INT32_MAX, 1000);
        assert_string_not_equal(plan_variant(plan), "csr");
        lender_check(&lender, plan, 0);
        assert_ok(rsbg_plan_update(plan, lender.oracle.matrix, NULL));
        rsbg_plan_free(plan);
    }
    assert_in_range(products[0], 5, 200);
    assert_int_equal(products[0], products[1]);
    lender_destroy(&lender);
}

TEST(auto_counts_updates_in_and_yields_to_repeatable)
{
    struct lender lender = banded();
    rsbg_plan *plan = plan_of(lender.oracle.matrix, (rsbg_options){.calls_unknown = true});
    assert_int_equal(products_as_csr(&lender, plan, 1, 300), 300);
    assert_in_range(products_as_csr(&lender, plan, INT32_MAX, 9000), 1, 8999);
    lender_redraw(&lender, 3);
    assert_ok(rsbg_plan_update(plan, lender.oracle.matrix, NULL));
    lender_check(&lender, plan, 0);
    rsbg_plan_free(plan);
    plan = plan_of(lender.oracle.matrix, (rsbg_options){.calls_unknown = true, .repeatable = true});
    assert_string_not_equal(plan_variant(plan), "csr");
    assert_true(plan_number(plan, "may_convert") == 0);
    rsbg_plan_free(plan);
    lender_destroy(&lender);
}

TEST(the_advice_counts_updates_in)
{
    rsbg_matrix *matrix = generate("stencil:rows=27000,degree=27");
    rsbg_record *rankings[] = {predict(matrix, (rsbg_options){0}),
                               predict(matrix, (rsbg_options){.reuse = 1}),
                               predict(matrix, (rsbg_options){.reuse = 50})};
    const rsbg_record *never = rsbg_record_get(rankings[0], "advice"),
                      *always = rsbg_record_get(rankings[1], "advice"),
                      *seldom = rsbg_record_get(rankings[2], "advice");
    assert_in_range((int)rsbg_record_number(never, "break_even_reuse"), 2, 49);
    assert_true(rsbg_record_number(always, "keep_csr") == 1 &&
                rsbg_record_number(seldom, "keep_csr") == 0);
    assert_true(rsbg_record_number(seldom, "break_even_calls") >=
                rsbg_record_number(never, "break_even_calls"));
    for (int n = 0; n < COUNT_OF(rankings); n++)
        rsbg_record_free(rankings[n]);
    rsbg_matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pins_and_few_calls_are_looked_at_first),
        cmocka_unit_test(a_small_sample_finds_a_variant_as_good_as_the_first),
        cmocka_unit_test(cost_follows_the_entries_and_not_the_columns),
        cmocka_unit_test(auto_converts_at_the_same_product_on_every_run_and_outlives_its_matrix),
        cmocka_unit_test(auto_counts_updates_in_and_yields_to_repeatable),
        cmocka_unit_test(the_advice_counts_updates_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
