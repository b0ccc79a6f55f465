/* Every kernel, and every way to lay a matrix out, against the naive product. */
#include "oracle.h"
#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "base/record.h"
#include "base/scalar.h"
#include "cpu/device.h"
#include "method/device.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

/* Every encoding of the table in every shape; those with one shape come first. */
static struct variant formats[4 * MAX_BLOCK * MAX_BLOCK];
static int format_count, unshaped_count;

static int list_formats(__attribute__((unused)) void **state)
{
    for (int shaped = 0; shaped < 2; shaped++) {
        unshaped_count = format_count;
        struct variants all = {cpu_device.encodings, .kind = "cpu"};
        for (struct variant next; variants_next(&next, &all);)
            if ((next.encoding->shapes != SHAPES_ONE) == shaped)
                formats[format_count++] = next;
    }
    return unshaped_count == 0 || format_count < 2 * MAX_BLOCK * MAX_BLOCK;
}

static struct variant variant_number(int64_t number, const struct oracle *oracle)
{
    struct variant variant = formats[number];
    variant.transforms = oracle->symmetry == SYMMETRY_GENERAL ? 0 : TRANSFORM_MIRROR;
    return variant;
}

/* With caches so small that little matrices get deep trees. */
static struct device small_device(void)
{
    struct device device;
    assert_ok(device_open(&device, &cpu_device, "cpu", options_or_defaults(NULL), NULL));
    device.machine.l2 = device.machine.llc = 6 << 10;
    return device;
}

static struct engine *build(const struct device *device, const rsbg_matrix *matrix,
                            struct variant variant, const rsbg_options *options)
{
    struct engine *engine;
    const struct problem problem = {matrix, options_or_defaults(options), .device = device};
    variant.threads = device->threads;
    assert_ok(problem_build(&engine, &problem, variant, 1, NULL));
    return engine;
}

static void check(const struct oracle *oracle, struct engine *engine, struct variant variant,
                  struct product product, uint64_t seed)
{
    char name[NAME_SIZE];
    variant_name(name, variant);
    if (!oracle_agrees(oracle, engine, product, seed))
        fail_msg("%s is wrong: %s, %d x %d, symmetry %d, op %d, %d vectors, order %d, seed %llu",
                 name, type_names[oracle->type], oracle->rows, oracle->cols, oracle->symmetry,
                 product.op, (int)product.vectors, product.order, (unsigned long long)seed);
}

static void check_all_formats(const struct device *device, const struct oracle *oracle)
{
    for (int64_t number = 0; number < format_count; number++) {
        struct variant variant = variant_number(number, oracle);
        struct engine *engine = build(device, oracle->matrix, variant, NULL);
        for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++) {
            struct product product = {op, 2 - I, op == RSBG_TRANS ? 0 : I - 3, .vectors = 1};
            check(oracle, engine, variant, product, op + (number < format_count / 2));
            product.order = RSBG_ROW_MAJOR;
            product.vectors = 1 + number % 11;
            if (op == number % 3 || number < unshaped_count)
                check(oracle, engine, variant, product, (uint64_t)number);
        }
        engine_destroy(engine);
    }
}

static bool has_leaf_of(const struct engine *engine, const char *storage)
{
    rsbg_record *map = record_create();
    engine_describe(engine, map);
    const rsbg_record *leaves = rsbg_record_get(map, "leaves");
    bool found = false;
    for (int64_t n = 0; n < rsbg_record_count(leaves); n++)
        found |= strcmp(rsbg_record_text(rsbg_record_at(leaves, n), "storage"), storage) == 0;
    rsbg_record_free(map);
    return found;
}

