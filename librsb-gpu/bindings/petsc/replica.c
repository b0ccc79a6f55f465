#include "replica.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#if !defined(PETSC_USE_REAL_SINGLE) && !defined(PETSC_USE_REAL_DOUBLE)
#error "PETSc's precision must be single or double"
#endif

static const rsbg_type scalar_types[2][2] = {{RSBG_FLOAT, RSBG_DOUBLE},
                                             {RSBG_FLOAT_COMPLEX, RSBG_DOUBLE_COMPLEX}};

/* ---- PETSc's arrays ---- */

PetscErrorCode arrays_borrow(struct arrays *a, Mat source)
{
    PetscBool done;
    PetscFunctionBegin;
    PetscCall(MatGetSize(source, NULL, &a->cols));
    PetscCall(
        MatGetRowIJ(source, 0, PETSC_FALSE, PETSC_FALSE, &a->rows, &a->start, &a->columns, &done));
    PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "the matrix does not show its pattern");
    a->symmetric = source->symmetric == PETSC_BOOL3_TRUE;
    a->entries = a->rows ? a->start[a->rows] : 0;
    PetscCall(MatSeqAIJGetArrayRead(source, &a->values));
    PetscFunctionReturn(0);
}

PetscErrorCode arrays_give_back(struct arrays *a, Mat source)
{
    PetscBool done;
    PetscFunctionBegin;
    PetscCall(MatSeqAIJRestoreArrayRead(source, &a->values));
    PetscCall(MatRestoreRowIJ(source, 0, PETSC_FALSE, PETSC_FALSE, &a->rows, &a->start, &a->columns,
                              &done));
    PetscFunctionReturn(0);
}

uint64_t arrays_hash_pattern(const struct arrays *a)
{
    uint64_t hash = (uint64_t)a->cols;
    hash = XXH3_64bits_withSeed(a->start, ((size_t)a->rows + 1) * sizeof(PetscInt), hash);
    return XXH3_64bits_withSeed(a->columns, (size_t)a->entries * sizeof(PetscInt), hash);
}

static rsbg_status import(rsbg_matrix **out, const struct arrays *a, unsigned symmetry,
                          const rsbg_options *options, rsbg_error *error)
{
    rsbg_type type = scalar_types[PetscDefined(USE_COMPLEX)][PetscDefined(USE_REAL_DOUBLE)];
    unsigned flags =
        RSBG_BORROW | symmetry | (PetscDefined(USE_64BIT_INDICES) ? RSBG_INDEX_64 : 0U);
    return rsbg_matrix_from_arrays(out, RSBG_CSR, type, a->rows, a->cols, a->entries, a->start,
                                   a->columns, a->values, flags, options, error);
}

/* The library finds an exact symmetry by itself. PETSc's flag adds one that holds to rounding; but
 * it outlives some changes that break it, so it counts only if no two entries contradict each
 * other, and none had to be mirrored. */
static rsbg_status import_as_declared(rsbg_matrix **out, const struct arrays *a,
                                      const rsbg_options *options, rsbg_error *error)
{
    *out = NULL;
    if (a->symmetric && import(out, a, RSBG_SYMMETRIC, options, NULL) == RSBG_OK &&
        rsbg_matrix_entries(*out) == a->entries)
        return RSBG_OK;
    rsbg_matrix_free(*out);
    return import(out, a, 0, options, error);
}

/* ---- The sample ---- */

/* Multiples of the golden ratio spread evenly, and fall in step with no row length. */
static void choose_places(struct replica *replica, PetscInt entries)
{
    replica->sampled = PetscMin(entries, SAMPLED_VALUES);
    for (PetscInt i = 0; i < replica->sampled; i++) {
        double fraction = fmod((double)i * 0.6180339887498949, 1);
        replica->places[i] = entries > SAMPLED_VALUES ? (PetscInt)(fraction * (double)entries) : i;
    }
}

