/* What every back end must do, asked through the public interface, of every variant that it offers.
 * Usage: conformance [DEVICE [TESTS]], where TESTS is a pattern of names. */
#include "oracle.h"
#include "unit.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/random.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "method/device.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *device_name;
static struct device device; /* opened if it is a GPU */

/* A plan in the guise of an engine, which is what the oracle checks. */
struct subject {
    struct engine engine;
    const struct oracle *oracle;
    const char *variant;
    rsbg_plan *plan;
};

static int64_t bytes_spanned(const struct subject *subject, const struct product *p, bool of_x)
{
    const struct oracle *oracle = subject->oracle;
    const int64_t length = of_x == (p->op == RSBG_NO_TRANS) ? oracle->cols : oracle->rows;
    const int64_t last =
        element_offset(p->order, of_x ? p->ldx : p->ldy, length - 1, p->vectors - 1);
    return length ? (last + 1) * (int64_t)type_size(oracle->type) : 0;
}

/* In arrays with nothing to spare, so that a memory checker sees any access past them. */
static rsbg_status multiply_on_device(const struct subject *subject, const struct product *p,
                                      const void *alpha, const void *beta, rsbg_error *error)
{
    const struct gpu_module *module = device.gpu->module;
    const int64_t x_bytes = bytes_spanned(subject, p, true);
    const int64_t y_bytes = bytes_spanned(subject, p, false);
    void *x, *y, *stream;
    int previous;
    TRY(gpu_enter(device.gpu, &previous, error));
    TRY(module->acquire(RESOURCE_STREAM, &stream, 0, error));
    TRY(module->acquire(RESOURCE_MEMORY, &x, x_bytes, error));
    TRY(module->acquire(RESOURCE_MEMORY, &y, y_bytes, error));
    TRY(module->copy(x, p->x, x_bytes, true, stream, error));
    TRY(module->copy(y, p->y, y_bytes, true, stream, error));
    TRY(rsbg_spmm_device(subject->plan, p->op, p->order, p->vectors, alpha, x, p->ldx, beta, y,
                         p->ldy, stream, error));
    TRY(module->copy(p->y, y, y_bytes, false, stream, error));
    TRY(module->wait(NULL, error));
    module->release(RESOURCE_MEMORY, x);
    module->release(RESOURCE_MEMORY, y);
    module->release(RESOURCE_STREAM, stream);
    return gpu_leave(device.gpu, previous, RSBG_OK);
}

static rsbg_status multiply(struct engine *engine, const struct product *p,
                            __attribute__((unused)) rsbg_error *unreported)
{
    const struct subject *subject = (const struct subject *)engine;
    double complex alpha, beta;
    rsbg_error error;
    scalar_set(subject->oracle->type, &alpha, 0, p->alpha);
    scalar_set(subject->oracle->type, &beta, 0, p->beta);
    rsbg_status status = p->on_device && device.gpu
                             ? multiply_on_device(subject, p, &alpha, &beta, &error)
                             : rsbg_spmm(subject->plan, p->op, p->order, p->vectors, &alpha, p->x,
                                         p->ldx, &beta, p->y, p->ldy, &error);
    if (status != RSBG_OK)
        print_error("%s\n", error.message);
    return status;
}

static rsbg_options options_here(rsbg_options options)
{
    assert_ok(rsbg_options_set(&options, "device", device_name, NULL));
    return options;
}

static struct subject subject_named(const struct oracle *oracle, rsbg_options options,
                                    const char *variant)
{
    static const struct engine_methods methods = {.multiply = multiply};
    struct subject subject = {{.methods = &methods}, oracle, variant, NULL};
    rsbg_error error;
    assert_ok(rsbg_options_set(&options, "variant", subject.variant, NULL));
    if (rsbg_plan_create(&subject.plan, oracle->matrix, NULL, &options, &error) != RSBG_OK)
        fail_msg("%s: %s", subject.variant, error.message);
    return subject;
}

