/* One sequential AIJ matrix, as a plan that can follow its values. */
#ifndef RSBG_BINDINGS_PETSC_BLOCK_H
#define RSBG_BINDINGS_PETSC_BLOCK_H

#include "rsb-gpu-petsc.h"

/* Makes a PETSc error of a failed call, which is given `error` to write to. */
#define CALL(call, error)                                                                          \
    PetscCheck((call) == RSBG_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "librsb-gpu: %s", (error).message)

struct block {
    rsbg_matrix *matrix;
    rsbg_plan *plan;
};

PetscErrorCode block_plan(struct block *block, Mat source, const rsbg_profile *profile,
                          const rsbg_options *options);
PetscErrorCode block_update(struct block *block, Mat source);
/* y = op(block) x + beta y, on this rank's parts of the vectors. */
PetscErrorCode block_multiply(const struct block *block, rsbg_transpose op, Vec x, PetscScalar beta,
                              Vec y);
void block_destroy(struct block *block);

#endif
