/* What a plan may make of the values and the order that it finds, and that it is never wrong for
 * it. Usage: savings [DEVICE]. */
#include "grid.h"
#include "lender.h"
#include "unit.h"

#include "api/devices.h"
#include "codec/dictionary.h"
#include "matrix/triangles.h"
#include "plan/plan.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *device_name = "cpu";

static bool on_cpu(void)
{
    return strcmp(device_name, "cpu") == 0;
}

static struct ranking rank(const struct grid *grid, rsbg_options options, bool frugal)
{
    struct ranking ranking;
    struct lookup lookup = all_devices(false);
    lookup.frugal = frugal;
    assert_ok(rsbg_options_set(&options, "device", device_name, NULL));
    assert_ok(ranking_create(&ranking, NULL, grid->matrix, NULL, &options, lookup, NULL));
    return ranking;
}

/* The best that takes 2 x 2 blocks and has these letters in its name, or NULL. */
static const struct candidate *best_with(const struct ranking *ranking, const char *letters)
{
    for (const struct candidate *next = ranking->candidates.items;
         next < ranking->candidates.items + ranking->allowed; next++)
        if (strstr(next->name, letters) && next->r == 2 && next->c == 2)
            return next;
    return NULL;
}

static bool offers(const struct grid *grid, rsbg_options options, const char *letters)
{
    struct ranking ranking = rank(grid, options, false);
    const bool found = best_with(&ranking, letters);
    ranking_destroy(&ranking);
    return found;
}

/* As if the model had chosen it: a pin would forbid the plan to fall back. */
static rsbg_plan *plan_with(const struct grid *grid, rsbg_options options, const char *letters)
{
    struct ranking ranking = rank(grid, options, false);
    const struct candidate *choice = best_with(&ranking, letters);
    struct engine *engine;
    rsbg_plan *plan;
    assert_non_null(choice);
    assert_ok(ranking_build(&ranking, choice, &engine, NULL));
    assert_ok(plan_create(&plan, &ranking, choice, engine, 0, NULL));
    ranking_destroy(&ranking);
    assert_right(plan, grid);
    return plan;
}

/* The gain that the advice promises under this key, or 0. */
static double advised_gain(const struct grid *grid, rsbg_options options, const char *key)
{
    rsbg_record *ranking;
    assert_ok(rsbg_options_set(&options, "device", device_name, NULL));
    assert_ok(rsbg_predict(&ranking, grid->matrix, NULL, &options, NULL));
    const rsbg_record *advice = rsbg_record_get(rsbg_record_get(ranking, "advice"), key);
    const double gain = advice ? rsbg_record_number(advice, "speedup") : 0;
    rsbg_record_free(ranking);
    return gain;
}

/* ---- Codecs ---- */

TEST(values_are_told_apart_by_their_bits)
{
    const double values[] = {0.0, -0.0, NAN, -NAN, nan("1"), 0.0, NAN, -0.0};
    const uint16_t codes[] = {0, 1, 2, 3, 4, 0, 2, 1};
    struct dictionary dictionary = {0};
    assert_true(dictionary_encode(&dictionary, values, COUNT_OF(values), sizeof *values, 5));
    assert_int_equal(dictionary.count, 5);
    assert_memory_equal(dictionary.words, values, 5 * sizeof *values);
    assert_memory_equal(dictionary.codes, codes, sizeof codes);
    assert_true(dictionary_encode(&dictionary, values, COUNT_OF(values), sizeof *values, 4));
    assert_true(dictionary.count > 4);
    dictionary_destroy(&dictionary);
}

