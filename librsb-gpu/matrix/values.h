/* Changing and reading a matrix's values. After a change, `symmetry` is `declared` if the values
 * bear that out, and general if they do not. */
#ifndef RSBG_MATRIX_VALUES_H
#define RSBG_MATRIX_VALUES_H

#include "matrix/matrix.h"

/* In the order of the matrix's assembly. */
rsbg_status matrix_set_values(rsbg_matrix *matrix, const void *values, rsbg_error *error);

/* A = diag(left) A diag(right); NULL stands for ones. */
rsbg_status matrix_scale(rsbg_matrix *matrix, const void *left, const void *right,
                         rsbg_error *error);

/* Fills min(rows, cols) elements. */
void matrix_diagonal(const rsbg_matrix *matrix, void *diagonal);

/* NaN if an entry is. */
rsbg_status matrix_norm(const rsbg_matrix *matrix, rsbg_norm which, double *norm,
                        rsbg_error *error);

/* Skips an array that is NULL. */
void matrix_export(const rsbg_matrix *matrix, struct indices row_start, struct indices columns,
                   void *values, int base);

#endif