/* Each variant that has kernels for the storage must come to use it. */
static void check_storage(const struct device *device, struct oracle oracle, enum codec codec,
                          enum palette palette, const char *storage)
{
    static const char *const names[] = {"diagonals", "slices", "ell", "2x2",
                                        "3x3",       "4x4",    "5x5", "6x6"};
    oracle.palette = palette;
    oracle_draw(&oracle, palette == PALETTE_FEW ? TEXTURE_DIAGONALS : TEXTURE_ARROW, 3, 1);
    for (int n = 0; n < (strcmp(storage, "bytes") == 0 ? 3 : COUNT_OF(names)); n++) {
        struct variant variant;
        assert_true(variant_parse(&variant, names[n], device_variants(device, 0)));
        variant.transforms = oracle.symmetry ? TRANSFORM_MIRROR : 0;
        variant.codec = codec;
        struct engine *engine = build(device, oracle.matrix, variant, NULL);
        if (!has_leaf_of(engine, storage))
            fail_msg("%s has no leaf of %s", names[n], storage);
        check(&oracle, engine, variant, (struct product){RSBG_NO_TRANS, 2 - I, I - 3, .vectors = 1},
              0);
        check(&oracle, engine, variant,
              (struct product){RSBG_CONJ_TRANS, 2 - I, 0, .vectors = 1 + n % 2,
                               .order = (rsbg_order)(n % 2 ? RSBG_ROW_MAJOR : RSBG_COL_MAJOR)},
              1);
        engine_destroy(engine);
    }
    oracle_destroy(&oracle);
}

static void check_storages(struct device device, rsbg_type type, enum symmetry symmetry)
{
    const struct oracle oracle = {type, symmetry, 4001, .cols = 4001};
    device.machine.l2 = 1 << 20;
    check_storage(&device, oracle, CODEC_TABLE, PALETTE_WILD_DIAGONAL, "steps");
    check_storage(&device, oracle, CODEC_TABLE, PALETTE_FEW, "bytes");
    if (!type_is_single(type))
        check_storage(&device, oracle, CODEC_FLOAT, PALETTE_FEW, "floats");
}

static void check_instruction_set(enum isa isa)
{
    struct device device = small_device();
    if (!machine_runs(isa))
        skip();
    device.isa = isa;
    device.threads = 1;
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++)
        for (enum symmetry symmetry = SYMMETRY_GENERAL; symmetry <= SYMMETRY_SKEW; symmetry++) {
            struct oracle oracle = {type, symmetry, 59, .cols = symmetry ? 59 : 67};
            oracle_draw(&oracle, symmetry % 2 ? TEXTURE_SCATTERED : TEXTURE_DIAGONALS, 12, type);
            check_all_formats(&device, &oracle);
            if (symmetry % 2 == 0)
                check_storages(device, type, symmetry);
            oracle_destroy(&oracle);
        }
}

TEST(portable_kernels_are_exact)
{
    check_instruction_set(ISA_PORTABLE);
}

TEST(avx2_kernels_are_exact)
{
    check_instruction_set(ISA_AVX2);
}

TEST(avx512_kernels_are_exact)
{
    check_instruction_set(ISA_AVX512);
}

TEST(neon_kernels_are_exact)
{
    check_instruction_set(ISA_NEON);
}

static int32_t draw_size(uint64_t seed, uint64_t n)
{
    static const int32_t bounds[] = {3, 12, 100, 3000};
    return (int32_t)random_below(seed, n, bounds[random_below(seed, n + 1, COUNT_OF(bounds))]);
}

static struct variant draw_variant(const struct oracle *oracle, uint64_t seed)
{
    bool shaped = random_below(seed, 10, 2);
    struct variant variant =
        variant_number(random_below(seed, 11, shaped ? format_count : unshaped_count), oracle);
    variant.transforms &= random_below(seed, 12, 4) ? TRANSFORM_MIRROR : 0;
    variant.transforms |= random_below(seed, 13, 3) ? 0 : TRANSFORM_TRANSPOSE;
    variant.transforms |= random_below(seed, 14, 3) ? 0 : TRANSFORM_PACK;
    variant.transforms |=
        oracle->rows != oracle->cols || random_below(seed, 18, 3) ? 0 : TRANSFORM_REORDER;
    variant.codec = (enum codec)random_below(seed, 19,
                                             type_is_single(oracle->type)        ? CODEC_FLOAT
                                             : oracle->palette == PALETTE_PATCHY ? CODEC_ROUNDED
                                                                                 : CODEC_COUNT);
    return variant;
}