TEST(each_codec_is_offered_for_its_values_alone_and_saves_bytes)
{
    static const struct {
        rule *values;
        const char *suffix;
        double share; /* of the bytes, at most */
    } cases[] = {{constant, "2x2-constant", 0.3},
                 {few, "2x2-table", 0.4},
                 {few_and_a_field, "2x2-table", 0.55},
                 {floats, "2x2-float", 0.65}};
    struct grid whole = grid_of(60, false, arbitrary);
    rsbg_plan *plain = plan_with(&whole, (rsbg_options){0}, "2x2");
    for (int n = 0; n < COUNT_OF(cases); n++) {
        struct grid grid = grid_of(60, false, cases[n].values);
        rsbg_plan *plan = plan_with(&grid, (rsbg_options){0}, cases[n].suffix);
        assert_in_range(plan_number(plan, "bytes"), 1,
                        cases[n].share * plan_number(plain, "bytes"));
        assert_false(offers(&whole, (rsbg_options){0}, cases[n].suffix));
        assert_false(offers(&grid, (rsbg_options){.updates = true}, cases[n].suffix));
        assert_false(offers(&grid, (rsbg_options){.no_codecs = true}, cases[n].suffix));
        rsbg_plan_free(plan);
        grid_destroy(&grid);
    }
    rsbg_plan_free(plain);
    grid_destroy(&whole);
}

TEST(values_that_no_sample_has_seen_are_kept)
{
    rule *const rules[] = {constant, few, floats};
    const char *const suffixes[] = {"-constant", "-table", "-float"};
    for (int n = 0; n < COUNT_OF(rules); n++) {
        struct grid grid = grid_of(100, false, rules[n]);
        grid.values[grid.entries - 1] = NAN;
        grid.values[0] = 1e-300;
        grid.values[1] = 1 + DBL_EPSILON * 1024;
        assert_ok(grid_import(&grid, 0, NULL));
        rsbg_plan_free(plan_with(&grid, (rsbg_options){0}, suffixes[n]));
        grid_destroy(&grid);
    }
}

TEST(a_table_that_the_values_belie_gives_way_to_the_best_plan_without_one)
{
    for (int belied = 0; belied < 2; belied++) {
        struct grid grid = grid_of(60, false, few);
        struct ranking ranking = rank(&grid, (rsbg_options){.r = 2, .c = 2}, false);
        struct candidate *first = ranking.candidates.items, choice;
        struct engine *engine;
        first[0] = *best_with(&ranking, "2x2-table");
        first[1] = first[0];
        first[1].variant.codec = CODEC_NONE; /* and promises no more bytes than the table did */
        grid_fill(&grid, belied ? arbitrary : few);
        assert_ok(grid_import(&grid, 0, NULL));
        ranking.matrix = grid.matrix;
        assert_ok(plan_build_best(&engine, &choice, &ranking, NULL));
        assert_int_equal(choice.variant.codec, belied ? CODEC_NONE : CODEC_TABLE);
        engine_destroy(engine);
        ranking_destroy(&ranking);
        grid_destroy(&grid);
    }
}

TEST(tables_are_offered_only_for_a_matrixs_own_blocks)
{
    if (!on_cpu())
        skip();
    struct grid grid = grid_of(60, false, few);
    struct ranking ranking = rank(&grid, (rsbg_options){0}, false);
    int tables = 0;
    for (const struct candidate *next = ranking.candidates.items;
         next < ranking.candidates.items + ranking.allowed; next++)
        if (next->variant.codec == CODEC_TABLE && next->variant.c > 1) {
            assert_int_equal(next->c, 2);
            tables++;
        }
    assert_true(tables > 0);
    ranking_destroy(&ranking);
    grid_destroy(&grid);
}

TEST(values_that_outgrow_a_codec_rebuild_the_plan_once)
{
    struct grid grid = grid_of(40, false, few);
    rsbg_plan *plan = plan_with(&grid, (rsbg_options){0}, "2x2-table");
    plan->uncoded.seconds = 1;
    grid_fill(&grid, others_as_few);
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_non_null(strstr(plan_variant(plan), "-table"));
    grid_fill(&grid, arbitrary);
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_null(strstr(plan_variant(plan), "-table"));
    const struct engine *rebuilt = plan->engine;
    grid_fill(&grid, few);
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_ptr_equal(plan->engine, rebuilt);
    rsbg_plan_free(plan);
    grid_destroy(&grid);
}

TEST(updates_that_come_too_often_to_repay_a_codec_end_it)
{
    struct grid grid = grid_of(40, false, few);
    rsbg_plan *plan = plan_with(&grid, (rsbg_options){0}, "2x2-table");
    for (int n = 0; n < 3; n++)
        update(plan, &grid);
    assert_null(strstr(plan_variant(plan), "-table"));
    assert_right(plan, &grid);
    rsbg_plan_free(plan);
    grid_destroy(&grid);
}

