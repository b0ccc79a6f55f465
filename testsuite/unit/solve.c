/* Each solution is multiplied back by a plain loop over the matrix. */
#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "cpu/device.h"
#include "generate/generate.h"
#include "matrix/typed.h"
#include "method/syllabus.h"
#include "plan/solve.h"
#include "solve/cost.h"
#include "solve/triangle.h"
#include "store/profile.h"
#include "train/stages.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct system {
    rsbg_matrix *matrix;
    unsigned flags;
    rsbg_triangle *triangle;
};

/* Small entries under a diagonal near 1 keep every solution tame, a unit diagonal's too. */
static void tame_values(rsbg_matrix *matrix, uint64_t seed)
{
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = 0; row < pattern->rows; row++) {
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            int32_t column = pattern->columns[k];
            double complex value = complex_of(random_unit(seed, 2 * (uint64_t)k) - 0.5,
                                              random_unit(seed, 2 * (uint64_t)k + 1) - 0.5);
            double weight =
                (double)(pattern_row_length(pattern, row) + pattern_row_length(pattern, column));
            scalar_set(matrix->type, matrix->values, k,
                       column == row ? 2 + value : 2 * value / weight);
        }
    }
}

static struct system system_of(struct recipe recipe, unsigned flags, int threads)
{
    struct system system = {.flags = flags};
    assert_ok(matrix_generate(&system.matrix, &recipe, 1, NULL));
    tame_values(system.matrix, 1);
    assert_ok(rsbg_triangle_create(&system.triangle, system.matrix, flags,
                                   &(rsbg_options){.threads = threads}, NULL));
    return system;
}

static void system_destroy(struct system system)
{
    rsbg_triangle_free(system.triangle);
    rsbg_matrix_free(system.matrix);
}

static void *right_hand_sides(rsbg_type type, int64_t count)
{
    void *b = calloc((size_t)count + 1, type_size(type));
    for (int64_t i = 0; i < count; i++)
        scalar_set(type, b, i,
                   complex_of(random_unit(5, (uint64_t)i), random_unit(6, (uint64_t)i)));
    return b;
}

/* The largest element of b - op(T) x, for one of the vectors. */
static double residual(const struct system *system, const struct product *solve, int64_t vector)
{
    const rsbg_matrix *matrix = system->matrix;
    const struct pattern *pattern = &matrix->pattern;
    double complex *rest = calloc((size_t)pattern->rows + 1, sizeof *rest);
    bool unit = system->flags & RSBG_UNIT_DIAGONAL, upper = system->flags & RSBG_UPPER;
    for (int32_t row = 0; row < pattern->rows; row++) {
        rest[row] += scalar_get(matrix->type, solve->x,
                                element_offset(solve->order, solve->ldx, row, vector));
        if (unit)
            rest[row] -= scalar_get(matrix->type, solve->y,
                                    element_offset(solve->order, solve->ldy, row, vector));
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            int32_t column = pattern->columns[k];
            if (column == row ? unit : (column > row) != upper)
                continue;
            double complex value = scalar_get(matrix->type, matrix->values, k);
            int64_t at = element_offset(solve->order, solve->ldy, solve->op ? row : column, vector);
            rest[solve->op ? column : row] -= (solve->op == RSBG_CONJ_TRANS ? conj(value) : value) *
                                              scalar_get(matrix->type, solve->y, at);
        }
    }
    double largest = 0;
    for (int32_t row = 0; row < pattern->rows; row++)
        largest = isnan(cabs(rest[row])) ? INFINITY : fmax(largest, cabs(rest[row]));
    free(rest);
    return largest;
}

static void assert_solves(const struct system *system, rsbg_transpose op, rsbg_order order,
                          int64_t vectors, bool in_place)
{
    rsbg_type type = system->matrix->type;
    int64_t rows = system->matrix->pattern.rows, room = (rows + 3) * (vectors + 3);
    int64_t ldb = (order == RSBG_ROW_MAJOR ? vectors : rows) + 1, ldx = ldb + !in_place;
    void *b = right_hand_sides(type, room), *x = right_hand_sides(type, room);
    if (!in_place)
        memset(x, 0xff, (size_t)room * type_size(type));
    assert_ok(rsbg_spsm(system->triangle, op, order, vectors, in_place ? x : b, ldb, x, ldx, NULL));
    const struct product solve = {.op = op, .x = b, .y = x, .order = order, .ldx = ldb, .ldy = ldx};
    for (int64_t vector = 0; vector < vectors; vector++)
        assert_true(residual(system, &solve, vector) < (type_is_single(type) ? 1e-5 : 1e-13));
    free(b);
    free(x);
}

