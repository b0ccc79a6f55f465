/* Panels and their quad-trees: what the leaves cover, how large they are, and in what order. */
#include "unit.h"

#include "base/memory.h"
#include "cpu/rsb/tree.h"

#include <stdlib.h>

struct census {
    struct limits limits;
    uint8_t *visits; /* of each entry */
    struct box boxes[4096];
    int count;
};

static bool count_tile(void *context, const struct tile *tile)
{
    struct census *census = context;
    assert_in_range(range_size(tile->box.rows), 1, census->limits.rows + 1);
    assert_in_range(range_size(tile->box.cols), 1, census->limits.cols);
    assert_true(tile->entries <= census->limits.entries || tile->count == 1);
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++)
        for (int64_t k = run->begin; k < run->begin + run->length; k++) {
            assert_in_range(run->row, tile->box.rows.begin, tile->box.rows.end - 1);
            assert_in_range(tile->columns[k], tile->box.cols.begin, tile->box.cols.end - 1);
            census->visits[k]++;
        }
    census->boxes[census->count++ % COUNT_OF(census->boxes)] = tile->box;
    return true;
}

/* Returns the entries of the thread that has most. */
static int64_t take_census(struct census *census, const char *recipe, int threads)
{
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    const struct pattern *pattern = &matrix->pattern;
    struct panel *panels;
    int64_t count, loads[8] = {0}, most = 0;
    assert_ok(panels_cut(&panels, &count, pattern, census->limits, threads, NULL));
    census->visits = calloc((size_t)pattern_entries(pattern), 1);
    struct tree tree = {.limits = census->limits, .visit = count_tile, .context = census};
    for (const struct panel *panel = panels; panel < panels + count; panel++) {
        assert_true(tree_walk(&tree, pattern, panel, PART_ALL));
        most = max64(most, loads[panel->thread] += panel->end - panel->begin);
    }
    for (int64_t k = 0; k < pattern_entries(pattern); k++)
        assert_int_equal(census->visits[k], 1);
    free(census->visits);
    free(tree.stack);
    free(panels);
    rsbg_matrix_free(matrix);
    return most;
}

TEST(leaves_hold_each_entry_once_and_suit_the_caches)
{
    const char *const recipes[] = {"power-law:rows=20000", "circuit:rows=30000",
                                   "mesh:rows=9000,block=3", "random:rows=300,cols=90000"};
    for (int k = 0; k < COUNT_OF(recipes); k++) {
        struct census census = {.limits = {1000, 3000, 2000, 1}};
        take_census(&census, recipes[k], 3);
    }
}

TEST(leaves_come_in_z_order)
{
    struct census census = {.limits = {1000, 64, 64 * (int64_t)64, 1}};
    take_census(&census, "dense:rows=256", 1);
    assert_int_equal(census.count, 16);
    for (int z = 0; z < 16; z++) {
        assert_int_equal(census.boxes[z].cols.begin, 64 * ((z & 1) | (z >> 1 & 2)));
        assert_int_equal(census.boxes[z].rows.begin, 64 * ((z >> 1 & 1) | (z >> 2 & 2)));
    }
}

TEST(a_band_is_not_cut_between_columns)
{
    struct census census = {.limits = {20000, 8000, 1 << 20, 1}};
    take_census(&census, "band:rows=40000,degree=5,reach=900", 1);
    assert_true(census.count > 4);
    for (int k = 1; k < census.count; k++)
        assert_int_equal(census.boxes[k].rows.begin, census.boxes[k - 1].rows.end);
}

TEST(threads_share_a_row_that_is_longer_than_their_share)
{
    struct census census = {.limits = {1000, 60000, 1 << 20, 1}};
    assert_in_range(take_census(&census, "dense:rows=3,cols=40000", 8), 15000, 15010);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_hold_each_entry_once_and_suit_the_caches),
        cmocka_unit_test(leaves_come_in_z_order),
        cmocka_unit_test(a_band_is_not_cut_between_columns),
        cmocka_unit_test(threads_share_a_row_that_is_longer_than_their_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