TEST(values_are_rounded_only_on_request_and_never_lose_their_size)
{
    struct grid grid = grid_of(40, false, floats);
    rsbg_plan *plan =
        plan_with(&grid, (rsbg_options){.rounds = true, .updates = true}, "2x2-rounded");
    grid_fill(&grid, arbitrary);
    update(plan, &grid);
    assert_true(error_of(plan, &grid) > 1e3 * DBL_EPSILON && error_of(plan, &grid) < FLT_EPSILON);
    for (int n = 0; n < 2; n++) {
        for (int32_t k = 0; k < grid.starts[1]; k++)
            grid.values[k] = n ? 1e-300 : 1e300;
        update(plan, &grid);
        assert_true(error_of(plan, &grid) < FLT_EPSILON);
    }
    rsbg_plan_free(plan);
    rsbg_options pinned = {.variant = "2x2-rounded"};
    assert_false(offers(&grid, (rsbg_options){0}, "-rounded"));
    assert_int_equal(rsbg_plan_create(&plan, grid.matrix, NULL, &pinned, NULL),
                     RSBG_ERROR_ARGUMENT);
    grid_destroy(&grid);
}

static double times_taken(const struct grid *grid, const rsbg_options *options)
{
    rsbg_record *result;
    assert_ok(rsbg_measure(&result, grid->matrix, NULL, options, NULL));
    const double timed = rsbg_record_number(result, "timed");
    rsbg_record_free(result);
    return timed;
}

TEST(the_cache_keeps_a_codecs_time_for_values_that_suit_it_as_well)
{
    char path[] = "savings-XXXXXX", runs[sizeof path + sizeof "-runs"];
    if (!on_cpu())
        skip();
    close(mkstemp(path));
    struct grid grid = grid_of(40, false, few);
    const rsbg_options options = {
        .variant = "2x2-table", .cache = path, .effort = EFFORT_MEASURE, .threads = 1};
    const double at_first = times_taken(&grid, &options);
    grid_fill(&grid, arbitrary);
    assert_ok(grid_import(&grid, 0, NULL));
    assert_true(at_first > 0 && times_taken(&grid, &options) > 0);
    grid_destroy(&grid);
    snprintf(runs, sizeof runs, "%s-runs", path);
    assert_int_equal(remove(path) | remove(runs), 0);
}

/* ---- Symmetry ---- */

TEST(an_undeclared_symmetry_is_used_only_if_every_bit_bears_it_out)
{
    struct grid grid = grid_of(20, false, symmetric);
    assert_true(offers(&grid, (rsbg_options){0}, "-sym"));
    assert_false(offers(&grid, (rsbg_options){.updates = true}, "-sym"));
    assert_false(offers(&grid, (rsbg_options){.no_found_symmetry = true}, "-sym"));
    for (int32_t row = 1; row < grid.rows; row += 114) {
        grid_fill(&grid, symmetric);
        grid.values[row % 4 == 1 ? grid.starts[row]
                                 : grid.starts[row + 1] - 1 - (row == grid.rows - 1)] *=
            1 + DBL_EPSILON;
        assert_ok(grid_import(&grid, 0, NULL));
        assert_false(offers(&grid, (rsbg_options){0}, "-sym"));
    }
    grid_destroy(&grid);
}

TEST(values_that_lose_a_found_symmetry_rebuild_the_plan_once)
{
    struct grid grid = grid_of(20, false, symmetric);
    rsbg_plan *plan = plan_with(&grid, (rsbg_options){0}, "-sym");
    grid.values[0] = 5;
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_true(plan_number(plan, "triangle"));
    grid.values[1] = 5;
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_false(plan_number(plan, "triangle"));
    const struct engine *rebuilt = plan->engine;
    grid_fill(&grid, arbitrary);
    update(plan, &grid);
    assert_right(plan, &grid);
    assert_ptr_equal(plan->engine, rebuilt);
    rsbg_plan_free(plan);
    grid_destroy(&grid);
}

