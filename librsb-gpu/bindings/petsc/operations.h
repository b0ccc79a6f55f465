/* Puts our operations in place of PETSc's. The matrix keeps its type, which PETSc's own code tests
 * by name. Products are replaced only in blocks; a parallel matrix looks after its two, and then
 * runs PETSc's product, which calls theirs. */
#ifndef RSBG_BINDINGS_PETSC_OPERATIONS_H
#define RSBG_BINDINGS_PETSC_OPERATIONS_H

#include "common.h"

enum hold {
    WATCHED, /* a parallel matrix, which looks after those of its blocks that are taken */
    TAKEN,   /* all its blocks are taken, and so are its copies */
    WRAPPED  /* and its own blocks are planned at once */
};

/* The matrix is a seqaij or an mpiaij. */
PetscErrorCode operations_install(Mat matrix, enum hold hold);
/* This rank's blocks: the matrix itself, or its diagonal and off-diagonal ones. */
PetscErrorCode blocks_of(Mat blocks[2], int *count, Mat matrix);

#endif
