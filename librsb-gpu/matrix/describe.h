#ifndef RSBG_MATRIX_DESCRIBE_H
#define RSBG_MATRIX_DESCRIBE_H

#include "matrix/matrix.h"

/* Adds size, symmetry and structure to a map, all of them exact. */
void matrix_describe(rsbg_record *map, const rsbg_matrix *matrix);

#endif