static struct subject subject_of(const struct oracle *oracle, rsbg_options options,
                                 const rsbg_record *candidate)
{
    return subject_named(oracle, options, rsbg_record_text(candidate, "name"));
}

static void check(struct subject *subject, struct product product, uint64_t seed)
{
    const struct oracle *t = subject->oracle;
    if (!oracle_agrees(t, &subject->engine, product, seed))
        fail_msg("%s on %s is wrong: %s, %d x %d, symmetry %d, op %d, %d vectors, order %d, on the "
                 "device %d, seed %llu",
                 subject->variant, device_name, type_names[t->type], t->rows, t->cols, t->symmetry,
                 product.op, (int)product.vectors, product.order, product.on_device,
                 (unsigned long long)seed);
}

/* A trial gets one of the matrix's variants, and a number of its own. */
typedef void trial(struct oracle *oracle, rsbg_options options, const rsbg_record *candidate,
                   uint64_t seed);

/* Runs the trial on the variants with blocks up to this area, and consumes the oracle. */
static void for_variants(struct oracle *oracle, rsbg_options options, int area, trial *run)
{
    rsbg_record *ranking;
    options = options_here(options);
    assert_ok(rsbg_predict(&ranking, oracle->matrix, NULL, &options, NULL));
    const rsbg_record *list = rsbg_record_get(ranking, "candidates"), *next;
    int64_t count = 0;
    for (int64_t n = 0; (next = rsbg_record_at(list, n)); n++)
        if (rsbg_record_number(next, "r") * rsbg_record_number(next, "c") <= area)
            run(oracle, options, next, random_bits((uint64_t)oracle->count, (uint64_t)count++));
    assert_true(count > 0);
    rsbg_record_free(ranking);
    oracle_destroy(oracle);
}

static struct product draw_product(rsbg_transpose op, bool many, uint64_t seed)
{
    const double complex scalars[] = {0, 1, -2, 1 + 2 * I};
    return (struct product){op,
                            scalars[1 + random_below(seed, 0, 3)],
                            scalars[random_below(seed, 1, 4)],
                            .vectors = many ? 1 + random_below(seed, 2, 11) : 1,
                            .order = many ? (rsbg_order)random_below(seed, 3, 2) : RSBG_COL_MAJOR,
                            .on_device = random_below(seed, 4, 2)};
}

static void try_operations(struct oracle *oracle, rsbg_options options,
                           const rsbg_record *candidate, uint64_t seed)
{
    struct subject subject = subject_of(oracle, options, candidate);
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++)
        check(&subject, draw_product(op, false, seed + op), seed + op);
    check(&subject, draw_product(options.op, true, ~seed), ~seed);
    rsbg_plan_free(subject.plan);
}

TEST(every_variant_is_exact_in_every_type_and_operation)
{
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        struct oracle oracle = {type, SYMMETRY_GENERAL, 43, .cols = 53};
        oracle_draw(&oracle, TEXTURE_NODES, 9, type);
        for_variants(&oracle, (rsbg_options){0}, MAX_BLOCK * MAX_BLOCK, try_operations);
    }
}

/* All that store a triangle, and the plainest of the others. */
static void try_symmetric(struct oracle *oracle, rsbg_options options, const rsbg_record *candidate,
                          uint64_t seed)
{
    const double r = rsbg_record_number(candidate, "r"), c = rsbg_record_number(candidate, "c");
    if (r == c && (r <= 2 || rsbg_record_number(candidate, "triangle") != 0))
        try_operations(oracle, options, candidate, seed);
}

TEST(symmetric_hermitian_and_skew_matrices_are_exact)
{
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        for (enum symmetry symmetry = SYMMETRY_SYMMETRIC; symmetry <= SYMMETRY_SKEW; symmetry++) {
            struct oracle oracle = {type, symmetry, 59, .cols = 59};
            oracle_draw(&oracle, ((unsigned)type + symmetry) % TEXTURE_COUNT, 12, type);
            for_variants(&oracle, (rsbg_options){0}, MAX_BLOCK * MAX_BLOCK, try_symmetric);
        }
}

