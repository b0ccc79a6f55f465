/* A rank's rows of a parallel AIJ matrix are two blocks: `own` has the columns of its part of x,
 * and `halo` the others, packed. Their values of x travel while `own` is multiplied. */
#include "block.h"

#include <petsc/private/petscimpl.h> /* for PetscObjectStateGet */
#include <stdbool.h>
#include <stdlib.h>

static const char WRAPPER_NAME[] = "rsbg_wrapper";

struct wrapper {
    rsbg_profile *profile;
    rsbg_options *options;
    struct block own, halo;
    Vec ghosts;         /* the values of x that `halo` reads */
    VecScatter scatter; /* from x to `ghosts`; NULL for a sequential matrix */
    PetscObjectState values_state, pattern_state; /* of the matrix when the plans last saw it */
};

/* ---- Settings ---- */

static PetscErrorCode read_option(rsbg_options *options, const char *prefix, const char *key)
{
    char name[64], value[PETSC_MAX_PATH_LEN];
    PetscBool given;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(PetscSNPrintf(name, sizeof name, "-rsbg_%s", key));
    PetscCall(PetscOptionsGetString(NULL, prefix, name, value, sizeof value, &given));
    if (given)
        CALL(rsbg_options_set(options, key, value, &error), error);
    PetscFunctionReturn(0);
}

static PetscErrorCode read_options(struct wrapper *wrapper, const char *prefix)
{
    PetscMPIInt ranks;
    rsbg_record *table;
    rsbg_error error;
    PetscFunctionBegin;
    CALL(rsbg_options_create(&wrapper->options, &error), error);
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    if (ranks > 1 && !getenv("OMP_NUM_THREADS"))
        CALL(rsbg_options_set(wrapper->options, "threads", "1", &error), error);
    CALL(rsbg_options_describe(&table, &error), error);
    const rsbg_record *known = rsbg_record_get(table, "options");
    PetscErrorCode code = 0;
    for (int64_t i = 0; i < rsbg_record_count(known) && !code; i++)
        code = read_option(wrapper->options, prefix,
                           rsbg_record_text(rsbg_record_at(known, i), "key"));
    rsbg_record_free(table);
    PetscCall(code);
    PetscFunctionReturn(0);
}

static PetscErrorCode read_settings(struct wrapper *wrapper, Mat matrix)
{
    const char *prefix;
    char path[PETSC_MAX_PATH_LEN];
    PetscBool given;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(MatGetOptionsPrefix(matrix, &prefix));
    PetscCall(read_options(wrapper, prefix));
    PetscCall(PetscOptionsGetString(NULL, prefix, "-rsbg_profile", path, sizeof path, &given));
    CALL(rsbg_profile_load(&wrapper->profile, given ? path : NULL, &error), error);
    PetscFunctionReturn(0);
}

/* ---- Following the matrix ---- */

static PetscErrorCode create_scatter(struct wrapper *wrapper, Mat matrix, Mat halo,
                                     const PetscInt *global_columns)
{
    PetscInt count;
    IS wanted;
    Vec x;
    PetscFunctionBegin;
    PetscCall(VecDestroy(&wrapper->ghosts));
    PetscCall(VecScatterDestroy(&wrapper->scatter));
    PetscCall(MatGetSize(halo, NULL, &count));
    PetscCall(VecCreateSeq(PETSC_COMM_SELF, count, &wrapper->ghosts));
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, count, global_columns, PETSC_COPY_VALUES, &wanted));
    PetscCall(MatCreateVecs(matrix, &x, NULL));
    PetscCall(VecScatterCreate(x, wanted, wrapper->ghosts, NULL, &wrapper->scatter));
    PetscCall(VecDestroy(&x));
    PetscCall(ISDestroy(&wanted));
    PetscFunctionReturn(0);
}

static PetscErrorCode refresh(struct wrapper *wrapper, Mat matrix, bool plan)
{
    Mat own = matrix, halo = NULL;
    const PetscInt *global_columns = NULL;
    PetscBool parallel;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)matrix, MATMPIAIJ, &parallel));
    if (parallel)
        PetscCall(MatMPIAIJGetSeqAIJ(matrix, &own, &halo, &global_columns));
    if (plan && halo) {
        PetscCall(create_scatter(wrapper, matrix, halo, global_columns));
        PetscCall(block_plan(&wrapper->halo, halo, wrapper->profile, wrapper->options));
    } else if (halo) {
        PetscCall(block_update(&wrapper->halo, halo));
    }
    if (plan)
        PetscCall(block_plan(&wrapper->own, own, wrapper->profile, wrapper->options));
    else
        PetscCall(block_update(&wrapper->own, own));
    PetscFunctionReturn(0);
}

