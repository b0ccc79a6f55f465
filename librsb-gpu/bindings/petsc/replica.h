/* The library's matrix on a sequential AIJ matrix's own arrays, with its plan. */
#ifndef RSBG_BINDINGS_PETSC_REPLICA_H
#define RSBG_BINDINGS_PETSC_REPLICA_H

#include "rental.h"
#include "settings.h"

enum { SAMPLED_VALUES = 64 };

/* PETSc's own CSR arrays. */
struct arrays {
    PetscInt rows, cols, entries;
    const PetscInt *start, *columns;
    const PetscScalar *values;
    bool symmetric; /* by the program's word */
};

/* All zeros is none. */
struct replica {
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    const PetscInt *columns; /* these two are borrowed */
    const PetscScalar *values;
    PetscInt sampled, places[SAMPLED_VALUES];
    PetscScalar sample[SAMPLED_VALUES];
};

PetscErrorCode arrays_borrow(struct arrays *arrays, Mat source);
PetscErrorCode arrays_give_back(struct arrays *arrays, Mat source);
uint64_t arrays_hash_pattern(const struct arrays *arrays);

/* After a failure of either there is no replica. */
rsbg_status replica_create(struct replica *replica, const struct arrays *arrays,
                           const struct settings *settings, rsbg_error *error);
rsbg_status replica_update(struct replica *replica, const struct arrays *arrays,
                           const struct settings *settings, rsbg_error *error);
/* Whether the values still lie where they did, and the sampled ones are the same. */
bool replica_resembles(const struct replica *replica, const PetscScalar *values);
/* y = op(A) x + addend, on this rank's parts of the vectors. The addend may be NULL or y. */
PetscErrorCode replica_multiply(const struct replica *replica, rsbg_transpose op, Vec x, Vec addend,
                                Vec y);
void replica_destroy(struct replica *replica);

#endif
