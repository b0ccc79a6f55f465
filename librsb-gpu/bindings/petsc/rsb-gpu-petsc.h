/* PETSc matrices multiplied by librsb-gpu.
 * SPDX-License-Identifier: LGPL-3.0-or-later */
#ifndef RSB_GPU_PETSC_H
#define RSB_GPU_PETSC_H

#include <petscmat.h>
#include <rsb-gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Plans each rank's blocks of an assembled AIJ matrix, and takes over MatMult, MatMultAdd and their
 * transposes. Collective. For all else, preconditioners included, it stays the AIJ matrix that it
 * was. The next product follows new values, or plans again for a new pattern. A copy from
 * MatDuplicate is planned once it has been multiplied often enough for that to pay.
 *
 * PETSc's options database gives -rsbg_profile FILE, and any of the library's options as
 * -rsbg_KEY VALUE, after the matrix's prefix. Several ranks take one thread each, unless
 * -rsbg_threads or OMP_NUM_THREADS says otherwise. */
RSBG_API PetscErrorCode rsbg_petsc_wrap(Mat matrix);

/* How many products of this rank's blocks of an assembled matrix ran on a plan, and how many there
 * were, since the plug-in or rsbg_petsc_wrap took them. A parallel matrix has two blocks on a rank,
 * and a block that PETSc has replaced starts again from 0. Not collective. */
RSBG_API PetscErrorCode rsbg_petsc_count_products(Mat matrix, PetscInt64 *planned, PetscInt64 *all);

#ifdef __cplusplus
}
#endif

#endif