static void assert_lower_triangle_stands(const struct grid *grid)
{
    assert_int_equal(grid->matrix->symmetry, SYMMETRY_SYMMETRIC);
    for (int32_t row = 0; row < grid->rows; row++)
        for (int32_t k = grid->starts[row]; k < grid->starts[row + 1]; k++)
            assert_true(matrix_at(grid->matrix, row, grid->columns[k]) ==
                        symmetric(row, grid->columns[k]));
}

TEST(a_symmetry_to_rounding_is_used_once_it_is_declared)
{
    struct grid grid = grid_of(20, false, nearly_symmetric);
    assert_false(offers(&grid, (rsbg_options){0}, "-sym"));
    for (unsigned borrow = 0; borrow <= RSBG_BORROW; borrow += RSBG_BORROW) {
        assert_ok(grid_import(&grid, RSBG_SYMMETRIC | borrow, NULL));
        assert_lower_triangle_stands(&grid);
        rsbg_plan *plan = plan_with(&grid, (rsbg_options){0}, "-sym");
        update(plan, &grid);
        assert_lower_triangle_stands(&grid);
        assert_true(plan_number(plan, "triangle"));
        assert_true(grid.values[1] == nearly_symmetric(0, 1));
        rsbg_plan_free(plan);
    }
    grid_destroy(&grid);
}

TEST(a_contradiction_shows_both_values)
{
    struct grid grid = grid_of(3, false, constant);
    rsbg_error error;
    grid.values[1] = 0.125;
    grid.values[grid.starts[1]] = 0.125 + 0x1p-40;
    assert_int_equal(grid_import(&grid, RSBG_SYMMETRIC, &error), RSBG_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "(1, 2) and (2, 1)"));
    assert_non_null(strstr(error.message, "with 0.125 and 0.12500000000090949"));
    grid_destroy(&grid);
}

/* ---- Order ---- */

enum { LARGE_SIDE = 400 };

TEST(the_advice_says_what_declaring_would_gain)
{
    if (!on_cpu())
        skip();
    const rsbg_options blocks = {.r = 2, .c = 2, .threads = 1};
    struct grid grid = grid_of(LARGE_SIDE, false, nearly_symmetric);
    const double gain = advised_gain(&grid, blocks, "declare");
    struct ranking before = rank(&grid, blocks, false);
    assert_ok(grid_import(&grid, RSBG_SYMMETRIC, NULL));
    struct ranking after = rank(&grid, blocks, false);
    const double expected = before.candidates.items->seconds / after.candidates.items->seconds;
    assert_true(gain > 0 ? fabs(gain / expected - 1) < 1e-9 : expected < 1.1);
    assert_true(before.declarable == SYMMETRY_SYMMETRIC &&
                advised_gain(&grid, blocks, "declare") == 0);
    ranking_destroy(&before);
    ranking_destroy(&after);
    grid_destroy(&grid);
}

TEST(packed_columns_get_no_table_beside_a_diagonal_of_many_values)
{
    if (!on_cpu())
        skip();
    for (int field = 0; field < 2; field++) {
        struct grid grid = grid_of(LARGE_SIDE, true, field ? few_and_a_field : few);
        struct ranking ranking = rank(&grid, (rsbg_options){.threads = 1}, false);
        bool packs = false, tables = false;
        for (int64_t n = 0; n < ranking.candidates.count; n++) {
            const struct variant variant = ranking.candidates.items[n].variant;
            const bool packed = variant.transforms == TRANSFORM_PACK;
            packs |= packed;
            tables |= packed && variant.codec == CODEC_TABLE;
        }
        ranking_destroy(&ranking);
        grid_destroy(&grid);
        assert_true(packs);
        assert_int_equal(tables, !field);
    }
}

static bool plan_weighs_reordering(const struct grid *grid, rsbg_options options)
{
    struct ranking ranking = rank(grid, options, true);
    bool weighed = false;
    for (int64_t n = 0; n < ranking.candidates.count; n++)
        weighed |= ranking.candidates.items[n].variant.transforms & TRANSFORM_REORDER;
    ranking_destroy(&ranking);
    return weighed;
}