static void take_sample(PetscScalar *sample, const struct replica *replica,
                        const PetscScalar *values)
{
    for (PetscInt i = 0; i < replica->sampled; i++)
        sample[i] = values[replica->places[i]];
}

bool replica_resembles(const struct replica *replica, const PetscScalar *values)
{
    PetscScalar now[SAMPLED_VALUES];
    take_sample(now, replica, values);
    return values == replica->values && memcmp((const void *)now, (const void *)replica->sample,
                                               (size_t)replica->sampled * sizeof *now) == 0;
}

/* ---- The replica ---- */

static rsbg_status conclude(struct replica *replica, const struct arrays *arrays,
                            rsbg_status status)
{
    replica->columns = arrays->columns;
    replica->values = arrays->values;
    if (status == RSBG_OK)
        take_sample(replica->sample, replica, arrays->values);
    else
        replica_destroy(replica);
    return status;
}

rsbg_status replica_create(struct replica *replica, const struct arrays *arrays,
                           const struct settings *settings, rsbg_error *error)
{
    choose_places(replica, arrays->entries);
    rsbg_status status = import_as_declared(&replica->matrix, arrays, settings->options, error);
    if (status == RSBG_OK)
        status = rsbg_plan_create(&replica->plan, replica->matrix, settings->profile,
                                  settings->options, error);
    return conclude(replica, arrays, status);
}

/* Only a plan of plain CSR goes on reading the arrays. */
static bool reads_in_place(const rsbg_plan *plan)
{
    rsbg_record *about;
    const bool in_place = rsbg_plan_describe(&about, plan, NULL) ||
                          strcmp(rsbg_record_text(about, "variant"), "csr") == 0;
    rsbg_record_free(about);
    return in_place;
}

/* PETSc may have moved the arrays, and freed the old ones. */
rsbg_status replica_update(struct replica *replica, const struct arrays *arrays,
                           const struct settings *settings, rsbg_error *error)
{
    const bool moved = arrays->columns != replica->columns;
    if (moved && reads_in_place(replica->plan)) {
        replica_destroy(replica);
        return replica_create(replica, arrays, settings, error);
    }
    if (moved)
        rsbg_matrix_free(replica->matrix);
    rsbg_status status =
        moved ? import_as_declared(&replica->matrix, arrays, settings->options, error)
              : rsbg_matrix_set_values(replica->matrix, arrays->values, error);
    if (status == RSBG_OK)
        status = rsbg_plan_update(replica->plan, replica->matrix, error);
    return conclude(replica, arrays, status);
}

/* Not VecCopy, which is collective: another rank may be in PETSc's own product. */
static PetscErrorCode copy_local_part(PetscScalar *out, Vec source)
{
    const PetscScalar *in;
    PetscInt length;
    PetscFunctionBegin;
    PetscCall(VecGetLocalSize(source, &length));
    PetscCall(VecGetArrayRead(source, &in));
    PetscCall(PetscArraycpy(out, in, (size_t)length));
    PetscCall(VecRestoreArrayRead(source, &in));
    PetscFunctionReturn(0);
}

PetscErrorCode replica_multiply(const struct replica *replica, rsbg_transpose op, Vec x, Vec addend,
                                Vec y)
{
    const PetscScalar one = 1, beta = addend ? 1 : 0, *in;
    PetscScalar *out;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(x, &in));
    PetscCall(VecGetArray(y, &out));
    if (addend && addend != y)
        PetscCall(copy_local_part(out, addend));
    rsbg_status status = rsbg_spmv(replica->plan, op, &one, in, &beta, out, &error);
    PetscCall(VecRestoreArray(y, &out));
    PetscCall(VecRestoreArrayRead(x, &in));
    CALL(status, error);
    PetscCall(PetscLogFlops(2.0 * (double)rsbg_matrix_entries(replica->matrix)));
    PetscFunctionReturn(0);
}

void replica_destroy(struct replica *replica)
{
    rsbg_plan_free(replica->plan);
    rsbg_matrix_free(replica->matrix);
    *replica = (struct replica){0};
}
