/* The canonical matrix from the arrays that a caller or a file has. */
#ifndef RSBG_MATRIX_IMPORT_H
#define RSBG_MATRIX_IMPORT_H

#include "matrix/matrix.h"

struct arrays {
    rsbg_format format;
    rsbg_type type;
    enum symmetry symmetry; /* an entry may be given in either triangle, or alike in both */
    int32_t rows, cols;
    int64_t entries;
    const void *row_indices, *col_indices, *values;
    bool wide; /* the indices are int64_t */
    int base;
    bool lent; /* the matrix may use them in place */
};

/* Checks every index. Whatever is wrong with the arrays is an RSBG_ERROR_ARGUMENT. A Hermitian
 * matrix whose diagonal is not real keeps that diagonal, and so is general. */
rsbg_status matrix_import(rsbg_matrix **out, const struct arrays *arrays, int threads,
                          rsbg_error *error);

/* Of a matrix that was given some entries on one side of the diagonal only, and others on both:
 * the first entry in the arrays whose mirror image came before it. -1 for any other matrix. */
int64_t matrix_first_redundant_image(const rsbg_matrix *matrix);

#endif