TEST(every_type_triangle_operation_and_layout_solves)
{
    static const enum graph graphs[] = {GRAPH_MESH, GRAPH_STENCIL, GRAPH_CIRCUIT, GRAPH_DENSE};
    static const int32_t sizes[] = {0, 1, 2, 41, 130};
    for (int n = 0; n < 4 * 4 * 4 * 5; n++) {
        struct recipe recipe = {graphs[n % 4], (rsbg_type)(n / 4 % 4), .rows = sizes[n / 64],
                                .degree = 9};
        unsigned flags = (n & 16 ? RSBG_UPPER : 0) | (n & 32 ? RSBG_UNIT_DIAGONAL : 0);
        struct system system = system_of(recipe, flags, 2);
        for (int form = 0; form < 3 * 2 * 2 * 2; form++)
            assert_solves(&system, (rsbg_transpose)(form % 3), (rsbg_order)(form / 3 % 2),
                          form / 6 % 2 ? 15 : 1, form / 12);
        system_destroy(system);
    }
}

TEST(lanes_solve_large_triangles)
{
    static const enum graph graphs[] = {GRAPH_RANDOM, GRAPH_STENCIL, GRAPH_POWER_LAW,
                                        GRAPH_STENCIL};
    for (int n = 0; n < 8; n++) {
        struct recipe recipe = {graphs[n % 4], n % 3 ? RSBG_DOUBLE : RSBG_FLOAT_COMPLEX,
                                .rows = 60000, .degree = 7};
        unsigned flags = (n / 4 ? RSBG_UPPER : 0) | (n % 2 ? 0 : RSBG_UNIT_DIAGONAL);
        struct system system = system_of(recipe, flags, 2 + n % 3);
        assert_int_equal(system.triangle->plain.schedule.lanes, 2 + n % 3);
        for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++)
            assert_solves(&system, op, (rsbg_order)(n % 2), op == RSBG_CONJ_TRANS ? 5 : 1,
                          op == RSBG_TRANS);
        system_destroy(system);
    }
}

TEST(a_chain_keeps_to_one_lane_and_shares_out_its_vectors)
{
    struct system system =
        system_of((struct recipe){GRAPH_STENCIL, RSBG_DOUBLE, .rows = 20000, .degree = 3}, 0, 4);
    assert_int_equal(system.triangle->plain.schedule.lanes, 1);
    assert_solves(&system, RSBG_NO_TRANS, RSBG_COL_MAJOR, 1, false);
    assert_solves(&system, RSBG_NO_TRANS, RSBG_COL_MAJOR, 7, false);
    assert_solves(&system, RSBG_TRANS, RSBG_ROW_MAJOR, 19, true);
    system_destroy(system);
}

TEST(a_triangle_beyond_the_caches_solves)
{
    struct system system =
        system_of((struct recipe){GRAPH_STENCIL, .rows = 50000, .degree = 27}, 0, 2);
    assert_true(pattern_entries(&system.triangle->plain.rows) > 1 << 19);
    assert_solves(&system, RSBG_TRANS, RSBG_COL_MAJOR, 1, true);
    system_destroy(system);
}