static struct product draw_product(uint64_t seed)
{
    const double complex scalars[] = {0, 1, -2, 1 + 2 * I};
    bool many = !random_below(seed, 0, 3);
    return (struct product){(rsbg_transpose)random_below(seed, 1, 3),
                            scalars[random_below(seed, 2, 16) ? 1 + random_below(seed, 3, 3) : 0],
                            scalars[random_below(seed, 4, 4)],
                            .vectors = many ? 1 + random_below(seed, 5, 19) : 1,
                            .order = many ? (rsbg_order)random_below(seed, 6, 2) : RSBG_COL_MAJOR};
}

static void check_random_case(struct device device, uint64_t seed)
{
    struct oracle oracle = {(rsbg_type)random_below(seed, 0, TYPE_COUNT), SYMMETRY_GENERAL,
                            draw_size(seed, 1), .cols = draw_size(seed, 3)};
    if (random_below(seed, 5, 2)) {
        oracle.symmetry = (enum symmetry)(1 + random_below(seed, 6, 3));
        oracle.cols = oracle.rows;
    }
    oracle.cols = random_below(seed, 20, 3) ? oracle.cols : oracle.rows;
    oracle.palette = (enum palette)random_below(seed, 21, PALETTE_COUNT);
    oracle_draw(&oracle, (enum texture)random_below(seed, 7, TEXTURE_COUNT),
                (int)random_below(seed, 8, 14), seed);
    device.threads = 1 + (int)random_below(seed, 9, 5);
    device.isa = (enum isa)(ISA_PORTABLE + random_below(seed, 15, device.machine.isa));
    device.isa = machine_runs(device.isa) ? device.isa : device.machine.isa;
    const rsbg_options options = {.vectors = (int)random_below(seed, 16, 9),
                                  .updates = random_below(seed, 17, 2)};
    struct variant variant = draw_variant(&oracle, seed);
    struct engine *engine = build(&device, oracle.matrix, variant, &options);
    for (uint64_t round = 0; round < 3; round++) {
        check(&oracle, engine, variant, draw_product(random_bits(seed, round)), seed + round);
        oracle_redraw_values(&oracle, seed + round + 1);
        const struct view view = view_of(oracle.matrix, device.threads);
        assert_ok(engine_update(engine, &view, NULL));
    }
    engine_destroy(engine);
    oracle_destroy(&oracle);
}

TEST(column_major_vectors_are_exact_when_restacked)
{
    struct device device = small_device();
    for (uint64_t seed = 0; seed < 72; seed++) {
        struct oracle oracle = {(rsbg_type)(seed % TYPE_COUNT), seed % 3 == 0, 203,
                                .cols = seed % 3 == 0 ? 203 : 150 + 40 * (int32_t)(seed % 4)};
        oracle_draw(&oracle, TEXTURE_SCATTERED, 40, seed);
        device.threads = 1 + (int)(seed % 5);
        struct variant variant = draw_variant(&oracle, seed);
        struct engine *engine =
            build(&device, oracle.matrix, variant, &(rsbg_options){.vectors = 8});
        for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++) {
            struct product product = {op, 2 - I, (seed + op) % 2 ? 0 : I - 3,
                                      .vectors = 4 + (int64_t)(seed % 11), .order = RSBG_COL_MAJOR};
            check(&oracle, engine, variant, product, seed + op);
        }
        engine_destroy(engine);
        oracle_destroy(&oracle);
    }
}

TEST(any_matrix_variant_operation_and_team_is_exact_through_updates)
{
    struct device device = small_device();
    for (uint64_t number = 0; number < 1200; number++)
        check_random_case(device, random_bits(0, number));
}

