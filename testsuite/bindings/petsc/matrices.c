#include "twins.h"

bool blocked;

int ranks(void)
{
    PetscMPIInt size;
    MPI_Comm_size(PETSC_COMM_WORLD, &size);
    return size;
}

static void add_row(struct rows *rows, PetscInt i, PetscInt far, PetscScalar factor)
{
    const PetscInt size = blocked ? 2 : 1, offsets[] = {-far, -1, 0, 1, far};
    PetscInt at = rows->start[i - rows->first];
    for (PetscInt k = 0; k < 5 * size; k++) {
        PetscInt j = (i / size + offsets[k / size]) * size + k % size;
        if (j < 0 || j >= N)
            continue;
        PetscInt eighths = (i + j + (blocked && j > i)) % 7 + 1;
        rows->row[at] = i;
        rows->columns[at] = j;
        rows->values[at++] = factor * (i == j ? (PetscReal)(4 * size) : (PetscReal)eighths / -8);
    }
    rows->start[i - rows->first + 1] = at;
}

void make_rows(struct rows *rows, PetscInt far, PetscScalar factor)
{
    PetscMPIInt rank;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    rows->count = N / ranks();
    rows->first = rank * rows->count;
    rows->start[0] = 0;
    for (PetscInt i = rows->first; i < rows->first + rows->count; i++)
        add_row(rows, i, far, factor);
}

PetscErrorCode create_empty(Mat *a, PetscInt cols)
{
    PetscCall(MatCreate(PETSC_COMM_WORLD, a));
    PetscCall(MatSetSizes(*a, N / ranks(), PETSC_DECIDE, N, cols));
    return MatSetType(*a, MATAIJ);
}

PetscErrorCode preallocate(Mat a)
{
    PetscCall(MatSeqAIJSetPreallocation(a, MOST_IN_A_ROW, NULL));
    PetscCall(MatMPIAIJSetPreallocation(a, MOST_IN_A_ROW, NULL, MOST_IN_A_ROW, NULL));
    return MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE);
}

PetscErrorCode assemble(Mat a)
{
    PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode fill(Mat a, PetscInt far, PetscScalar factor)
{
    static struct rows rows;
    PetscInt cols;
    PetscCall(MatGetSize(a, NULL, &cols));
    make_rows(&rows, far, factor);
    for (PetscInt k = 0; k < rows.start[rows.count]; k++)
        if (rows.columns[k] < cols)
            PetscCall(MatSetValue(a, rows.row[k], rows.columns[k], rows.values[k], INSERT_VALUES));
    return assemble(a);
}

PetscErrorCode create(Mat *a, PetscInt far)
{
    PetscCall(create_empty(a, N));
    PetscCall(preallocate(*a));
    return fill(*a, far, 1);
}

PetscErrorCode nudge(Mat a)
{
    PetscInt first;
    PetscCall(MatGetOwnershipRange(a, &first, NULL));
    PetscCall(MatSetValue(a, first + 3, first + 2, 7, ADD_VALUES));
    return assemble(a);
}

static PetscErrorCode vary(Vec x, PetscInt period)
{
    PetscInt first, end;
    PetscScalar *values;
    PetscCall(VecGetOwnershipRange(x, &first, &end));
    PetscCall(VecGetArray(x, &values));
    for (PetscInt i = first; i < end; i++)
        values[i - first] = 1 + (PetscReal)(i % period) / (PetscReal)period;
    return VecRestoreArray(x, &values);
}

PetscErrorCode create_vectors(Mat a, Vec *right, Vec *left)
{
    PetscCall(MatCreateVecs(a, right, left));
    if (right)
        PetscCall(vary(*right, 17));
    return left ? vary(*left, 13) : 0;
}

PetscErrorCode get_blocks(Mat a, Mat *diagonal, Mat *other)
{
    PetscBool parallel;
    *diagonal = a;
    *other = NULL;
    PetscCall(PetscObjectTypeCompare((PetscObject)a, MATMPIAIJ, &parallel));
    return parallel ? MatMPIAIJGetSeqAIJ(a, diagonal, other, NULL) : 0;
}

PetscErrorCode map_to_itself(Mat a)
{
    ISLocalToGlobalMapping map;
    PetscInt all[N];
    for (PetscInt i = 0; i < N; i++)
        all[i] = i;
    PetscCall(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, N, all, PETSC_COPY_VALUES, &map));
    PetscCall(MatSetLocalToGlobalMapping(a, map, map));
    PetscCall(MatSetStencil(a, 1, (PetscInt[]){N}, (PetscInt[]){0}, 1));
    return ISLocalToGlobalMappingDestroy(&map);
}
