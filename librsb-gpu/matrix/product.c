#include "matrix/product.h"

#include "base/error.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <stdlib.h>

/* One column of X and of Y. */
struct vector_pair {
    const struct product *product;
    int64_t x_first, x_stride, y_first, y_stride;
};

static struct vector_pair vector_pair(const struct product *product, int64_t vector)
{
    if (product->vectors == 1 && product->order == RSBG_COL_MAJOR)
        return (struct vector_pair){product, 0, 1, 0, 1};
    rsbg_order order = product->order;
    return (struct vector_pair){product, element_offset(order, product->ldx, 0, vector),
                                element_offset(order, product->ldx, 1, 0),
                                element_offset(order, product->ldy, 0, vector),
                                element_offset(order, product->ldy, 1, 0)};
}

TYPED double complex x_at(rsbg_type type, struct vector_pair pair, int64_t index)
{
    return scalar_get(type, pair.product->x, pair.x_first + index * pair.x_stride);
}

/* y = alpha sum + beta y */
TYPED void update_y(rsbg_type type, struct vector_pair pair, int64_t index, double complex sum)
{
    const struct product *product = pair.product;
    int64_t at = pair.y_first + index * pair.y_stride;
    sum = times(type, product->alpha, sum);
    if (product->beta != 0)
        sum += times(type, product->beta, scalar_get(type, product->y, at));
    scalar_set(type, product->y, at, sum);
}

TYPED void multiply_rows(rsbg_type type, const rsbg_matrix *matrix, struct vector_pair pair,
                         struct row_range rows)
{
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double complex sum = 0;
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++)
            sum += times(type, scalar_get(type, matrix->values, k),
                         x_at(type, pair, pattern->columns[k]));
        update_y(type, pair, row, sum);
    }
}

TYPED void multiply_columns(rsbg_type type, const rsbg_matrix *matrix, struct vector_pair pair,
                            void *sums)
{
    const struct pattern *pattern = &matrix->pattern;
    const rsbg_type wide = type_is_complex(type) ? RSBG_DOUBLE_COMPLEX : RSBG_DOUBLE;
    bool conjugate = pair.product->op == RSBG_CONJ_TRANS;
    for (int32_t column = 0; column < pattern->cols; column++)
        scalar_set(wide, sums, column, 0);
    for (int32_t row = 0; row < pattern->rows; row++) {
        double complex x = x_at(type, pair, row);
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            double complex value = scalar_get(type, matrix->values, k);
            double complex term = times(type, conjugate ? conj(value) : value, x);
            int32_t column = pattern->columns[k];
            scalar_set(wide, sums, column, scalar_get(wide, sums, column) + term);
        }
    }
    for (int32_t column = 0; column < pattern->cols; column++)
        update_y(type, pair, column, scalar_get(wide, sums, column));
}

struct operands {
    const rsbg_matrix *matrix;
    const struct product *product;
};

static void multiply_plain(const void *context, struct row_range rows)
{
    const struct operands *of = context;
    for (int64_t vector = 0; vector < of->product->vectors; vector++)
        CALL_TYPED(multiply_rows, of->matrix->type, of->matrix, vector_pair(of->product, vector),
                   rows);
}

rsbg_status matrix_reference_product(const rsbg_matrix *matrix, const struct product *product,
                                     rsbg_error *error)
{
    if (product->op == RSBG_NO_TRANS) {
        pattern_loop(&matrix->pattern, matrix->threads, multiply_plain,
                     &(struct operands){matrix, product});
        return RSBG_OK;
    }
    void *sums = allocate(matrix->pattern.cols, sizeof(double) << type_is_complex(matrix->type));
    if (!sums)
        return OUT_OF_MEMORY(error, "the reference product");
    for (int64_t vector = 0; vector < product->vectors; vector++)
        CALL_TYPED(multiply_columns, matrix->type, matrix, vector_pair(product, vector), sums);
    free(sums);
    return RSBG_OK;
}
