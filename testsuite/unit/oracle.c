#include "oracle.h"

#include "unit.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "base/scalar.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static double complex small_number(rsbg_type type, uint64_t seed, int64_t n)
{
    double real = (double)random_below(seed, 2 * (uint64_t)n, 7) - 3;
    double imaginary = (double)random_below(seed, 2 * (uint64_t)n + 1, 5) - 2;
    return type_is_complex(type) ? real + imaginary * I : real;
}

/* Nodes of 3, 2, 4 and 1 unknowns, over and over. */
static int64_t node_of(int64_t index)
{
    static const int starts[10] = {0, 0, 0, 3, 3, 5, 5, 5, 5, 9};
    return index - index % 10 + starts[index % 10];
}

/* The k-th column of row i; negative for none. */
static int64_t draw_column(const struct oracle *oracle, enum texture texture, int64_t i, int64_t k,
                           uint64_t seed)
{
    uint64_t own = random_bits(seed, (uint64_t)i), n = (uint64_t)k;
    switch (texture) {
    case TEXTURE_NODES:
        return node_of(random_below(random_bits(seed, (uint64_t)node_of(i)), n / 3, oracle->cols)) +
               k % 3;
    case TEXTURE_DIAGONALS:
        return random_below(own, n, 9) ? i + random_below(seed, n, 2 * (int64_t)oracle->cols) %
                                                 (k * k * k + 1) * (k % 2 ? 1 : -1)
                                       : -1;
    case TEXTURE_ARROW:
        return k == 0 ? 1 : k < 3 ? i + k - 2 : k - 3;
    default:
        return random_below(own, 999, 4) && random_below(own, 2 * n, 4)
                   ? random_below(own, 2 * n + 1, oracle->cols)
                   : -1;
    }
}

static int64_t draws_in_row(const struct oracle *oracle, enum texture texture, int per_row,
                            int64_t i)
{
    if (texture != TEXTURE_ARROW)
        return oracle->cols ? per_row : 0;
    return 3 + (i == oracle->rows / 2 || i == oracle->rows - 1 ? (int64_t)oracle->cols : 0);
}

static double complex draw_value(const struct oracle *oracle, uint64_t seed, int64_t k)
{
    const double many = (double)random_below(seed, (uint64_t)k, 600) - 300;
    const bool late = oracle->row[k] > oracle->rows * 3 / 4;
    switch (oracle->palette) {
    case PALETTE_ONES:
        return 1;
    case PALETTE_WILD_DIAGONAL:
        return oracle->row[k] == oracle->col[k] ? many : 1;
    case PALETTE_PATCHY:
        if (late)
            return type_is_single(oracle->type) ? many : many * (1 + 0x1p-26);
        /* fall through */
    default:
        return small_number(oracle->type, seed, k);
    }
}

static void draw_values(struct oracle *oracle, uint64_t seed)
{
    for (int64_t k = 0; k < oracle->count; k++) {
        double complex value = draw_value(oracle, ~seed, k);
        bool real = oracle->symmetry == SYMMETRY_HERMITIAN && oracle->row[k] == oracle->col[k];
        scalar_set(oracle->type, oracle->values, k, real ? creal(value) : value);
    }
}

void oracle_draw(struct oracle *oracle, enum texture texture, int per_row, uint64_t seed)
{
    static const unsigned flags[] = {0, RSBG_SYMMETRIC, RSBG_HERMITIAN, RSBG_SKEW};
    size_t most = (size_t)oracle->rows * (size_t)(per_row + 3) + 2 * (size_t)oracle->cols + 1;
    oracle->row = calloc(most, sizeof *oracle->row);
    oracle->col = calloc(most, sizeof *oracle->col);
    oracle->values = calloc(most, type_size(oracle->type));
    oracle->count = 0;
    for (int32_t i = 0; i < oracle->rows; i++)
        for (int64_t k = 0; k < draws_in_row(oracle, texture, per_row, i); k++) {
            int64_t j = draw_column(oracle, texture, i, k, seed);
            int64_t end = oracle->symmetry ? i + (oracle->symmetry != SYMMETRY_SKEW) : oracle->cols;
            oracle->row[oracle->count] = i;
            oracle->col[oracle->count] = (int32_t)j;
            oracle->count += j >= 0 && j < end;
        }
    draw_values(oracle, seed);
    assert_ok(rsbg_matrix_from_arrays(&oracle->matrix, RSBG_COO, oracle->type, oracle->rows,
                                      oracle->cols, oracle->count, oracle->row, oracle->col,
                                      oracle->values, flags[oracle->symmetry], NULL, NULL));
}