/* The thread limit leaves the last team smaller than the five lanes. */
TEST(any_team_gives_the_same_bits)
{
    enum { ROWS = 64000 };
    struct recipe recipe = {GRAPH_STENCIL, RSBG_DOUBLE, .rows = ROWS, .degree = 7};
    struct system serial = system_of(recipe, 0, 1), parallel = system_of(recipe, 0, 5);
    assert_int_equal(parallel.triangle->plain.schedule.lanes, 5);
    double *b = right_hand_sides(RSBG_DOUBLE, ROWS), *x = calloc(4 * (size_t)ROWS, sizeof *x);
    assert_ok(rsbg_spsv(serial.triangle, RSBG_NO_TRANS, b, x, NULL));
    assert_ok(rsbg_spsv(parallel.triangle, RSBG_NO_TRANS, b, x + ROWS, NULL));
#pragma omp parallel num_threads(2)
#pragma omp single
    rsbg_spsv(parallel.triangle, RSBG_NO_TRANS, b, x + 2 * (size_t)ROWS, NULL);
#pragma omp teams num_teams(1) thread_limit(2)
    rsbg_spsv(parallel.triangle, RSBG_NO_TRANS, b, x + 3 * (size_t)ROWS, NULL);
    for (size_t way = 1; way < 4; way++)
        assert_memory_equal(x, x + way * ROWS, ROWS * sizeof *x);
    free(b);
    free(x);
    system_destroy(serial);
    system_destroy(parallel);
}

TEST(new_and_scaled_values_are_taken_unless_a_pivot_is_zero)
{
    struct recipe recipe = {GRAPH_DENSE, RSBG_DOUBLE, .rows = 20};
    struct system system = system_of(recipe, RSBG_UPPER, 1);
    double *weights = right_hand_sides(RSBG_DOUBLE, 20);
    for (int i = 0; i < 20; i++)
        weights[i] += 1;
    tame_values(system.matrix, 2);
    assert_ok(rsbg_matrix_scale(system.matrix, weights, NULL, NULL));
    free(weights);
    assert_ok(rsbg_triangle_update(system.triangle, system.matrix, NULL));
    rsbg_matrix *singular;
    rsbg_triangle *none;
    rsbg_error error;
    assert_ok(matrix_generate(&singular, &recipe, 1, NULL));
    scalar_set(RSBG_DOUBLE, singular->values, 7 * 20 + 7, 0);
    assert_int_equal(rsbg_triangle_update(system.triangle, singular, &error), RSBG_ERROR_NUMERIC);
    assert_non_null(strstr(error.message, "zero pivot in row 7,"));
    assert_int_equal(rsbg_triangle_create(&none, singular, 0, NULL, NULL), RSBG_ERROR_NUMERIC);
    assert_null(none);
    assert_solves(&system, RSBG_NO_TRANS, RSBG_COL_MAJOR, 1, false);
    assert_solves(&system, RSBG_TRANS, RSBG_COL_MAJOR, 1, false);
    rsbg_matrix_free(singular);
    system_destroy(system);
}

/* ---- The model ---- */

static double predicted(const struct system *system, const rsbg_profile *profile,
                        rsbg_options options, const char *key)
{
    rsbg_record *prediction;
    assert_ok(
        rsbg_triangle_predict(&prediction, system->matrix, system->flags, profile, &options, NULL));
    double number = rsbg_record_number(prediction, key);
    rsbg_record_free(prediction);
    return number;
}

TEST(the_predicted_schedule_is_the_built_one)
{
    for (int n = 0; n < 4; n++) {
        struct recipe recipe = {GRAPH_POWER_LAW, .rows = n ? 30000 : 0, .degree = 7};
        struct system system = system_of(recipe, RSBG_UNIT_DIAGONAL | (n < 2 ? 0 : RSBG_UPPER), 3);
        const rsbg_options options = {.threads = 3, .op = (rsbg_transpose)(n % 2)};
        const struct sweep *sweep = n % 2 ? &system.triangle->transposed : &system.triangle->plain;
        assert_true(predicted(&system, NULL, options, "threads") == sweep->schedule.lanes);
        assert_true(predicted(&system, NULL, options, "steps") == (double)sweep->schedule.steps);
        assert_true(predicted(&system, NULL, options, "entries") ==
                    (double)pattern_entries(&sweep->rows));
        assert_int_equal(predicted(&system, NULL, options, "seconds") > 0, n > 0);
        system_destroy(system);
    }
}