TEST(indices_past_16_bits_are_exact)
{
    struct device device = small_device();
    device.machine.l2 = 64 << 20;
    device.threads = 2;
    for (enum texture texture = 0; texture < TEXTURE_COUNT; texture++) {
        struct oracle oracle = {RSBG_DOUBLE, texture % 2, 140003, .cols = 140003};
        oracle_draw(&oracle, texture, 3, 1);
        for (int64_t number = -1; number < unshaped_count; number++) {
            struct variant variant = variant_number(number < 0 ? 100 : number, &oracle);
            struct engine *engine = build(&device, oracle.matrix, variant, NULL);
            check(&oracle, engine, variant, product_of((rsbg_transpose)(number & 1), NULL, NULL),
                  0);
            engine_destroy(engine);
        }
        oracle_destroy(&oracle);
    }
}

/* Sums of these values round, so any change of order would show. */
static void check_same_bits(const char *recipe, const char *name, rsbg_transpose op)
{
    struct variant variant;
    rsbg_matrix *matrix;
    assert_ok(rsbg_matrix_generate(&matrix, recipe, NULL, NULL));
    struct device device = small_device();
    device.threads = 4;
    assert_true(variant_parse(&variant, name, device_variants(&device, 0)));
    struct engine *engine = build(&device, matrix, variant, NULL);
    size_t n = (size_t)matrix->pattern.rows;
    double *x = calloc(3 * n, sizeof *x), *first = x + n, *later = x + 2 * n;
    for (size_t k = 0; k < n; k++)
        x[k] = random_unit(1, k);
    struct product product = product_of(op, x, first);
    assert_ok(engine_multiply(engine, &product, NULL));
    product.y = later;
    for (int call = 0; call < 20; call++) {
#pragma omp parallel num_threads(1 + call % 2)
#pragma omp single
        engine_multiply(engine, &product, NULL);
        assert_memory_equal(first, later, n * sizeof *x);
    }
    free(x);
    engine_destroy(engine);
    rsbg_matrix_free(matrix);
}

TEST(results_repeat_bit_for_bit_whatever_team_runs_them)
{
    check_same_bits("power-law:rows=4000", "slices", RSBG_TRANS);
    check_same_bits("mesh:rows=4000,symmetry=symmetric", "slices-sym", RSBG_NO_TRANS);
}

/* So wide that CSR prefetches. Row i holds the value i + 1, and each column is used once. */
TEST(csr_with_far_flung_columns_is_exact_both_ways)
{
    enum { ROWS = 500, COLS = 1 << 22 };
    static int32_t starts[ROWS + 1], columns[ROWS];
    static double values[ROWS], y[ROWS], x[COLS];
    const double one = 1, zero = 0;
    for (int32_t i = 0; i < ROWS; i++) {
        starts[i + 1] = i + 1;
        columns[i] = i * 1500007 % COLS;
        x[columns[i]] = values[i] = i + 1;
    }
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    assert_ok(
        rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, ROWS, COLS, starts, columns, values, 0, NULL));
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, &(rsbg_options){.variant = "csr"}, NULL));
    assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &one, x, &zero, y, NULL));
    assert_ok(rsbg_spmv(plan, RSBG_TRANS, &one, y, &zero, x, NULL));
    for (int32_t i = 0; i < ROWS; i++)
        assert_true(y[i] == values[i] * values[i] && x[columns[i]] == y[i] * values[i]);
    rsbg_plan_free(plan);
    rsbg_matrix_free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csr_with_far_flung_columns_is_exact_both_ways),
        cmocka_unit_test(portable_kernels_are_exact),
        cmocka_unit_test(avx2_kernels_are_exact),
        cmocka_unit_test(avx512_kernels_are_exact),
        cmocka_unit_test(neon_kernels_are_exact),
        cmocka_unit_test(column_major_vectors_are_exact_when_restacked),
        cmocka_unit_test(any_matrix_variant_operation_and_team_is_exact_through_updates),
        cmocka_unit_test(indices_past_16_bits_are_exact),
        cmocka_unit_test(results_repeat_bit_for_bit_whatever_team_runs_them),
    };
    return cmocka_run_group_tests(tests, list_formats, NULL);
}