void oracle_redraw_values(struct oracle *oracle, uint64_t seed)
{
    draw_values(oracle, seed);
    assert_ok(rsbg_matrix_set_values(oracle->matrix, oracle->values, NULL));
}

void oracle_destroy(struct oracle *oracle)
{
    rsbg_matrix_free(oracle->matrix);
    free(oracle->row);
    free(oracle->col);
    free(oracle->values);
}

struct guarded {
    char *mapping, *data;
    size_t mapped;
    int64_t count, leading;
};

static struct guarded guarded_create(rsbg_type type, const struct product *product, int64_t length,
                                     uint64_t seed)
{
    bool by_rows = product->order == RSBG_ROW_MAJOR;
    int64_t lines = by_rows ? length : product->vectors, line = by_rows ? product->vectors : length;
    struct guarded array = {.leading = line + (int64_t)(seed / 2 % 2) * 3};
    array.count = lines ? (lines - 1) * array.leading + line : 0;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (size_t)array.count * type_size(type);
    size_t inner = (bytes / page + 1) * page;
    array.mapped = inner + 2 * page;
    array.mapping = mmap(NULL, array.mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(array.mapping + page, inner, PROT_READ | PROT_WRITE), 0);
    array.data = array.mapping + page + (seed % 2 ? 0 : inner - bytes);
    for (int64_t k = 0; k < array.count; k++)
        scalar_set(type, array.data, k, small_number(type, seed + (uint64_t)length, k));
    return array;
}

static void add_term(double complex *y, const struct oracle *oracle, const struct product *p,
                     int64_t i, int64_t j, double complex a)
{
    int64_t to = p->op == RSBG_NO_TRANS ? i : j, from = p->op == RSBG_NO_TRANS ? j : i;
    a = p->alpha * (p->op == RSBG_CONJ_TRANS ? conj(a) : a);
    for (int64_t v = 0; v < p->vectors; v++)
        y[element_offset(p->order, p->ldy, to, v)] +=
            a * scalar_get(oracle->type, p->x, element_offset(p->order, p->ldx, from, v));
}

/* What all of y must hold afterwards, the gaps between its lines too. With beta = 0, y gets NaN. */
static double complex *expect(const struct oracle *oracle, const struct product *p, int64_t count,
                              int64_t length)
{
    double complex *y = calloc((size_t)count + 1, sizeof *y);
    for (int64_t k = 0; k < count; k++)
        y[k] = scalar_get(oracle->type, p->y, k);
    for (int64_t k = 0; k < length * p->vectors; k++) {
        int64_t place = element_offset(p->order, p->ldy, k % length, k / length);
        y[place] *= p->beta;
        if (p->beta == 0)
            scalar_set(oracle->type, p->y, place, NAN);
    }
    for (int64_t k = 0; k < oracle->count; k++) {
        double complex a = scalar_get(oracle->type, oracle->values, k);
        add_term(y, oracle, p, oracle->row[k], oracle->col[k], a);
        if (oracle->symmetry && oracle->row[k] != oracle->col[k])
            add_term(y, oracle, p, oracle->col[k], oracle->row[k],
                     oracle->symmetry == SYMMETRY_SKEW        ? -a
                     : oracle->symmetry == SYMMETRY_HERMITIAN ? conj(a)
                                                              : a);
    }
    return y;
}

bool oracle_agrees(const struct oracle *oracle, struct engine *engine, struct product product,
                   uint64_t seed)
{
    bool plain = product.op == RSBG_NO_TRANS;
    int64_t inputs = plain ? oracle->cols : oracle->rows,
            outputs = plain ? oracle->rows : oracle->cols;
    struct guarded x = guarded_create(oracle->type, &product, inputs, seed);
    struct guarded y = guarded_create(oracle->type, &product, outputs, seed + 4);
    product.x = x.data;
    product.y = y.data;
    product.ldx = x.leading;
    product.ldy = y.leading;
    if (!type_is_complex(oracle->type)) {
        product.alpha = creal(product.alpha);
        product.beta = creal(product.beta);
    }
    double complex *expected = expect(oracle, &product, y.count, outputs);
    bool equal = engine->methods->multiply(engine, &product, NULL) == RSBG_OK;
    for (int64_t k = 0; k < y.count; k++)
        equal &= scalar_get(oracle->type, y.data, k) == expected[k];
    free(expected);
    munmap(x.mapping, x.mapped);
    munmap(y.mapping, y.mapped);
    return equal;
}