TEST(only_a_mesh_in_a_poor_order_is_reordered_and_only_if_the_calls_repay_it)
{
    struct grid poor = grid_of(260, true, arbitrary), good = grid_of(260, false, arbitrary),
                graph = {0};
    assert_ok(rsbg_matrix_generate(&graph.matrix, "random:rows=140000,degree=5", NULL, NULL));
    if (on_cpu()) { /* with so few rows, a GPU's answers depend on its size */
        assert_true(plan_weighs_reordering(&poor, (rsbg_options){0}));
        assert_false(plan_weighs_reordering(&poor, (rsbg_options){.calls = 30}));
    }
    assert_false(plan_weighs_reordering(&poor, (rsbg_options){.no_reordering = true}));
    assert_false(plan_weighs_reordering(&good, (rsbg_options){0}));
    assert_false(plan_weighs_reordering(&graph, (rsbg_options){0}));
    assert_true(advised_gain(&poor, (rsbg_options){0}, "renumber") > 1.1);
    assert_true(advised_gain(&good, (rsbg_options){0}, "renumber") == 0);
    grid_destroy(&poor);
    grid_destroy(&good);
    grid_destroy(&graph);
}

TEST(the_ordering_is_a_permutation_that_narrows_the_band)
{
    enum { SIDE = 30, ROWS = 2 * SIDE * SIDE };
    struct grid grid = grid_of(SIDE, true, arbitrary);
    int64_t order[ROWS], place[ROWS] = {0};
    assert_ok(rsbg_matrix_ordering(grid.matrix, order, RSBG_INDEX_64 | RSBG_ONE_BASED, NULL));
    for (int32_t n = 0; n < ROWS; n++) {
        assert_in_range(order[n], 1, ROWS);
        assert_int_equal(place[order[n] - 1], 0);
        place[order[n] - 1] = n + 1;
    }
    for (int32_t row = 0; row < ROWS; row++)
        for (int32_t k = grid.starts[row]; k < grid.starts[row + 1]; k++)
            assert_in_range(llabs(place[row] - place[grid.columns[k]]), 0, 4 * SIDE);
    assert_int_equal(rsbg_matrix_ordering(grid.matrix, order, RSBG_SKEW, NULL),
                     RSBG_ERROR_ARGUMENT);
    assert_int_equal(rsbg_matrix_ordering(grid.matrix, NULL, 0, NULL), RSBG_ERROR_ARGUMENT);
    grid_destroy(&grid);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_told_apart_by_their_bits),
        cmocka_unit_test(each_codec_is_offered_for_its_values_alone_and_saves_bytes),
        cmocka_unit_test(values_that_no_sample_has_seen_are_kept),
        cmocka_unit_test(a_table_that_the_values_belie_gives_way_to_the_best_plan_without_one),
        cmocka_unit_test(tables_are_offered_only_for_a_matrixs_own_blocks),
        cmocka_unit_test(values_that_outgrow_a_codec_rebuild_the_plan_once),
        cmocka_unit_test(updates_that_come_too_often_to_repay_a_codec_end_it),
        cmocka_unit_test(values_are_rounded_only_on_request_and_never_lose_their_size),
        cmocka_unit_test(the_cache_keeps_a_codecs_time_for_values_that_suit_it_as_well),
        cmocka_unit_test(an_undeclared_symmetry_is_used_only_if_every_bit_bears_it_out),
        cmocka_unit_test(values_that_lose_a_found_symmetry_rebuild_the_plan_once),
        cmocka_unit_test(a_symmetry_to_rounding_is_used_once_it_is_declared),
        cmocka_unit_test(a_contradiction_shows_both_values),
        cmocka_unit_test(the_advice_says_what_declaring_would_gain),
        cmocka_unit_test(packed_columns_get_no_table_beside_a_diagonal_of_many_values),
        cmocka_unit_test(only_a_mesh_in_a_poor_order_is_reordered_and_only_if_the_calls_repay_it),
        cmocka_unit_test(the_ordering_is_a_permutation_that_narrows_the_band),
    };
    device_name = argc > 1 ? argv[1] : device_name;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