TEST(diagonals_long_rows_and_empty_rows_are_exact)
{
    for (enum texture texture = 0; texture < TEXTURE_COUNT; texture++) {
        struct oracle oracle = {(rsbg_type)texture, SYMMETRY_GENERAL, 701, .cols = 997};
        oracle_draw(&oracle, texture, 5, 1);
        for_variants(&oracle, (rsbg_options){0}, 3, try_operations);
    }
    struct oracle arrow = {RSBG_DOUBLE, SYMMETRY_SYMMETRIC, 900, .cols = 900};
    oracle_draw(&arrow, TEXTURE_ARROW, 3, 1);
    for_variants(&arrow, (rsbg_options){0}, 4, try_symmetric);
}

/* With one vector, a few and a whole group, the sums of a tall block are fewer than the lanes that
 * add them up, or more. */
static void try_joining(struct oracle *oracle, rsbg_options options, const rsbg_record *candidate,
                        uint64_t seed)
{
    if (rsbg_record_number(candidate, "c") > 1)
        return;
    struct subject subject = subject_of(oracle, options, candidate);
    for (int vectors = 1; vectors <= 8; vectors += vectors == 1 ? 2 : 5) {
        struct product product = draw_product(RSBG_NO_TRANS, vectors > 1, seed + (uint64_t)vectors);
        product.vectors = vectors;
        check(&subject, product, seed);
    }
    rsbg_plan_free(subject.plan);
}

TEST(rows_cut_into_many_pieces_are_exact)
{
    struct oracle oracle = {RSBG_DOUBLE, SYMMETRY_GENERAL, 9, .cols = 4507};
    oracle_draw(&oracle, TEXTURE_ARROW, 3, 1);
    for_variants(&oracle, (rsbg_options){.vectors = 8}, MAX_BLOCK, try_joining);
}

TEST(columns_past_16_bits_are_exact)
{
    struct oracle oracle = {RSBG_DOUBLE, SYMMETRY_GENERAL, 70, .cols = 140003};
    oracle_draw(&oracle, TEXTURE_SCATTERED, 9, 1);
    for_variants(&oracle, (rsbg_options){0}, 1, try_operations);
}

TEST(empty_and_tiny_matrices_still_scale_y)
{
    static const int32_t sizes[][3] = {{0, 0, 0}, {0, 5, 0}, {5, 0, 0}, {6, 7, 0}, {1, 1, 9}};
    for (int n = 0; n < COUNT_OF(sizes); n++) {
        struct oracle oracle = {RSBG_DOUBLE, SYMMETRY_GENERAL, sizes[n][0], .cols = sizes[n][1]};
        oracle_draw(&oracle, TEXTURE_NODES, sizes[n][2], 1);
        for_variants(&oracle, (rsbg_options){0}, 4, try_operations);
    }
}

/* Consumes the subject. */
static void check_through_updates(struct subject subject, struct oracle *oracle,
                                  rsbg_options options, uint64_t seed)
{
    for (uint64_t round = 0; round < 3; round++) {
        struct product product = draw_product((options.op + round) % 3, true, seed + round);
        product.vectors = round == 0 ? max64(1, options.vectors) : product.vectors;
        check(&subject, product, seed + round);
        oracle_redraw_values(oracle, seed + round);
        assert_ok(rsbg_plan_update(subject.plan, oracle->matrix, NULL));
    }
    rsbg_plan_free(subject.plan);
}

static void try_as_planned(struct oracle *oracle, rsbg_options options,
                           const rsbg_record *candidate, uint64_t seed)
{
    check_through_updates(subject_of(oracle, options, candidate), oracle, options, seed);
}