TEST(training_gives_the_curves_that_predictions_follow)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    const rsbg_options options = {.threads = 1, .quick = true};
    struct device device;
    assert_ok(device_open(&device, &cpu_device, "cpu", &options, NULL));
    struct calibration calibration = {.identity = device.identity};
    struct trainer trainer = {&options, &device, cpu_device.syllabus, .calibration = &calibration,
                              .deadline = INFINITY};
    assert_ok(train_solves(&trainer, RSBG_FLOAT_COMPLEX, INFINITY, NULL));
    assert_ok(calibration_fit(&calibration, NULL, NULL));
    const struct curve_key key = solve_curve_key(SOLVE_CHAIN, RSBG_FLOAT_COMPLEX, REGIME_CACHE);
    struct curve *chain = (struct curve *)calibration_curve(&calibration, &key);
    assert_true(chain && chain->sample_count == 5);
    chain->alpha = 1e-3;
    chain->beta = 0;
    const rsbg_profile profile = {.calibrations = &calibration, .count = 1};
    struct system system = system_of((struct recipe){GRAPH_DENSE, key.type, .rows = 30}, 0, 1);
    assert_float_equal(predicted(&system, &profile, options, "mflops"), 1e-3, 1e-8);
    system_destroy(system);
    calibration_destroy(&calibration);
}

TEST(a_triangle_for_plain_solves_has_no_transpose)
{
    const struct recipe recipe = {GRAPH_MESH, RSBG_DOUBLE, .rows = 130, .degree = 9};
    struct system system = system_of(recipe, RSBG_UPPER | RSBG_PLAIN_ONLY, 2);
    double x[130] = {0};
    tame_values(system.matrix, 2);
    assert_ok(rsbg_triangle_update(system.triangle, system.matrix, NULL));
    assert_solves(&system, RSBG_NO_TRANS, RSBG_ROW_MAJOR, 3, false);
    assert_null(system.triangle->transposed.values);
    assert_int_equal(rsbg_spsv(system.triangle, RSBG_TRANS, x, x, NULL), RSBG_ERROR_ARGUMENT);
    assert_int_equal(rsbg_spsv(system.triangle, RSBG_CONJ_TRANS, x, x, NULL), RSBG_ERROR_ARGUMENT);
    system_destroy(system);
}

TEST(wrong_calls_are_refused)
{
    struct system system = system_of((struct recipe){GRAPH_DENSE, RSBG_DOUBLE, .rows = 4}, 0, 1);
    rsbg_matrix *other;
    rsbg_triangle *none;
    rsbg_record *nothing;
    double x[16] = {0};
    assert_ok(rsbg_matrix_generate(&other, "dense:rows=4,cols=3", NULL, NULL));
    const rsbg_status statuses[] = {
        rsbg_triangle_create(&none, other, 0, NULL, NULL),
        rsbg_triangle_create(&none, system.matrix, RSBG_SKEW, NULL, NULL),
        rsbg_triangle_predict(&nothing, other, 0, NULL, NULL, NULL),
        rsbg_triangle_update(system.triangle, other, NULL),
        rsbg_spsv(system.triangle, RSBG_TRANS, NULL, x, NULL),
        rsbg_spsm(system.triangle, RSBG_TRANS, RSBG_COL_MAJOR, 2, x, 3, x, 3, NULL),
        rsbg_spsm(system.triangle, RSBG_TRANS, RSBG_COL_MAJOR, 2, x, 4, x, 5, NULL)};
    for (int i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], RSBG_ERROR_ARGUMENT);
    rsbg_matrix_free(other);
    system_destroy(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_triangle_operation_and_layout_solves),
        cmocka_unit_test(lanes_solve_large_triangles),
        cmocka_unit_test(a_chain_keeps_to_one_lane_and_shares_out_its_vectors),
        cmocka_unit_test(a_triangle_beyond_the_caches_solves),
        cmocka_unit_test(any_team_gives_the_same_bits),
        cmocka_unit_test(new_and_scaled_values_are_taken_unless_a_pivot_is_zero),
        cmocka_unit_test(the_predicted_schedule_is_the_built_one),
        cmocka_unit_test(training_gives_the_curves_that_predictions_follow),
        cmocka_unit_test(a_triangle_for_plain_solves_has_no_transpose),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