/* Planning is collective, and PETSc keeps the state of the pattern the same on all ranks. */
static PetscErrorCode follow(struct wrapper *wrapper, Mat matrix)
{
    PetscObjectState values_state, pattern_state;
    PetscFunctionBegin;
    PetscCall(PetscObjectStateGet((PetscObject)matrix, &values_state));
    PetscCall(MatGetNonzeroState(matrix, &pattern_state));
    bool plan = !wrapper->own.plan || pattern_state != wrapper->pattern_state;
    if (plan || values_state != wrapper->values_state)
        PetscCall(refresh(wrapper, matrix, plan));
    wrapper->values_state = values_state;
    wrapper->pattern_state = pattern_state;
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(void *context)
{
    struct wrapper *wrapper = context;
    PetscFunctionBegin;
    block_destroy(&wrapper->own);
    block_destroy(&wrapper->halo);
    rsbg_options_free(wrapper->options);
    rsbg_profile_free(wrapper->profile);
    PetscCall(VecDestroy(&wrapper->ghosts));
    PetscCall(VecScatterDestroy(&wrapper->scatter));
    PetscCall(PetscFree(wrapper));
    PetscFunctionReturn(0);
}

static PetscErrorCode attach(struct wrapper **out, Mat matrix)
{
    PetscContainer container;
    PetscFunctionBegin;
    PetscCall(PetscNew(out));
    PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
    PetscCall(PetscContainerSetPointer(container, *out));
    PetscCall(PetscContainerSetUserDestroy(container, destroy));
    PetscCall(PetscObjectCompose((PetscObject)matrix, WRAPPER_NAME, (PetscObject)container));
    PetscCall(PetscContainerDestroy(&container));
    PetscCall(read_settings(*out, matrix));
    PetscFunctionReturn(0);
}

/* PETSc drops what is attached to a matrix when it rebuilds it in place, as MatAXPY may. */
static PetscErrorCode current_wrapper(struct wrapper **out, Mat matrix)
{
    PetscContainer container;
    PetscFunctionBegin;
    PetscCall(PetscObjectQuery((PetscObject)matrix, WRAPPER_NAME, (PetscObject *)&container));
    PetscCall(container ? PetscContainerGetPointer(container, (void **)out) : attach(out, matrix));
    PetscCall(follow(*out, matrix));
    PetscFunctionReturn(0);
}

/* ---- Products: y = op(A) x + addend, which may be NULL or y ---- */

static PetscErrorCode multiply_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    struct wrapper *w;
    PetscFunctionBegin;
    PetscCall(current_wrapper(&w, matrix));
    if (w->scatter)
        PetscCall(VecScatterBegin(w->scatter, x, w->ghosts, INSERT_VALUES, SCATTER_FORWARD));
    if (addend)
        PetscCall(VecCopy(addend, y));
    PetscCall(block_multiply(&w->own, RSBG_NO_TRANS, x, addend ? 1 : 0, y));
    if (w->scatter) {
        PetscCall(VecScatterEnd(w->scatter, x, w->ghosts, INSERT_VALUES, SCATTER_FORWARD));
        PetscCall(block_multiply(&w->halo, RSBG_NO_TRANS, w->ghosts, 1, y));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode multiply_transposed_add(Mat matrix, Vec x, Vec addend, Vec y)
{
    struct wrapper *w;
    PetscFunctionBegin;
    PetscCall(current_wrapper(&w, matrix));
    if (addend)
        PetscCall(VecCopy(addend, y));
    PetscCall(block_multiply(&w->own, RSBG_TRANS, x, addend ? 1 : 0, y));
    if (w->scatter) {
        PetscCall(block_multiply(&w->halo, RSBG_TRANS, x, 0, w->ghosts));
        PetscCall(VecScatterBegin(w->scatter, w->ghosts, y, ADD_VALUES, SCATTER_REVERSE));
        PetscCall(VecScatterEnd(w->scatter, w->ghosts, y, ADD_VALUES, SCATTER_REVERSE));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode multiply(Mat matrix, Vec x, Vec y)
{
    return multiply_add(matrix, x, NULL, y);
}

static PetscErrorCode multiply_transposed(Mat matrix, Vec x, Vec y)
{
    return multiply_transposed_add(matrix, x, NULL, y);
}

PetscErrorCode rsbg_petsc_wrap(Mat matrix)
{
    typedef void (*operation)(void);
    PetscBool is_aij, assembled;
    struct wrapper *wrapper;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompareAny((PetscObject)matrix, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCheck(is_aij, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "rsbg_petsc_wrap takes a matrix of type aij");
    PetscCall(MatAssembled(matrix, &assembled));
    PetscCheck(assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
               "rsbg_petsc_wrap takes an assembled matrix");
    PetscCall(attach(&wrapper, matrix));
    PetscCall(follow(wrapper, matrix));
    PetscCall(MatSetOperation(matrix, MATOP_MULT, (operation)multiply));
    PetscCall(MatSetOperation(matrix, MATOP_MULT_ADD, (operation)multiply_add));
    PetscCall(MatSetOperation(matrix, MATOP_MULT_TRANSPOSE, (operation)multiply_transposed));
    PetscCall(
        MatSetOperation(matrix, MATOP_MULT_TRANSPOSE_ADD, (operation)multiply_transposed_add));
    PetscFunctionReturn(0);
}