/* Most are not offered unless they are named. A GPU stores the transpose by the option `op`. */
TEST(transforms_combine)
{
    static const char *const suffixes[] = {
        "-packed",     "-stored",        "-stored-packed",
        "-sym-packed", "-sym-stored",    "-sym-stored-packed",
        "-reordered",  "-reordered-sym", "-reordered-packed-table"};
    for (int n = 0; n < 4 * COUNT_OF(suffixes); n++) {
        const char *suffix = suffixes[n % COUNT_OF(suffixes)];
        const int round = n / COUNT_OF(suffixes);
        if (device.gpu && strstr(suffix, "-stored"))
            continue;
        const enum symmetry symmetry =
            strstr(suffix, "-sym") ? SYMMETRY_SYMMETRIC + (unsigned)round % 3 : SYMMETRY_GENERAL;
        struct oracle oracle = {(rsbg_type)(TYPE_COUNT - 1 - round), symmetry, 53,
                                .cols = symmetry || strstr(suffix, "-reordered") ? 53 : 71};
        oracle_draw(&oracle, (enum texture)round, 5, (uint64_t)n);
        const rsbg_options options =
            options_here((rsbg_options){.op = (rsbg_transpose)(round % 3), .updates = n % 2});
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s%s", device.gpu ? "gpu-" : "", round % 2 ? "3x3" : "2x2",
                 suffix);
        check_through_updates(subject_named(&oracle, options, name), &oracle, options, (uint64_t)n);
        oracle_destroy(&oracle);
    }
}

/* In the n-th type, and so with each of the palettes in some type and shape. */
static void check_codec(const char *shape, const char *codec, int n)
{
    const bool narrows = strcmp(codec, "table") != 0 && strcmp(codec, "constant") != 0;
    const bool rounds = strcmp(codec, "rounded") == 0;
    const enum symmetry symmetry =
        strstr(shape, "-sym") ? SYMMETRY_SYMMETRIC + (unsigned)n % 3 : SYMMETRY_GENERAL;
    struct oracle oracle = {(rsbg_type)(n % TYPE_COUNT | narrows), symmetry, 203, 203,
                            .palette = (enum palette)(n / 3 % (PALETTE_COUNT - rounds))};
    oracle_draw(&oracle,
                strstr(shape, "diagonals") ? TEXTURE_DIAGONALS
                                           : (enum texture)(n % 5 % TEXTURE_COUNT),
                9, (uint64_t)n);
    const rsbg_options options =
        options_here((rsbg_options){.op = n % 7 == 0, .updates = n % 2, .rounds = rounds});
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s%s-%s", device.gpu ? "gpu-" : "", shape, codec);
    struct subject subject = subject_named(&oracle, options, name);
    check(&subject, draw_product(options.op, false, (uint64_t)n), (uint64_t)n);
    check_through_updates(subject, &oracle, options, (uint64_t)n);
    oracle_destroy(&oracle);
}

TEST(codecs_are_exact_whatever_the_values_become)
{
    static const char *const codecs[] = {"constant", "table", "table", "float", "rounded"};
    const char *const shapes[] = {
        "1x1",    "slices",  "diagonals", device.gpu ? "balanced" : "mixed",
        "2x2",    "3x3",     "4x4",       "5x5",
        "6x6",    "2x2-sym", "3x3-sym",   "5x5-sym",
        "6x6-sym"};
    for (int n = 0; n < 2 * COUNT_OF(codecs) * COUNT_OF(shapes); n++)
        check_codec(shapes[n % COUNT_OF(shapes)], codecs[n % COUNT_OF(codecs)], n);
}

TEST(plans_for_transposes_and_many_vectors_are_exact_through_updates)
{
    for (int n = 0; n < 6; n++) {
        struct oracle oracle = {(rsbg_type)(n % TYPE_COUNT), n == 5, 48, .cols = n == 5 ? 48 : 61};
        oracle_draw(&oracle, (enum texture)(n % TEXTURE_COUNT), 7, 2);
        const rsbg_options options = {.op = (rsbg_transpose)(n % 3),
                                      .vectors = n < 4 ? 8 : 3,
                                      .updates = n % 2,
                                      .repeatable = n == 3};
        for_variants(&oracle, options, 4, try_as_planned);
    }
}

