/* A block is a sequential AIJ matrix, alone or as part of a parallel one, its owner. Each of its
 * products goes to a replica that is up to date, or else to PETSc. */
#ifndef RSBG_BINDINGS_PETSC_BLOCK_H
#define RSBG_BINDINGS_PETSC_BLOCK_H

#include "settings.h"

/* Gives the block its owner's settings, and takes a change of the owner for one of the block.
 * A block that stands alone may be its own owner. */
PetscErrorCode block_follow(Mat matrix, Mat owner, struct settings *settings, bool wrapped);
/* Forgets all about the block, follows the owner as a wrapped matrix, and plans if that is due. */
PetscErrorCode block_start_over(Mat matrix, Mat owner, struct settings *settings);
/* For a change that PETSc makes without raising the block's state. */
PetscErrorCode block_note_change(Mat matrix);
/* y = op(matrix) x + addend, which may be NULL or y. */
PetscErrorCode block_multiply(Mat matrix, rsbg_transpose op, Vec x, Vec addend, Vec y);
PetscErrorCode block_add_counts(Mat matrix, PetscInt64 *planned, PetscInt64 *all);

#endif
