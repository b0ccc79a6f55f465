/* PETSc's own operations on AIJ matrices. They are kept for the process and not with each matrix,
 * which may keep our operations and lose its attachments. */
#ifndef RSBG_BINDINGS_PETSC_PLAIN_H
#define RSBG_BINDINGS_PETSC_PLAIN_H

#include "common.h"

struct plain {
    struct _MatOps sequential, parallel;
    PetscErrorCode (*retrieve_values)(Mat); /* these two of a sequential matrix */
    PetscErrorCode (*set_column_indices)(Mat, PetscInt *);
    bool known;
};

extern struct plain plain;

/* Fills `plain` in. It makes matrices to do so: a call on their behalf leaves `known` false. */
PetscErrorCode plain_learn(void);
/* y = op(A) x + addend, which may be NULL or y. */
PetscErrorCode plain_multiply(const struct _MatOps *operations, Mat matrix, rsbg_transpose op,
                              Vec x, Vec addend, Vec y);

#endif