enum { SIDE = 300 };

/* Sums of these values round, so any change of order would show. */
static void try_repeating(struct oracle *oracle, rsbg_options options, const rsbg_record *candidate,
                          uint64_t seed)
{
    struct subject subject = subject_of(oracle, options, candidate);
    double x[SIDE], y[2][SIDE], one = 1, zero = 0;
    for (int k = 0; k < SIDE; k++)
        x[k] = random_unit(seed, (uint64_t)k);
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_TRANS; op++) {
        for (int call = 0; call < 2; call++)
            assert_ok(rsbg_spmv(subject.plan, op, &one, x, &zero, y[call], NULL));
        assert_memory_equal(y[0], y[1], sizeof y[0]);
    }
    rsbg_plan_free(subject.plan);
}

TEST(repeatable_variants_give_the_same_bits)
{
    for (int n = 0; n < 2; n++) {
        struct oracle oracle = {RSBG_DOUBLE, (enum symmetry)n, SIDE, .cols = SIDE};
        oracle_draw(&oracle, n ? TEXTURE_NODES : TEXTURE_ARROW, 9, 3);
        for_variants(&oracle, (rsbg_options){.repeatable = true}, 4, try_repeating);
    }
}

static void try_infinity(struct oracle *oracle, rsbg_options options, const rsbg_record *candidate,
                         __attribute__((unused)) uint64_t seed)
{
    struct subject subject = subject_of(oracle, options, candidate);
    double x[SIDE] = {[0] = INFINITY, [SIDE / 2] = NAN}, y[SIDE], one = 1, zero = 0;
    bool touched[SIDE] = {0};
    for (int64_t k = 0; k < oracle->count; k++)
        touched[oracle->row[k]] |= x[oracle->col[k]] != 0;
    assert_ok(rsbg_spmv(subject.plan, RSBG_NO_TRANS, &one, x, &zero, y, NULL));
    for (int row = 0; row < SIDE; row++)
        if (touched[row] == (y[row] == 0))
            fail_msg("%s gives %g in row %d", subject.variant, y[row], row);
    rsbg_plan_free(subject.plan);
}

TEST(without_padding_an_infinity_stays_in_its_rows)
{
    struct oracle oracle = {RSBG_DOUBLE, SYMMETRY_GENERAL, SIDE, .cols = SIDE};
    oracle_draw(&oracle, TEXTURE_DIAGONALS, 7, 4);
    for_variants(&oracle, (rsbg_options){.no_padding = true}, 1, try_infinity);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_is_exact_in_every_type_and_operation),
        cmocka_unit_test(symmetric_hermitian_and_skew_matrices_are_exact),
        cmocka_unit_test(diagonals_long_rows_and_empty_rows_are_exact),
        cmocka_unit_test(rows_cut_into_many_pieces_are_exact),
        cmocka_unit_test(columns_past_16_bits_are_exact),
        cmocka_unit_test(empty_and_tiny_matrices_still_scale_y),
        cmocka_unit_test(plans_for_transposes_and_many_vectors_are_exact_through_updates),
        cmocka_unit_test(transforms_combine),
        cmocka_unit_test(codecs_are_exact_whatever_the_values_become),
        cmocka_unit_test(repeatable_variants_give_the_same_bits),
        cmocka_unit_test(without_padding_an_infinity_stays_in_its_rows),
    };
    rsbg_error error;
    device_name = argc > 1 ? argv[1] : "cpu";
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (strcmp(device_name, "cpu") != 0 &&
        device_open(&device, &gpu_device, device_name, options_or_defaults(NULL), &error) !=
            RSBG_OK) {
        print_error("%s\n", error.message);
        return EXIT_FAILURE;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(&device);
    return failures;
}
