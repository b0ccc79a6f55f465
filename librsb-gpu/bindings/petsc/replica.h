/* The library's copy of a sequential AIJ matrix, with its plan. */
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
};

/* All zeros is none. */
struct replica {
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    PetscInt sampled, places[SAMPLED_VALUES];
    PetscScalar sample[SAMPLED_VALUES];
};

PetscErrorCode arrays_borrow(struct arrays *arrays, Mat source);
PetscErrorCode arrays_give_back(struct arrays *arrays, Mat source);
uint64_t arrays_hash_pattern(const struct arrays *arrays);

/* What a replica would cost, from a trial on the first rows. */
rsbg_status replica_quote(struct prices *out, const struct arrays *arrays,
                          const struct settings *settings, rsbg_error *error);
/* After a failure of either there is no replica. */
rsbg_status replica_create(struct replica *replica, const struct arrays *arrays,
                           const struct settings *settings, rsbg_error *error);
rsbg_status replica_update(struct replica *replica, const struct arrays *arrays, rsbg_error *error);
/* Whether the sampled values are still those that were copied. */
bool replica_resembles(const struct replica *replica, const PetscScalar *values);
/* y = op(A) x + addend, on this rank's parts of the vectors. The addend may be NULL or y. */
PetscErrorCode replica_multiply(const struct replica *replica, rsbg_transpose op, Vec x, Vec addend,
                                Vec y);
void replica_destroy(struct replica *replica);

#endif
